"""Take the text that a Word file shows.

python-docx refuses macros, the Strict form and a link to a missing picture, and leaves out insertions,
content controls and text boxes. So the XML is read here.
"""

import posixpath
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hanvec.io.funnel import Tally
from hanvec.io.text import NotText
from hanvec.sources.read.documents import linked_part, parse_part
from hanvec.text.letters import count_characters

# Pinyin above characters, moved or deleted text, and the second copy of a text box, for old programs.
_NOT_SHOWN = ("{*}rt", "{*}moveFrom", "{*}del", "{*}Fallback")
_SIGNS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def word_paragraphs(
    package: zipfile.ZipFile, path: Path, tally: Tally, embedded: Callable[[str, bytes], list[str]]
) -> list[str]:
    """Return the body with its tables and text boxes, and then the notes. Tracked changes count as accepted.

    `embedded` gives the paragraphs of a file in another format that the body includes, by name and content.
    """
    from lxml import etree

    main = [*_parts(_links(package, ""), "/officeDocument"), "word/document.xml"][0]
    body = parse_part(package, main) if main in package.namelist() else None
    if body is None or etree.QName(body).localname != "document":
        raise NotText(
            path, "is an office file other than Word's or Excel's. Save it as .docx, .xlsx or text."
        )
    links, w = _links(package, main), body.tag.removesuffix("document")  # Strict files have another namespace
    hidden = {id for name in _parts(links, "/styles") for id in _hidden_styles(parse_part(package, name), w)}
    paragraphs = []
    for root in (body, *(parse_part(package, name) for name in _parts(links, "notes"))):
        etree.strip_elements(root, *_NOT_SHOWN)
        texts = _texts(root, w, hidden, tally)
        for block in root.iter(f"{w}p", f"{w}altChunk"):
            if block in texts:
                paragraphs += "".join(texts[block]).split("\n")
            else:
                _, name = links.pop(next(iter(block.values()), ""), ("", ""))
                paragraphs += embedded(name, package.read(name) if name else b"")
    return paragraphs


def _links(package: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """Return the type and name of each part that `part` links to and that is there, by the link's id."""
    folder, name = posixpath.split(part)
    index, names = posixpath.join(folder, "_rels", f"{name}.rels"), set(package.namelist())
    links = parse_part(package, index).iter("{*}Relationship") if index in names else ()
    found = {
        link.get("Id"): (link.get("Type", ""), linked_part(part, link.get("Target", ""))) for link in links
    }
    return {id: link for id, link in found.items() if link[1] in names}


def _parts(links: dict[str, tuple[str, str]], kind: str) -> list[str]:
    return [name for link_type, name in links.values() if link_type.endswith(kind)]


def _texts(root: Any, w: str, hidden: set[str], tally: Tally) -> dict[Any, list[str]]:
    """Return the visible runs of each paragraph, and count the hidden ones."""
    texts: dict[Any, list[str]] = {paragraph: [] for paragraph in root.iter(f"{w}p")}
    for run in root.iter(f"{w}r"):
        paragraph = next(run.iterancestors(f"{w}p"), root)
        parts = run.iterchildren(f"{w}t", *(w + sign for sign in _SIGNS))
        text = "".join(_SIGNS.get(part.tag.removeprefix(w)) or part.text or "" for part in parts)
        styles = {_value(run, w, "rPr", "rStyle"), _value(paragraph, w, "pPr", "pStyle")}
        if _is_hidden(run, w, inherited=bool(styles & hidden)):
            tally.skip("hidden text", characters=count_characters(text))
        elif paragraph in texts:
            texts[paragraph].append(text)
    return texts


def _hidden_styles(root: Any, w: str) -> set[str]:
    hidden: set[str] = set()
    for style in root.iter(f"{w}style"):
        if _is_hidden(style, w, inherited=_value(style, w, "basedOn") in hidden):
            hidden.add(style.get(f"{w}styleId"))
    return hidden


def _is_hidden(element: Any, w: str, inherited: bool) -> bool:
    value = _value(element, w, "rPr", "vanish")
    return inherited if value is None else value not in ("0", "false", "off")


def _value(element: Any, w: str, *steps: str) -> str | None:
    """Return the value of a property, "" if it has none, or None if it is not set."""
    found = element.find("/".join(w + step for step in steps))
    return None if found is None else str(found.get(f"{w}val", ""))

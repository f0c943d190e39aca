"""The paragraphs of Word files, EPUB books and subtitles."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from hanvec.errors import HanvecError
from hanvec.io.text import NotText

# A document is held in memory whole. These limits are in bytes: for a file, and for its text with markup.
LARGEST, LARGEST_TEXT = 512_000_000, 64_000_000
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# Pinyin above characters, text that was moved away, and the second copy of a text box, for old programs.
_NOT_SHOWN = (f"{_W}rt", f"{_W}moveFrom", f"{_W}del", "{*}Fallback")
_CUE = re.compile(r"^[\d:.]++\s*+-->.*(?:\n.+)*", re.MULTILINE)
_UNCLOSED = re.compile(r"(?:\{[^{}]*+){101}|(?:<[^<>]*+){101}")
_SIGNS = {f"{_W}tab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}


def too_large(path: Path, what: str, limit: int) -> NotText:
    return NotText(path, f"has more than the limit of {limit // 10**6} MB of {what}.", "documents too large")


@contextmanager
def opening(path: Path, kind: str) -> Iterator[None]:
    """Report a missing library, or any fault that a library finds in a document."""
    try:
        yield
    except ImportError:
        cause = "needs a reader that is not installed: pip install 'hanvec[documents]'"
        raise NotText(path, cause, "documents with no reader installed") from None
    except HanvecError:
        raise
    except Exception:  # the libraries raise all kinds for a damaged file
        cause = f"cannot be opened as {kind}. It may be damaged, in an older format, or need a password."
        raise NotText(path, cause, "files that cannot be opened") from None


def inside_zip(archive: zipfile.ZipFile, path: Path) -> str:
    """Which of the formats that are zip files this is."""
    names = set(archive.namelist())
    if "META-INF/container.xml" in names:
        return "epub"
    if "word/document.xml" in names:
        return "docx"
    if names & {"[Content_Types].xml", "mimetype"}:
        raise NotText(path, "is an office file other than Word's. Save it as .docx, text or CSV.")
    return "zip"


def _open_checked(file: IO[bytes], path: Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > LARGEST:
        raise too_large(path, "content", LARGEST)
    texts = (entry for entry in entries if entry.filename.lower().endswith(("ml", "htm", "opf", "rels")))
    if sum(entry.file_size for entry in texts) > LARGEST_TEXT:
        raise too_large(path, "text and markup", LARGEST_TEXT)
    return archive


def word_paragraphs(file: IO[bytes], path: Path) -> list[str]:
    """The body with its tables and text boxes, and then the notes. Tracked changes count as accepted."""
    with opening(path, "a Word file"), _open_checked(file, path):
        import docx
        from docx.oxml import parse_xml
        from lxml import etree

        document = docx.Document(file)
        notes = [link for link in document.part.rels.values() if link.reltype.endswith("notes")]
        paragraphs = []
        for root in (document.element, *(parse_xml(link.target_part.blob) for link in notes)):
            etree.strip_elements(root, *_NOT_SHOWN)
            paragraphs += _word_texts(root)
        return paragraphs


def _word_texts(root: Any) -> list[str]:
    """python-docx's own `text` leaves out insertions, content controls and text boxes."""
    pieces: dict[Any, list[str]] = {paragraph: [] for paragraph in root.iter(f"{_W}p")}
    for element in root.iter(f"{_W}t", *_SIGNS):
        if element.getparent().tag == f"{_W}r":
            pieces[next(element.iterancestors(f"{_W}p"))].append(
                _SIGNS.get(element.tag) or element.text or ""
            )
    return [line for paragraph in pieces.values() for line in "".join(paragraph).split("\n")]


def epub_chapters(file: IO[bytes], path: Path) -> list[bytes]:
    """The book's pages of HTML, in reading order."""
    with opening(path, "an EPUB book"), _open_checked(file, path) as archive:
        from lxml import etree

        def parse(name: str) -> Any:
            return etree.parse(io.BytesIO(archive.read(name)), etree.XMLParser(resolve_entities=False))

        index = parse("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = parse(index)
        items = {item.get("id"): item for item in package.iter("{*}item")}
        spine = (items[entry.get("idref")] for entry in package.iter("{*}itemref"))
        links = (unquote(item.get("href")) for item in spine if "html" in item.get("media-type"))
        names = dict.fromkeys(
            posixpath.normpath(posixpath.join(posixpath.dirname(index), to)) for to in links
        )
        if "META-INF/encryption.xml" in archive.namelist():
            locked = parse("META-INF/encryption.xml").iter("{*}CipherReference")
            if any(unquote(entry.get("URI")) in names for entry in locked):
                raise NotText(path, "is locked against copying.", "files that cannot be opened")
        return [archive.read(name) for name in names]


def subtitle_lines(source: str, path: Path) -> list[str]:
    """What each subtitle shows, without its times and styles."""
    if _UNCLOSED.search(source):  # pysubs2 would take quadratic time
        raise NotText(
            path, "has more than the limit of 100 tags open at once.", "files that cannot be opened"
        )
    if source.startswith("WEBVTT"):  # pysubs2 takes a note, or a cue's name, for part of the cue before it
        source = "\n\n".join(["WEBVTT", *_CUE.findall(source)])
    with opening(path, "subtitles"):
        import pysubs2

        return [event.plaintext for event in pysubs2.SSAFile.from_string(source) if event.is_text]

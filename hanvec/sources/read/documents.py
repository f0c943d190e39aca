"""Open documents that are zip files, and take the text from EPUB books, saved web pages and subtitles."""

import email
import html
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from hanvec.io.archives import LARGEST, read_whole
from hanvec.io.text import UNOPENED, NotText, opening, too_large
from hanvec.sources.read.markup import strip_tags

# A document is held in memory whole. This is the most bytes of text and markup.
LARGEST_TEXT = 64_000_000
EPUB_INDEX = "META-INF/container.xml"
_CUE = re.compile(r"^[\d:.]++\s*+-->.*((?:\n.+)*)", re.MULTILINE)
# A reading above characters, and a time inside a cue.
_UNSHOWN = re.compile(r"<r[tp]\b[^<>]*+>(?>(?:[^<\n]++|<[\d:.]++>)*)|<\d[\d:.]++>")
_TAG = re.compile(r"</?[A-Za-z][^<>]*+>")
_UNCLOSED = re.compile(r"(?:\{[^{}]*+){101}|(?:<[^<>]*+){101}")


@contextmanager
def open_package(file: IO[bytes], path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a Word file or an EPUB book. Any fault inside the block becomes `NotText`."""
    with opening(path, "a Word file or an EPUB book"), zipfile.ZipFile(file) as package:
        entries = package.infolist()
        if sum(entry.file_size for entry in entries) > LARGEST:
            raise too_large(path, "content", LARGEST)
        texts = (entry for entry in entries if entry.filename.lower().endswith(("ml", "htm", "opf", "rels")))
        if sum(entry.file_size for entry in texts) > LARGEST_TEXT:
            raise too_large(path, "text and markup", LARGEST_TEXT)
        yield package


def parse_part(package: zipfile.ZipFile, name: str) -> Any:
    """Return the root element of an XML file in a package."""
    from lxml import etree

    return etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False))


def linked_part(part: str, link: str) -> str:
    """Return the name of the file that a link in `part` leads to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(link))).lstrip("/")


def epub_chapters(package: zipfile.ZipFile, path: Path) -> list[bytes]:
    """Return a book's pages of HTML, in reading order."""
    index = parse_part(package, EPUB_INDEX).find(".//{*}rootfile").get("full-path")
    contents = parse_part(package, index)
    items = {item.get("id"): item for item in contents.iter("{*}item")}
    spine = (items[entry.get("idref")] for entry in contents.iter("{*}itemref"))
    names = dict.fromkeys(linked_part(index, i.get("href")) for i in spine if "html" in i.get("media-type"))
    if "META-INF/encryption.xml" in package.namelist():
        locked = parse_part(package, "META-INF/encryption.xml").iter("{*}CipherReference")
        if any(unquote(entry.get("URI")) in names for entry in locked):
            raise NotText(path, "is locked against copying.", UNOPENED)
    return [package.read(name) for name in names]


def archived_pages(data: Iterator[bytes], path: Path) -> list[Any]:
    """Return the bytes of each page of HTML in an `.mht` file."""
    parts = email.message_from_bytes(read_whole(path, data).lstrip(b"\xef\xbb\xbf \r\n")).walk()
    if pages := [part.get_payload(decode=True) for part in parts if part.get_content_type() == "text/html"]:
        return pages
    raise NotText(path, "holds no web page.")


def subtitle_lines(source: str, path: Path) -> list[str]:
    """Return what each subtitle shows, without its times, styles and readings."""
    if source.lstrip().startswith("WEBVTT"):  # pysubs2 takes a note, or a cue's name, for text
        return [html.unescape(_TAG.sub("", _UNSHOWN.sub("", cue))).strip() for cue in _CUE.findall(source)]
    if _UNCLOSED.search(source):  # pysubs2 would take quadratic time
        raise NotText(path, "has more than the limit of 100 tags open at once.", UNOPENED)
    with opening(path, "subtitles"):
        import pysubs2

        events = pysubs2.SSAFile.from_string(_UNSHOWN.sub("", source))
    return [strip_tags(event.plaintext) for event in events if event.is_text]

"""Tell a file's format: by its first bytes if it is binary, then by its suffix, and then by its start."""

import json
import re
from pathlib import Path

from hanvec.io.compression import plain_name
from hanvec.io.records import JSON, PARQUET
from hanvec.io.text import NotText
from hanvec.io.workbooks import is_workbook
from hanvec.sources.read import blocks, mediawiki

HEAD = 1 << 16
BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "table"),
    **dict.fromkeys(JSON, "json"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".mht", ".mhtml"), "mht"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".srt", ".ass", ".ssa", ".vtt"), "subtitles"),
    **dict.fromkeys((".docx", ".docm"), "docx"),
    **{".epub": "epub", ".pdf": "pdf", ".parquet": "parquet"},
}
_MHT = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:MIME-Version: *1|From: *<Saved? by).{0,2000}?text/html")
_HTML = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--[^>]*+>\s*+)*+<(?:!doctype html|html)", re.IGNORECASE)
_XML = re.compile(r"\s*<(?:\?xml|!doctype)", re.IGNORECASE)
_ARRAY = re.compile(r'\s*\[\s*\{\s*"')


def by_suffix(path: Path) -> str | None:
    return BY_SUFFIX.get(plain_name(path).suffix.lower())


def by_signature(head: bytes, path: Path) -> str | None:
    """Return the format if the first bytes tell it. "package" is a document in the form of a zip file."""
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(PARQUET):
        return "parquet"
    if is_workbook(path, head):
        return "workbook"
    if head.startswith(b"PK\x03\x04"):
        return "package"
    return "mht" if _MHT.match(head) else None


def by_start(head: str, path: Path) -> str | None:
    """Return the format of text that comes as `.txt`, `.xml` or with no suffix, or None for lines of text."""
    if mediawiki.START.match(head):
        return "dump"
    if blocks.EXTRACTED.match(head):
        return "extracted"
    if blocks.TAGGED.match(head):
        return "tagged"
    if _HTML.match(head):
        return "html"
    if _XML.match(head):
        raise NotText(path, "is XML, but not a MediaWiki export. With `format: html`, all its text is taken.")
    if head.startswith("WEBVTT"):
        return "subtitles"
    return "json" if _is_json(head) else None


def _is_json(head: str) -> bool:
    first, ended, _ = head.lstrip().partition("\n")
    if not ended and len(head) > HEAD:
        return first.startswith(('{"', '[{"'))
    try:
        return bool(_ARRAY.match(head)) or isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return False

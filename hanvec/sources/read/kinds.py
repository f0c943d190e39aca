"""Tell a file's format: by its first bytes if it is binary, then by its suffix, and then by its start."""

import re
from pathlib import Path

from hanvec.io.compression import plain_name
from hanvec.io.records import JSON, PARQUET
from hanvec.io.text import NotText
from hanvec.io.workbooks import is_workbook
from hanvec.sources.read import blocks, mediawiki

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
_SIGNATURES = {
    "pdf": rb"\s*%PDF-",
    "parquet": PARQUET,
    "package": rb"PK\x03\x04",  # a document in the form of a zip file
    "mht": rb"(?is)(?:\xef\xbb\xbf)?\s*(?:MIME-Version: *1|From: *<Saved? by).{0,2000}?text/html",
}
_STARTS = {
    "dump": mediawiki.START,
    "extracted": blocks.EXTRACTED,
    "tagged": blocks.TAGGED,
    "html": re.compile(r"(?i)\s*+(?:<\?xml[^>]*+>\s*+)?(?>(?:<!--[^>]*+>\s*+)*)<(?:!doctype html|html)"),
    "subtitles": re.compile("WEBVTT"),
    "json": re.compile(r'\s*+\[?\s*+\{\s*+"[^"\n]*+"\s*+:'),
}
_XML = re.compile(r"\s*<(?:\?xml|!doctype)", re.IGNORECASE)


def of_file(path: Path, head: bytes, named: str | None) -> str | None:
    """Return the format that the first bytes show, or else the one that is `named`, or else the suffix's."""
    if is_workbook(path, head):
        return "workbook"
    signed = (kind for kind, signature in _SIGNATURES.items() if re.match(signature, head))
    return next(signed, named or BY_SUFFIX.get(plain_name(path).suffix.lower()))


def by_start(head: str, path: Path) -> str | None:
    """Return the format of text that comes as `.txt`, `.xml` or with no suffix, or None for lines of text."""
    for kind, start in _STARTS.items():
        if start.match(head):
            return kind
    if _XML.match(head):
        raise NotText(path, "is XML, but not a MediaWiki export. With `format: html`, all its text is taken.")
    return None

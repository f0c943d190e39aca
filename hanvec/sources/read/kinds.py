"""Tell a file's format: by its suffix, or by its start where the suffix says nothing."""

import json
import re
from pathlib import Path

from hanvec.io.compression import plain_name
from hanvec.io.text import NotText
from hanvec.sources.read import blocks, mediawiki

HEAD = 1 << 16
BY_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "table"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".srt", ".ass", ".ssa", ".vtt"), "subtitles"),
    **{".docx": "docx", ".epub": "epub", ".pdf": "pdf"},
}
_HTML = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--[^>]*+>\s*+)*+<(?:!doctype html|html)", re.IGNORECASE)
_XML = re.compile(r"\s*<(?:\?xml|!doctype)", re.IGNORECASE)
_ARRAY = re.compile(r'\s*\[\s*\{\s*"')


def by_suffix(path: Path) -> str | None:
    return BY_SUFFIX.get(plain_name(path).suffix.lower())


def by_signature(head: bytes) -> str | None:
    """The binary formats, which say what they are."""
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if head[257:263] in (b"ustar\0", b"ustar "):
        return "tar"
    return None


def by_start(head: str, path: Path) -> str | None:
    """The text formats that often come as `.txt`, `.xml` or with no suffix. None for lines of text."""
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
    return "json" if _is_json(head) else None


def _is_json(head: str) -> bool:
    first, ended, _ = head.lstrip().partition("\n")
    if not ended and len(head) > HEAD:
        return first.startswith(('{"', '[{"'))
    try:
        return bool(_ARRAY.match(head)) or isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return False

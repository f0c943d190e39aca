"""Conversion blocks, `-{ }-`: keep what a mainland reader is shown, and collect the page's own rules."""

import re
from functools import partial

from hanvec.sources.wikitext.sentinels import PROTECT, RELEASE, WALL, Placeholders, unnest

# MediaWiki's fallbacks for zh-cn, in its order.
_SIMPLIFIED = ("zh-cn", "zh-hans", "zh-sg", "zh-my")
_PREFERENCE = (*_SIMPLIFIED, "zh", "zh-hant", "zh-tw", "zh-hk", "zh-mo")
_OPENING = re.compile(r"-\{(?!\{)")
_CODE = r"zh(?:-han[st])?(?:-(?:cn|sg|my|tw|hk|mo))?"
# Links are still unresolved here, and their pipes end no flags.
_FLAGS = re.compile(r"([^|\[<:\n]*+)\|")
_RULE = re.compile(rf";(?:([^;:=]*+)=(?:>|&gt;))?\s*+({_CODE})\s*+:", re.IGNORECASE | re.ASCII)
_ENTITY_AT_END = re.compile(r"&#?\w{1,31};\Z")
# Flags of rules that act on the rest of the page or on its title, and show nothing in place.
_SILENT = {"H", "T", "-", "N"}
# Flags of rules that act on the whole page.
_LASTING = {"H", "A"}
_LONGEST_RULE = 100
_DRESSING = re.compile(rf"\[\[(?:[^\[\]|]*+\|)?|\]\]|''+|[{PROTECT}{RELEASE}]")
_MARKUP = re.compile(r"[\0-\x1f\[\]{}<>|&]")


def choose_variants(text: str, rules: list[str]) -> str:
    """Replace each block by its text, and add to `rules` the blocks that act on the whole page."""
    if "-{" not in text:
        return text
    placeholders = Placeholders()
    return placeholders.restore(unnest(text, _OPENING, "}-", partial(_shown, rules), placeholders))


def _shown(rules: list[str], block: str) -> str:
    flags: set[str] = set()
    if prefix := _FLAGS.match(block):
        flags, block = {flag.strip() for flag in prefix[1].split(";")}, block[prefix.end() :]
    if "R" in flags:
        return _protected(block)
    if flags & _LASTING:
        rules.append(block)
    if flags & _SILENT:
        return ""
    variants, one_way = _read_block(block)
    if not variants and not one_way:
        # A variant as the flag asks for the text to be converted, and no flag asks for it to be left alone.
        return _walled(block) if flags.intersection(_PREFERENCE) else _protected(block)
    code = next((code for code in _PREFERENCE if code in variants), "")
    if code in _SIMPLIFIED:
        return _protected(variants[code])
    if code:
        return _walled(variants[code])
    if shown := next((target for code, _, target in one_way if code in _SIMPLIFIED[:2]), ""):
        return _protected(shown)
    return _walled(one_way[0][1])


def _read_block(block: str) -> tuple[dict[str, str], list[tuple[str, str, str]]]:
    """Return the text for each variant, and each rule of the form `source=>variant:target`."""
    variants: dict[str, str] = {}
    one_way: list[tuple[str, str, str]] = []
    before, *parts = _RULE.split(";" + block)
    if before[1:].strip():
        return variants, one_way
    for source, written, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        code = written.lower().replace("-hans-", "-").replace("-hant-", "-")
        text = text.rstrip()
        if text.endswith(";") and not _ENTITY_AT_END.search(text[-40:]):
            text = text[:-1]
        text = text.strip(" \t")
        if source:
            one_way.append((code, source.strip(), text))
        elif text:
            variants[code] = text
    if parts and not variants and not one_way:
        variants["zh"] = ""
    return variants, one_way


def regional_words(rules: list[str]) -> dict[str, str]:
    """Return what a page's rules show for zh-cn, by the word that it replaces.

    A later rule overrules an earlier.
    """
    words: dict[str, str] = {}
    for variants, one_way in map(_read_block, rules):
        mainland = next((variants[code] for code in _SIMPLIFIED if code in variants), "")
        found = [(source, mainland) for source in variants.values()]
        for wanted in "zh-hans", "zh-cn":
            found += [(source, target) for code, source, target in one_way if code == wanted]
        for source, target in found:
            if (source := _words(source)) and (target := _words(target)):
                words[source] = target
    return words


def _words(written: str) -> str:
    """Return one side of a rule as plain text.

    It may be linked or in bold; with other markup it is left out.
    """
    if len(written) > _LONGEST_RULE:
        return ""
    if written.isalnum():
        return written
    words = " ".join(_DRESSING.sub("", written).split())
    return "" if _MARKUP.search(words) else words


def _protected(text: str) -> str:
    """Mark text that is to stay as it is written. Marks around a table or a heading would hide its markup."""
    if "{|" in text or "\n|" in text or "\n=" in text:
        return _walled(text)
    return PROTECT + text.replace(PROTECT, "").replace(RELEASE, "") + RELEASE


def _walled(text: str) -> str:
    """Keep a block's text from starting a list or a heading."""
    return WALL + text if text.startswith(tuple("*#:;-+=!")) else text

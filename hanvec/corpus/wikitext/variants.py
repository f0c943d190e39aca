"""Conversion blocks, `-{ }-`: keep what a mainland reader is shown."""

import re

from hanvec.corpus.wikitext.marks import WALL, Placeholders, unnest

# MediaWiki's fallbacks for zh-cn, in its order.
PREFERENCE = ["zh-cn", "zh-hans", "zh-sg", "zh-my", "zh", "zh-hant", "zh-tw", "zh-hk", "zh-mo"]
_BRACKETS = re.compile(r"(-\{)|\}-")
_CODE = r"zh(?:-han[st])?(?:-(?:cn|sg|my|tw|hk|mo))?"
# Links are still unresolved here, and their pipes end no flags.
_FLAGS = re.compile(r"([^|\[<:\n]*+)\|")
_RULE = re.compile(rf"(?:\A|;)(?:([^;:=]*+)=(?:>|&gt;))?\s*+({_CODE})\s*+:", re.IGNORECASE | re.ASCII)
_LAST_SEMICOLON = re.compile(r"(&#?\w{1,31};)\Z|;\Z")
# Flags of rules that act on the rest of the page or on its title, and show nothing in place.
_SILENT = {"H", "T", "-", "N"}


def choose_variants(text: str) -> str:
    if "-{" not in text:
        return text
    placeholders = Placeholders()
    return placeholders.restore(unnest(text, _BRACKETS, _shown, placeholders))


def _shown(rules: str) -> str:
    flags: set[str] = set()
    if prefix := _FLAGS.match(rules):
        flags, rules = {flag.strip() for flag in prefix[1].split(";")}, rules[prefix.end() :]
    if "R" not in flags:
        if flags & _SILENT:
            return ""
        rules = _choose(rules)
    return WALL + rules if rules.startswith(tuple("*#:;-+=!")) else rules


def _choose(rules: str) -> str:
    before, *parts = _RULE.split(rules)
    if before.strip() or not parts:
        return rules
    choices, source = {}, ""
    for one_way, code, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        code = re.sub(r"-han[st]-", "-", code.lower())
        text = _LAST_SEMICOLON.sub(lambda end: end[1] or "", text.rstrip()).strip(" \t")
        if one_way and code not in PREFERENCE[:2]:
            source = source or one_way.strip()
        elif text:
            choices[code] = text
    return next((choices[code] for code in PREFERENCE if code in choices), source)

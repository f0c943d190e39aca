"""Find templates as MediaWiki's preprocessor does, and replace each by what it shows."""

import re
from collections import Counter

from hanvec.sources.wikitext.arguments import read_arguments, split_parts
from hanvec.sources.wikitext.catalogue import look_up
from hanvec.sources.wikitext.functions import FUNCTIONS
from hanvec.sources.wikitext.names import name_key
from hanvec.sources.wikitext.prose import is_passage
from hanvec.sources.wikitext.sentinels import GAP, HOLE, HOLES, Placeholders, literal, without_sentinels

# A run of opening braces, or a whole template if it has no brace inside, as most do.
_OPENING = re.compile(r"\{\{(?:([^{}]*+)\}\}|\{*+)")
# Seeking closing braces too is several times as slow, so that is done only inside a template.
_BRACES = re.compile(_OPENING.pattern + r"|\}\}+")
_NAME = re.compile(r"[^|{}]{0,80}")
# A template whose content is text, single braces, or what fills the blank.
_HOLDING = r"\{\{(?!\{)(?>(?:[^{}]++|\{(?!\{)|\}(?!\})|%s)*)\}\}"
# A template with others inside, up to three deep.
_NESTED = re.compile(_HOLDING % (_HOLDING % (_HOLDING % "(?!)")))
_KEYS = re.compile(r"\|[^|=]*+=")
# Tags that ask for an article's upkeep say when they were put there.
_DATED = re.compile(r"\|\s*+time\s*+=|\A[^|]*+\|\s*+date\s*+=\s*+(?:[A-Za-z]++ \d++|\d++年\d++月)\s*+\Z")
# Unknown templates on a line of their own, or before the markup that starts a line, are in no sentence.
_ALONE = re.compile(rf"\n[ \t{GAP}]*+(?>(?:{HOLES.pattern}[ \t{GAP}]*+)+)(?=[\n*#:;=|!{{]|\Z)")
# Unless a line that ends in a colon introduces them, and no list or table follows.
_AFTER_COLON = (
    rf"[' \t{GAP}]*+\n[\s{GAP}]*+{HOLES.pattern}"
    rf"(?=(?>(?:[ \t{GAP}]++|{HOLES.pattern})*)"
    rf"(?:\Z|\n(?>(?:[\s{GAP}]++|{HOLES.pattern})*)(?![*#:;|!]|\{{\|)))"
)
# Two searches for one character are several times as fast as one search for either.
_INTRODUCED = [re.compile(colon + _AFTER_COLON) for colon in "：:"]
_LONGEST_NAME = 80
_LONGEST_TITLE = 255


class Expander:
    """Expands the templates of one page, and keeps what they leave over."""

    def __init__(self, title: str, lost: Counter[str]) -> None:
        self.title = title
        # The wikitext of footnotes, and of passages in unknown templates.
        self.notes: list[str] = []
        # The name of the template behind each hole, by the hole's number.
        self.holes: list[str] = []
        # The characters of text that each unknown template held.
        self.lost = lost
        self._placeholders = Placeholders()

    def expand(self, text: str) -> str:
        """Return the text with every template replaced."""
        first_note = len(self.notes)
        text = self._placeholders.restore(self._replace_all(text))
        for place in range(first_note, len(self.notes)):
            self.notes[place] = self._placeholders.restore(self.notes[place])
        # Closing braces that no template opened.
        if "}" in text:
            text = text.replace("}}", "")
        if HOLE in text:
            for introduced in _INTRODUCED:
                text = introduced.sub(f"：{HOLE}\\g<1>{HOLE}\n{GAP}", text)
            text = _ALONE.sub("\n" + GAP, text)
        return text

    def _replace_all(self, text: str) -> str:
        out: list[str] = []
        opened: list[tuple[int, int]] = []  # each open run's place in `out`, and its number of braces
        done = 0
        while run := (_BRACES if opened else _OPENING).search(text, done):
            start, end = run.span()
            out.append(text[done:start])
            done = end
            if run[1] is not None:
                shown = self._template(run[1])
                out.append(self._placeholders.hold(shown) if opened else shown)
            elif text[start] == "}":
                self._close(done - start, opened, out)
            elif silent := _silent_template(text, start):
                out.append(GAP)
                done = silent.end()
            else:
                opened.append((len(out), done - start))
        out.append(text[done:])
        return "".join(out)

    def _close(self, braces: int, opened: list[tuple[int, int]], out: list[str]) -> None:
        """Match closing braces with the latest open runs: three at a time if both have them, or else two."""
        while braces > 1 and opened:
            place, waiting = opened.pop()
            used = min(braces, waiting, 3)
            braces, waiting = braces - used, waiting - used
            inner = "".join(out[place:])
            # Three braces are a parameter, which in an article shows its default.
            shown = self._template(inner) if used == 2 else [*split_parts(inner), GAP][1]
            if waiting > 1:
                opened.append((place, waiting))
            elif waiting:
                shown = "{" + shown
            out[place:] = [self._placeholders.hold(shown) if opened else shown]
        if braces == 1:
            out.append("}")

    def _template(self, inner: str) -> str:
        """Return what a template shows, given all that is between its braces."""
        written = inner.partition("|")[0]
        if ":" in written and (shown := self._function(inner)) is not None:
            return shown
        if HOLE in written:
            written = HOLES.sub("", written)
        name, role, show = look_up(written.strip()[:_LONGEST_NAME])
        if role == "silent":
            return GAP
        if role == "title":
            return literal(without_sentinels(self.title[:_LONGEST_TITLE]))
        if role == "unknown":
            return self._unknown(name, inner)
        shown = show(read_arguments(inner))
        if role == "note":
            self.notes.append(shown or "")
            return GAP
        if shown is None:
            return self._unknown(name, inner)
        return shown or GAP

    def _function(self, inner: str) -> str | None:
        """Return what a parser function shows; None if this is none, or one that asks the wiki."""
        name, _, rest = inner.partition(":")
        function = FUNCTIONS.get(name_key(name.strip()[:_LONGEST_NAME]))
        if function is None:
            return None
        parts = [part.strip() for part in split_parts(rest)]
        if name.strip() == "#tag" and parts[0] == "ref":
            self.notes += parts[1:2]
        return function(parts)

    def _unknown(self, name: str, inner: str) -> str:
        """Keep the passages that an unknown template holds, count its other words, and leave a hole."""
        if _DATED.search(inner):
            return GAP
        if "|" in inner and not inner.isascii():
            passages = list(filter(is_passage, read_arguments(inner).values())) if "。" in inner else []
            self.notes += passages
            values = _KEYS.sub("", inner[inner.index("|") :])
            if (lost := _count_wide(values) - sum(map(_count_wide, passages))) > 0:
                self.lost[name] += lost
        self.holes.append(name)
        return f"{HOLE}{len(self.holes) - 1}{HOLE}"


def _silent_template(text: str, start: int) -> re.Match[str] | None:
    """Return the whole template that starts here, if it is silent. Those inside it need no expanding."""
    name = _NAME.match(text, start + 2)
    if name and look_up(name[0].strip()).role == "silent":
        return _NESTED.match(text, start)
    return None


def _count_wide(text: str) -> int:
    """Return the characters outside ASCII, which stand for the words among a template's codes and numbers."""
    return len(text) - len(text.encode("ascii", "ignore"))

"""Drop the sentences that lack a word because a template is unknown, or its value is not in the dump."""

import re

from hanvec.io.funnel import Tally
from hanvec.sources.wikitext.sentinels import BREAK, CELL, GAP, HOLE, HOLES, without_sentinels
from hanvec.text.letters import count_characters

_BROKEN = "broken sentences"
_BRACKETS = re.compile(rf"[（(]([^（）(){CELL}]*+)[）)]")
_CLAUSES = re.compile("[^，；]++[，；]?")
_SENTENCES = re.compile(rf"[^。！？{CELL}]++(?:[。！？]++[”’」』）]*+)?")
_PUNCTUATION = re.compile("[，；。！？]|：\\Z")
_WORD = re.compile(r"[^\W_]")
# Templates that fetch a value, and so are never a banner or an icon before a sentence.
_VALUE = re.compile(r"wikidata|wd\Z|prc admin|#|current|local|age\b", re.IGNORECASE)
# Words that need something before them, and words that need something after them.
_CONTINUES = tuple("是为為的位于於在和与與及、，年月时時人个個名号號站系係乃又亦也即由属屬")
_EXPECTS = tuple("是为為于於在有和与與及的约約达達共至到由从從、：")


class Breakage:
    """Finds the broken sentences of one page, and counts them."""

    def __init__(self, holes: list[str], tally: Tally) -> None:
        # The name of the template behind each hole, by the hole's number.
        self.holes = holes
        self.tally = tally
        self.characters = 0

    def drop(self, text: str) -> str:
        """Return the text without holes, and without the sentences that they broke."""
        if HOLE not in text:
            return text
        paragraphs = text.split(BREAK)
        for place, paragraph in enumerate(paragraphs):
            if HOLE in paragraph:
                paragraph = _BRACKETS.sub(self._bracket, paragraph)
                paragraphs[place] = _SENTENCES.sub(self._sentence, paragraph)
        return BREAK.join(paragraphs)

    def _bracket(self, match: re.Match[str]) -> str:
        """Return a remark in brackets without its broken clauses.

        The sentence around it is whole without them.
        """
        if HOLE not in match[1]:
            return match[0]
        kept = ""
        for clause in _CLAUSES.findall(match[1]):
            if hole := HOLES.search(clause):
                self._count(hole[1], clause)
            else:
                kept += clause
        return match[0][0] + kept.rstrip("，；") + GAP + match[0][-1]

    def _sentence(self, match: re.Match[str]) -> str:
        sentence = match[0]
        if HOLE not in sentence:
            return sentence
        parts = HOLES.split(sentence)
        texts = [without_sentinels(text).strip() for text in parts[::2]]
        worded = [place for place, text in enumerate(texts) if _WORD.search(text)]
        if not worded:
            return GAP
        is_label = not _PUNCTUATION.search("".join(texts))
        for place, number in enumerate(parts[1::2]):
            before, after = texts[place], texts[place + 1]
            if self._is_missed(number, before, after, place < worded[0], is_label):
                example = without_sentinels(HOLES.sub(self._named, sentence)).strip()
                self.tally.drop(_BROKEN, example, sentences=1)
                self._count(number, sentence)
                return GAP
        return (GAP + " ").join(parts[::2])

    def _is_missed(self, number: str, before: str, after: str, is_first: bool, is_label: bool) -> bool:
        """Return whether a hole stands for words, and not for an icon, a banner or the mark of a footnote."""
        if before.endswith(_EXPECTS) or after.startswith(_CONTINUES):
            return True
        if is_label:
            return False
        if is_first:
            return bool(before or _VALUE.match(self.holes[int(number)]))
        return bool(after)

    def _named(self, hole: re.Match[str]) -> str:
        return "{{" + self.holes[int(hole[1])] + "}}"

    def _count(self, number: str, text: str) -> None:
        """Count the characters of dropped text, against the template that was missed first."""
        size = count_characters(without_sentinels(HOLES.sub("", text)))
        self.characters += size
        self.tally.drop(_BROKEN, characters=size)
        self.tally.templates[self.holes[int(number)]] += size

"""Apply `redact` and `forget` to text, before it is stored or learnt from."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from hanvec.io.funnel import Tally
from hanvec.privacy.forget import ForgetList
from hanvec.privacy.kinds import KINDS, PATTERN, Redaction, kinds_and_patterns
from hanvec.privacy.messages import BLANK
from hanvec.privacy.redact import find_private
from hanvec.privacy.spelling import BARRIER, Span, cut
from hanvec.text.convert import convert
from hanvec.text.hints import without_hints
from hanvec.text.letters import count_characters, lines_of
from hanvec.text.settings import ConvertSettings
from hanvec.text.unwrap import SOFT_SPACE

# Cutting 张三 from 张张三三 leaves it again. A paragraph that still holds it after this many cuts is dropped.
ROUNDS = 5
_FORGET = "forget"


@dataclass(frozen=True)
class Scrubber:
    kinds: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    forget: ForgetList = field(default_factory=ForgetList)
    # The conversion that will follow, which could make a listed name out of another spelling.
    script: ConvertSettings = field(default_factory=ConvertSettings)

    @classmethod
    def of(
        cls, redact: Redaction, forget: ForgetList | None = None, script: ConvertSettings | None = None
    ) -> "Scrubber":
        """Build the scrubber for a source's `redact` key and the workspace's `forget` lists."""
        script, entries = script or ConvertSettings(), forget.entries if forget else ()
        converted = convert(script, "\n".join(entries)).splitlines() if entries else []
        return cls(*kinds_and_patterns(redact), ForgetList(tuple(sorted({*entries, *converted}))), script)

    def __bool__(self) -> bool:
        return bool(self.kinds or self.patterns or self.forget)

    def guards(self) -> dict[str, Counter[str]]:
        """Return the guards that are on, with nothing removed yet."""
        kinds = [*self.kinds, PATTERN] if self.patterns else self.kinds
        guards = {"redact": Counter(dict.fromkeys([*kinds, "characters"], 0))} if kinds else {}
        if self.forget:
            guards[_FORGET] = Counter(mentions=0, characters=0)
        return guards

    def clean(self, texts: Sequence[str], tally: Tally | None = None) -> list[str]:
        """Return each text without what the guards remove. It is empty if nothing is left."""
        documents = list(map(lines_of, texts))
        left = iter(self.clean_documents(documents, tally or Tally("extract")))
        return ["\n".join(filter(None, islice(left, len(lines)))) for lines in documents]

    def clean_documents(
        self, documents: list[list[str]], tally: Tally, before: str = "", after: str = ""
    ) -> list[str]:
        """Return what is left of each paragraph. A match may run over the paragraphs of one document.

        `before` and `after` are the text beside the first and the last document, if those are only parts.
        A space stands in for what is cut, so that its neighbours do not join into a word.
        """
        stored = [line for lines in documents for line in lines]
        own = BARRIER.join("\n".join(map(without_hints, lines)) for lines in documents if lines)
        text = f"{before}\n{own}\n{after}"
        spans = self._counted_spans(text, range(len(before) + 1, len(before) + 1 + len(own)), tally)
        cleaned = cut(text, spans, " ").replace(BARRIER, "\n").split("\n")[before.count("\n") + 1 :]
        # Hints give places in the text, so they go when it changes.
        lines = [
            old if new == without_hints(old) else " ".join(new.split())
            for old, new in zip(stored, cleaned, strict=False)
        ]
        if self.forget:
            converted = convert(self.script, "\n".join(lines)).split("\n")
            for number in {*self.forget.among(lines), *self.forget.among(converted)}:
                lines[number] = self._without_hidden_mentions(without_hints(lines[number]), tally)
        tally.drop("nothing left by the guards", paragraphs=lines.count(""))
        return lines

    def part_lines(self, text: str, is_wikitext: bool, before: str, after: str) -> str:
        """Return a page's text with a paragraph's end for each line break in a match that would be a space.

        Otherwise an address would become `li mu@example.com`, and lose only its second half. The match may
        reach into the text `before` and `after` the page.
        """
        soft = "\n" if is_wikitext else SOFT_SPACE
        if soft not in text or not (self.kinds or self.patterns):
            return text
        found = find_private(f"{before}\n{text}\n{after}".replace(soft, "\n"), self.kinds, self.patterns)
        private = {place - len(before) - 1 for _, span in found for place in range(*span)}
        return re.sub(soft, lambda match: "\n\n" if match.start() in private else soft, text)

    def blank(self, names: list[str]) -> list[str]:
        """Return file names, titles or messages with stars for what the guards would remove."""
        distinct = list(dict.fromkeys(names))
        text = BARRIER.join(name.replace(BARRIER, " ") for name in distinct)
        lines = cut(text, (span for _, span in self._spans(text)), BLANK).split(BARRIER)
        blanked = dict(zip(distinct, lines, strict=False))
        return [blanked[name] for name in names]

    def _spans(self, text: str) -> list[tuple[str, Span]]:
        """Both guards look at the whole text, since a cut by one could hide a match from the other."""
        found = list(find_private(text, self.kinds, self.patterns))
        return found + [(_FORGET, span) for span in self.forget.spans(text)]

    def _counted_spans(self, text: str, own: range, tally: Tally) -> list[Span]:
        """Find the matches. Each character in `own` is counted once, for the first match that covers it."""
        found, covered = self._spans(text), set[int]()
        for kind, span in found:
            new = {at for at in range(*span) if at in own and not text[at].isspace()} - covered
            if new:
                _count(tally, kind, 1, len(new))
                covered |= new
        return [span for _, span in found]

    def _without_hidden_mentions(self, line: str, tally: Tally) -> str:
        """Cut the mentions that appear only once others are cut, or once the text is converted."""
        size, mentions = count_characters(line), 0
        for _ in range(ROUNDS):
            form = line if self.forget.found_in(line) else convert(self.script, line)
            spans = self.forget.spans(form)
            if not spans:
                break
            line, mentions = " ".join(cut(form, spans, " ").split()), mentions + len(spans)
        else:
            line = ""
        _count(tally, _FORGET, mentions, size - count_characters(line))
        return line


def _count(tally: Tally, kind: str, matches: int, characters: int) -> None:
    if kind == _FORGET:
        guard, key, reason = _FORGET, "mentions", "names and phrases of the forget list"
    else:
        guard, key, reason = "redact", kind, f"redacted {KINDS.get(kind, 'patterns')}"
    tally.guards.setdefault(guard, Counter()).update({key: matches, "characters": characters})
    tally.drop(reason, matches=matches, characters=characters)

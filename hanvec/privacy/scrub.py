"""Apply `redact` and `forget` to paragraphs and their places, before either is stored."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hanvec.errors import HanvecError, warn
from hanvec.io.funnel import Tally
from hanvec.io.places import Batch
from hanvec.privacy.forget import BLANK, ForgetList, read_forget_list
from hanvec.privacy.kinds import KINDS, PATTERN, kinds_and_patterns
from hanvec.privacy.redact import find_private
from hanvec.privacy.spelling import Span, cut
from hanvec.sources.settings import SourceSettings
from hanvec.text.convert import convert
from hanvec.text.hints import without_hints
from hanvec.text.letters import count_characters
from hanvec.text.settings import ConvertSettings

# Cutting 张三 from 张张三三 leaves it again. A paragraph that still holds it after this many cuts is dropped.
ROUNDS = 5
_FORGET = "forget"


@dataclass(frozen=True)
class Scrubber:
    kinds: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    forget: ForgetList | None = None
    # The conversion that will follow, which could make a listed name out of another spelling.
    script: ConvertSettings = field(default_factory=ConvertSettings)

    @classmethod
    def of(cls, source: SourceSettings, root: Path | None, script: ConvertSettings | None) -> "Scrubber":
        kinds, patterns = kinds_and_patterns(source.redact)
        if source.forget is None:
            return cls(kinds, patterns)
        if root is None:
            # Such a workspace would not notice an edit of the list, and its gate would let the names pass.
            raise HanvecError(
                "`forget` needs this release's tasks/. Run `hanvec init --upgrade .` in the workspace. "
                "(A program passes `root`, the folder where the list's path starts.)"
            )
        script = script or ConvertSettings()
        entries = read_forget_list(source, root).entries
        if not entries:
            warn(f"the forget list {source.forget} has no entries, so nothing is removed")
        entries = tuple(sorted({*entries, *convert(script, "\n".join(entries)).splitlines()}))
        return cls(kinds, patterns, ForgetList(entries), script)

    def __bool__(self) -> bool:
        return bool(self.kinds or self.patterns or self.forget is not None)

    def guards(self) -> dict[str, Counter[str]]:
        """What is on, with nothing removed yet."""
        guards = {}
        if self.kinds or self.patterns:
            kinds = [*self.kinds, PATTERN] if self.patterns else self.kinds
            guards["redact"] = Counter(dict.fromkeys([*kinds, "characters"], 0))
        if self.forget is not None:
            guards[_FORGET] = Counter(mentions=0, characters=0)
        return guards

    def __call__(self, batch: Batch, tally: Tally) -> Batch:
        """A space stands in for what is cut, so that its neighbours do not join into a word."""
        plain = list(map(without_hints, batch))
        text = "\n".join([*plain, ""])
        lines = cut(text, self._counted_spans(text, tally), " ").split("\n")[:-1]
        # Hints give places in the text, so they go when it changes.
        for number, (before, after) in enumerate(zip(plain, lines, strict=True)):
            lines[number] = batch[number] if after == before else " ".join(after.split())
        if self.forget and lines:
            converted = convert(self.script, "\n".join(lines)).split("\n")
            for number in {*self.forget.among(lines), *self.forget.among(converted)}:
                lines[number] = self._without_hidden_mentions(without_hints(lines[number]), tally)
        kept = np.flatnonzero([bool(line) for line in lines])
        tally.drop("nothing left by the guards", paragraphs=len(lines) - len(kept))
        places = batch.places.keeping(kept)
        places = replace(places, files=self.blank(places.files), spots=self.blank(places.spots))
        return Batch(filter(None, lines), places)

    def blank(self, names: list[str]) -> list[str]:
        """File names and titles, with stars for what is private."""
        distinct = list(dict.fromkeys(names))
        text = "\n".join([*distinct, ""])
        lines = cut(text, (span for _, span in self._spans(text)), BLANK).split("\n")
        blanked = dict(zip(distinct, lines[:-1], strict=True))
        return [blanked[name] for name in names]

    def _spans(self, text: str) -> list[tuple[str, Span]]:
        """Both guards look at the whole text, since a cut by one could hide a match from the other."""
        found = list(find_private(text, self.kinds, self.patterns))
        if self.forget:
            found += ((_FORGET, span) for span in self.forget.spans(text))
        return found

    def _counted_spans(self, text: str, tally: Tally) -> list[Span]:
        """Each character is counted once, for the first match that covers it."""
        found, covered = self._spans(text), bytearray(len(text))
        for kind, (start, end) in found:
            if size := sum(text[at] != " " and not covered[at] for at in range(start, end)):
                _count(tally, kind, 1, size)
                covered[start:end] = b"\1" * (end - start)
        return [span for _, span in found]

    def _without_hidden_mentions(self, line: str, tally: Tally) -> str:
        """Some mentions appear only once others are cut, or once the text is converted."""
        assert self.forget
        size, mentions = count_characters(line), 0
        for _ in range(ROUNDS):
            form = line if self.forget.found_in(line) else convert(self.script, line)
            if not (spans := self.forget.spans(form)):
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

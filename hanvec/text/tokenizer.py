"""The three text stages with their word lists: what the pipeline runs, and what a model carries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hanvec.errors import HanvecError
from hanvec.io.files import write_json, write_text
from hanvec.io.funnel import Tally
from hanvec.settings import parse
from hanvec.text.convert import convert, convert_step
from hanvec.text.filter import Filter, filter_step, token_filter
from hanvec.text.letters import lines_of, narrow_words
from hanvec.text.segment import Segmenter, segment_step, segmenter
from hanvec.text.settings import ConvertSettings, TextSettings

if TYPE_CHECKING:
    from hanvec.io.shards import Step

Stage = Literal["convert", "segment", "filter"]
_DICTIONARY, _STOPWORDS = "dictionary.txt", "stopwords.txt"


@dataclass(frozen=True)
class Tokenizer:
    settings: TextSettings
    # Both already converted.
    dictionary: tuple[str, ...] = ()
    stopwords: tuple[str, ...] = ()

    @classmethod
    def from_settings(cls, settings: TextSettings, root: Path) -> "Tokenizer":
        from hanvec.text.wordlist import read_dictionary, read_stopwords

        def words(key: str, name: str | None, read: Callable[..., list[str]], encoding: str | None) -> Any:
            if name is None:
                return ()
            path = root / Path(name).expanduser()
            if not path.exists() or path.is_dir():
                raise HanvecError(f"{key}: there is no file {path}")
            return _converted(settings.convert, read(path, encoding))

        segment, filter = settings.segment, settings.filter
        return cls(
            settings,
            words("segment.dictionary", segment.dictionary, read_dictionary, segment.encoding),
            words("filter.stopwords", filter.stopwords, read_stopwords, filter.encoding),
        )

    @classmethod
    def load(cls, folder: Path, text: dict[str, Any]) -> "Tokenizer":
        """The tokenizer of a model's folder. `text` is that key of its `model.json`."""
        settings = parse(TextSettings, text, f"{folder / 'model.json'}: text")

        def words(name: str, used: str | None) -> tuple[str, ...]:
            return tuple((folder / name).read_text(encoding="utf-8").splitlines()) if used else ()

        return cls(
            settings,
            words(_DICTIONARY, settings.segment.dictionary),
            words(_STOPWORDS, settings.filter.stopwords),
        )

    def save(self, folder: Path) -> None:
        """The same bytes wherever the word lists lay, and however they were encoded."""
        text = self.settings.model_dump(exclude={"segment": {"encoding"}, "filter": {"encoding"}})
        for stage, key, name, words in (
            ("segment", "dictionary", _DICTIONARY, self.dictionary),
            ("filter", "stopwords", _STOPWORDS, self.stopwords),
        ):
            text[stage][key] = name if words else None
            if words:
                write_text(folder / name, "".join(f"{word}\n" for word in words))
        write_json(folder / "text.json", text)

    def step(self, stage: Stage, segmented: bool = False) -> "Step":
        """One stage's work. Text that is `segmented` is only split at its spaces."""
        if stage == "convert":
            return partial(convert_step, self.settings.convert)
        if stage == "segment":
            return partial(segment_step, self.settings.segment, self.dictionary, segmented)
        return partial(filter_step, self.settings.filter.keep, self.dictionary, self.stopwords)

    @cached_property
    def terms(self) -> list[str]:
        """The dictionary's words as they leave the filter."""
        return list(dict.fromkeys(self._filter.spelling(term.replace(" ", "_")) for term in self.dictionary))

    def tokens(self, text: str) -> list[str]:
        converted = convert(self.settings.convert, "\n".join(lines_of(text))).split("\n")
        return " ".join(self._filter(self._segmenter(converted), Tally("filter"))).split()

    def word(self, word: str) -> str:
        """A query as the vocabulary would hold it. It is neither cut nor dropped."""
        converted = convert(self.settings.convert, " ".join(lines_of(word)))
        return self._filter.spelling(narrow_words(converted).replace(" ", "_"))

    @cached_property
    def _filter(self) -> Filter:
        return token_filter(self.settings.filter.keep, self.dictionary, self.stopwords)

    @property
    def _segmenter(self) -> Segmenter:
        return segmenter(self.settings.segment, self.dictionary)


def _converted(settings: ConvertSettings, words: list[str]) -> tuple[str, ...]:
    lines = narrow_words(convert(settings, "\n".join(words))).splitlines() if words else []
    return tuple(dict.fromkeys(lines))

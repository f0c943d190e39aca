"""The three text stages with their word lists: what the pipeline runs, and what a model carries."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hanvec.errors import HanvecError, warn
from hanvec.io.files import read_json, write_json, write_text
from hanvec.io.funnel import Tally
from hanvec.settings import parse
from hanvec.text.convert import convert, convert_step
from hanvec.text.filter import Filter, filter_step, token_filter
from hanvec.text.letters import fold, lines_of, narrow_words, plain
from hanvec.text.segment import Frequencies, Segmenter, segment_step, segmenter, unspaced_terms
from hanvec.text.settings import ConvertSettings, TextSettings

if TYPE_CHECKING:
    from hanvec.io.shards import Step

Stage = Literal["convert", "segment", "filter"]
_DICTIONARY, _STOPWORDS, _FREQUENCIES = "dictionary.txt", "stopwords.txt", "frequencies.txt"


@dataclass(frozen=True)
class Tokenizer:
    settings: TextSettings
    # The words of all three are already converted.
    dictionary: tuple[str, ...] = ()
    stopwords: tuple[str, ...] = ()
    frequencies: Frequencies = ()

    @classmethod
    def from_settings(cls, settings: TextSettings, root: Path) -> "Tokenizer":
        """Read the word lists that the settings name, relative to `root`."""
        from hanvec.text.wordlist import read_frequencies, read_stopwords

        segment, filter = settings.segment, settings.filter
        entries, stopwords = [], []
        if segment.dictionary is not None:
            entries = read_frequencies(
                _file("segment.dictionary", root, segment.dictionary), segment.encoding
            )
        if filter.stopwords is not None:
            stopwords = read_stopwords(_file("filter.stopwords", root, filter.stopwords), filter.encoding)
        # As in jieba, a word's last entry holds.
        words = _converted(settings.convert, [word for word, _ in entries])
        given = {word: frequency for word, (_, frequency) in zip(words, entries, strict=True) if word}
        terms = tuple(word for word, frequency in given.items() if frequency != 0)
        frequencies = tuple((word, frequency) for word, frequency in given.items() if frequency is not None)
        stopped = tuple(dict.fromkeys(word for word in _converted(settings.convert, stopwords) if word))
        _warn_if_both(terms, stopped)
        return cls(settings, terms, stopped, frequencies if segment.terms == "compete" else ())

    @classmethod
    def load(cls, folder: Path, text: dict[str, Any]) -> "Tokenizer":
        """The tokenizer of a model's folder. `text` is that key of its `model.json`."""
        settings = parse(TextSettings, text, f"{folder / 'model.json'}: text")
        if "terms" not in settings.segment.model_fields_set and settings.segment.dictionary:
            segment = settings.segment.model_copy(update={"terms": "force"})
            settings = settings.model_copy(update={"segment": segment})

        def words(name: str, used: object) -> tuple[str, ...]:
            return tuple((folder / name).read_text(encoding="utf-8-sig").splitlines()) if used else ()

        rows = (line.rpartition("\t") for line in words(_FREQUENCIES, (folder / _FREQUENCIES).exists()))
        try:
            frequencies = tuple((word, int(number)) for word, _, number in rows)
        except ValueError:
            raise HanvecError(f"{folder / _FREQUENCIES} is damaged. Restore it, or train again.") from None
        return cls(
            settings,
            words(_DICTIONARY, settings.segment.dictionary),
            words(_STOPWORDS, settings.filter.stopwords),
            frequencies,
        )

    @classmethod
    def open(cls, folder: Path) -> "Tokenizer":
        """Load the tokenizer that `save` wrote."""
        return cls.load(folder, read_json(folder / "text.json"))

    def save(self, folder: Path) -> None:
        """Write the same bytes wherever the word lists lay, and however they were encoded."""
        text = self.settings.model_dump(exclude={"segment": {"encoding"}, "filter": {"encoding"}})
        # Format 1 has no such key, and means `force`. Without it, any release can read the model.
        if self.settings.segment.terms == "force" or not (self.dictionary or self.frequencies):
            del text["segment"]["terms"]
        if self.frequencies:
            write_text(folder / _FREQUENCIES, "".join(f"{word}\t{n}\n" for word, n in self.frequencies))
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
            segment = partial(segment_step, frequencies=self.frequencies)
            return partial(segment, self.settings.segment, self.dictionary, segmented)
        return partial(filter_step, self.settings.filter.keep, self.dictionary, self.stopwords)

    @cached_property
    def terms(self) -> list[str]:
        """The dictionary's words as they leave the filter."""
        return list(dict.fromkeys(self._filter.spelling(term.replace(" ", "_")) for term in self.dictionary))

    def tokens(self, text: str) -> list[str]:
        return " ".join(self._filter(self.cut([text]), Tally("filter"))).split()

    def cut(self, texts: list[str]) -> list[str]:
        """Each text with single spaces between its tokens, before the filter drops any."""
        paragraphs = [lines_of(text) for text in texts]
        lines = [line for paragraph in paragraphs for line in paragraph]
        spaced = iter(self._segmenter(convert(self.settings.convert, "\n".join(lines)).split("\n")))
        return [" ".join(islice(spaced, len(paragraph))) for paragraph in paragraphs]

    def kept(self, tokens: list[str]) -> list[str | None]:
        """Each of `cut`'s tokens as it leaves the filter, or None if the filter drops it."""
        left = set(self._filter(tokens, Tally("filter")))
        return [word if word in left else None for word in map(self._filter.spelling, tokens)]

    def word(self, word: str) -> str:
        """A query as the vocabulary would hold it. It is neither cut nor dropped."""
        return self.words([word])[0]

    def words(self, queries: list[str]) -> list[str]:
        """Each query as `word` gives it, but quicker for many."""
        words = _converted(self.settings.convert, [" ".join(lines_of(query)) for query in queries])
        if self._unspaced:
            words = [self._unspaced.get(fold(word), word) for word in words]
        return [self._filter.spelling(word.replace(" ", "_")) for word in words]

    @cached_property
    def _filter(self) -> Filter:
        return token_filter(self.settings.filter.keep, self.dictionary, self.stopwords)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return segmenter(self.settings.segment, self.dictionary, frozenset(), self.frequencies)

    @cached_property
    def _unspaced(self) -> dict[str, str]:
        return unspaced_terms(self.settings.segment, self.dictionary)

    def __getstate__(self) -> dict[str, object]:
        """Neither engine pickles, so a worker builds its own."""
        return {name: value for name, value in vars(self).items() if name != "_segmenter"}


def _file(key: str, root: Path, name: str) -> Path:
    path = root / Path(name).expanduser()
    if not path.exists() or path.is_dir():
        raise HanvecError(f"{key}: there is no file {path}")
    return path


def _converted(settings: ConvertSettings, words: list[str]) -> list[str]:
    """Each word in the characters that the text will have when it is segmented."""
    if not words:
        return []
    return narrow_words(convert(settings, plain("\n".join(words)))).split("\n")


def _warn_if_both(terms: tuple[str, ...], stopwords: tuple[str, ...]) -> None:
    stopped = set(map(fold, stopwords))
    if stopped and (both := [term for term in terms if fold(term) in stopped]):
        shown = ", ".join(both[:5]) + (f" and {len(both) - 5:,} more" if len(both) > 5 else "")
        warn(f"these stop words are kept, since they are also terms of the dictionary: {shown}")

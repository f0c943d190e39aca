"""The three text stages with their word lists: what the pipeline runs, and what a model carries."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hanvec.errors import HanvecError, warn
from hanvec.io.files import read_json, write_json, write_text
from hanvec.io.funnel import Tally
from hanvec.settings import parse
from hanvec.text.convert import convert, convert_step
from hanvec.text.filter import STOP_WORD, Filter
from hanvec.text.letters import count_in_lines, fold, lines_of, narrow_words, plain
from hanvec.text.mixed import MOST_WORDS, join_mixed_words
from hanvec.text.segment import Frequencies, Segmenter, segmenter, unspaced_terms
from hanvec.text.settings import ConvertSettings, TextSettings
from hanvec.text.signs import attach_signs, has_meaning
from hanvec.text.tagged import without_tags

if TYPE_CHECKING:
    from hanvec.io.shards import Step

Stage = Literal["convert", "segment", "filter"]
_DICTIONARY, _STOPWORDS, _FREQUENCIES = "dictionary.txt", "stopwords.txt", "frequencies.txt"
# A worker gets the tokenizer anew with each shard, and builds its filter once.
_built_filter = lru_cache(maxsize=4)(Filter)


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
        folded = set(map(fold, stopped))
        if stopped and (both := [term for term in terms if fold(term) in folded]):
            shown = ", ".join(both[:5]) + (f" and {len(both) - 5:,} more" if len(both) > 5 else "")
            warn(f"these stop words are kept, since they are also terms of the dictionary: {shown}")
        return cls(settings, terms, stopped, frequencies if segment.terms == "compete" else ())

    @classmethod
    def load(cls, folder: Path, text: dict[str, Any]) -> "Tokenizer":
        """Load the tokenizer of a model's folder. `text` is that key of its `model.json`."""
        if text.get("segment", {}).get("dictionary"):
            # Format 1 has no key `terms`, and means `force`.
            text = text | {"segment": {"terms": "force"} | text["segment"]}
        settings = parse(TextSettings, text, f"{folder / 'model.json'}: text")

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
        """Return one stage's work. Text that is `segmented` keeps its own word breaks."""
        if stage == "convert":
            return partial(convert_step, self.settings.convert)
        return partial(self._segment_step if stage == "segment" else self._filter_step, segmented)

    @cached_property
    def terms(self) -> list[str]:
        """The dictionary's words, as they leave the filter."""
        return list(dict.fromkeys(self._filter.spelling(term.replace(" ", "_")) for term in self.dictionary))

    def tokens(self, text: str) -> list[str]:
        """Return the tokens that training would make of the text. A few words need no Han beside them."""
        (spaced,) = self.cut([text])
        return self._filter([spaced], Tally("filter"), spaced.count(" ") >= MOST_WORDS)[0].split()

    def cut(self, texts: list[str], signs: bool = False) -> list[str]:
        """Return each text with single spaces between its tokens, before the filter drops any.

        With `signs`, a sign that carries meaning is part of its token, as in -5 and (+).
        """
        paragraphs = [lines_of(text) for text in texts]
        lines = [line for paragraph in paragraphs for line in paragraph]
        spaced = iter(
            self._joined(self._segmenter(convert(self.settings.convert, "\n".join(lines)).split("\n")))
        )
        cut = [" ".join(islice(spaced, len(paragraph))) for paragraph in paragraphs]
        return list(map(attach_signs, cut)) if signs else cut

    def kept(self, tokens: list[str]) -> list[str | None]:
        """Return each of `cut`'s tokens as it leaves the filter, or None. Each is judged by itself."""
        return [word or None for word in self._filter(tokens, Tally("filter"), in_context=False)]

    def why_dropped(self, text: str) -> str:
        """Name the setting that drops a word, number or sign of the text, and that token, if any does."""
        tally, tokens = Tally("filter"), self.cut([text], signs=True)[0].split()
        self._filter(list(filter(has_meaning, tokens)), tally, in_context=False)
        for reason, token in tally.examples.items():
            by_keep = f"filter.keep: {self.settings.filter.keep} drops {reason}"
            return f"{'filter.stopwords lists it' if reason == STOP_WORD else by_keep} ({token[:20]!r})"
        return ""

    def word(self, word: str) -> str:
        """Return a query as the vocabulary would hold it. It is neither cut nor dropped."""
        return self.words([word])[0]

    def words(self, queries: list[str]) -> list[str]:
        """Return each query as `word` does, but quicker for many."""
        words = _converted(self.settings.convert, [" ".join(lines_of(query)) for query in queries])
        if self._unspaced:
            words = [self._unspaced.get(fold(word), word) for word in words]
        return [self._filter.spelling(word.replace(" ", "_")) for word in words]

    def _segment_step(self, segmented: bool, paragraphs: list[str], tally: Tally) -> list[str]:
        # The `_` in a term stands for a space, and is no more a character than that was.
        taken = given = count_in_lines(paragraphs)
        if segmented:
            spaced = [" ".join(without_tags(narrow_words(paragraph)).split()) for paragraph in paragraphs]
            given = count_in_lines(spaced)
            tally.drop("part-of-speech tags", characters=taken - given)
        else:
            spaced = self._segmenter(paragraphs)
        tally.taken["characters"] += taken
        tally.given.update(characters=given, tokens=sum(line.count(" ") + 1 for line in spaced if line))
        return spaced

    def _filter_step(self, segmented: bool, paragraphs: list[str], tally: Tally) -> list[str]:
        return self._filter(paragraphs if segmented else self._joined(paragraphs), tally)

    def _joined(self, spaced: list[str]) -> list[str]:
        """Join the mixed words, if the filter keeps them so. The segmenter cuts 维生素C in two."""
        if self.settings.filter.keep != "chinese" or not spaced:
            return spaced
        return join_mixed_words("\n".join(["", *spaced]), self._splits).split("\n")[1:]

    @cached_property
    def _splits(self) -> set[str]:
        return {fold(word) for word, frequency in self.frequencies if not frequency}

    @cached_property
    def _filter(self) -> Filter:
        return _built_filter(self.settings.filter.keep, self.dictionary, self.stopwords)

    @cached_property
    def _segmenter(self) -> Segmenter:
        return segmenter(self.settings.segment, self.dictionary, frozenset(), self.frequencies)

    @cached_property
    def _unspaced(self) -> dict[str, str]:
        return unspaced_terms(self.settings.segment, self.dictionary)

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is built on demand. Neither engine pickles."""
        return {name: vars(self)[name] for name in self.__dataclass_fields__}


def _file(key: str, root: Path, name: str) -> Path:
    path = root / Path(name).expanduser()
    if not path.exists() or path.is_dir():
        raise HanvecError(f"{key}: there is no file {path}")
    return path


def _converted(settings: ConvertSettings, words: list[str]) -> list[str]:
    """Return each word in the characters that the text will have when it is segmented."""
    if not words:
        return []
    return narrow_words(convert(settings, plain("\n".join(words)))).split("\n")

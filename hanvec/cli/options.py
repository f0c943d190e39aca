"""The options that say how a corpus is read and cut. Each stands for a key of `params.yaml`."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypeVar

from typer import Argument, Option

if TYPE_CHECKING:
    from hanvec.io.funnel import Tally
    from hanvec.io.places import Batch
    from hanvec.text.settings import ConvertSettings
    from hanvec.text.tokenizer import Tokenizer

Command = TypeVar("Command", bound=Callable[..., None])
File = Annotated[Path, Argument(metavar="FILE", help="A corpus file or folder, in any supported format.")]


class Key(NamedTuple):
    path: str
    type: Any
    help: str
    metavar: str | None = None


_ENCODING = "That file's encoding, if detection is wrong."
# An option that is left out gets its key's default.
KEYS = {
    "text_field": Key("corpus.text_field", list[str], "A JSON key or column to read. May be repeated."),
    "format": Key("corpus.format", str, "How to read the files, whatever their names: text, table, json..."),
    "encoding": Key("corpus.encoding", str, "The files' encoding, if detection is wrong."),
    "errors": Key("corpus.errors", Literal["strict", "replace"], "replace skips bad bytes and documents."),
    "unwrap": Key("corpus.unwrap", bool, "Always or never join wrapped lines, and close spaces left by OCR."),
    "max_articles": Key("corpus.max_articles", int, "Stop after this many articles."),
    "deduplicate": Key("corpus.deduplicate", bool, "Drop repeated paragraphs. The default."),
    "segmented": Key("corpus.segmented", bool, "The text already has spaces between its words."),
    "document": Key("corpus.document", Literal["file", "line"], "One document is each file, or each line."),
    "redact": Key("corpus.redact", bool, "Remove phone and ID numbers, e-mails and the like. The default."),
    "redact_also": Key("", list[str], "Remove this kind or pattern too. May be repeated.", "KIND|PATTERN"),
    "forget": Key("corpus.forget", str, "Names or phrases to remove from the text.", "FILE"),
    "forget_encoding": Key("corpus.forget_encoding", str, _ENCODING),
    "convert": Key("convert.engine", Literal["zhconv", "opencc", "none"], "Whose tables make Simplified."),
    "locale": Key("convert.locale", Literal["zh-hans", "zh-cn"], "zh-cn also changes regional words."),
    "segment": Key("segment.engine", Literal["rjieba", "jieba"], "The segmenter."),
    "hmm": Key("segment.hmm", bool, "Guess words that are in no dictionary. The default."),
    "dictionary": Key("segment.dictionary", str, "Terms that stay one token.", "FILE"),
    "dictionary_encoding": Key("segment.encoding", str, _ENCODING),
    "terms": Key("segment.terms", Literal["compete", "force"], "force takes a term even across two words."),
    "keep": Key(
        "filter.keep", Literal["chinese", "han", "basic", "words", "all"], "Which tokens to keep: chinese."
    ),
    "stopwords": Key("filter.stopwords", str, "Words to drop.", "FILE"),
    "stopwords_encoding": Key("filter.encoding", str, _ENCODING),
}
READING = ("text_field", "format", "encoding", "errors", "unwrap")
GUARDS = ("redact", "redact_also", "forget", "forget_encoding")


def with_options(*names: str) -> Callable[[Command], Command]:
    """Give a command these options of `KEYS`. It takes them as `**options`."""

    def add(command: Command) -> Command:
        *parameters, _ = inspect.signature(command).parameters.values()
        for name in names:
            key = KEYS[name]
            option = Annotated[key.type | None, Option(help=key.help, metavar=key.metavar)]  # type: ignore[name-defined]
            keyword = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(name, keyword, default=None, annotation=option))
            command.__annotations__[name] = option
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return command

    return add


def section(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """Return the keys that the options set in one section of `params.yaml`."""
    given = {KEYS[option].path: value for option, value in options.items() if value not in (None, [])}
    return {path.partition(".")[2]: value for path, value in given.items() if path.startswith(f"{name}.")}


def tokenizer(options: dict[str, Any]) -> "Tokenizer":
    from hanvec.settings import parse
    from hanvec.text.settings import TextSettings
    from hanvec.text.tokenizer import Tokenizer

    sections = {name: section(name, options) for name in TextSettings.model_fields}
    return Tokenizer.from_settings(parse(TextSettings, sections), Path())


def read_corpus(
    file: Path, options: dict[str, Any], tally: "Tally", script: "ConvertSettings", hints: bool = True
) -> Iterator["Batch"]:
    """Return the paragraphs of a file or folder. `hints` is for text that `script` will convert."""
    from hanvec.settings import parse
    from hanvec.sources.extract import paragraphs
    from hanvec.sources.fetch.local import list_files
    from hanvec.sources.settings import SourceSettings

    # Its owner reads it, so it may be quoted. It is still redacted by default.
    values = section("corpus", options)
    redact = ["all"] * values.get("redact", True) + (options.get("redact_also") or [])
    settings = parse(SourceSettings, {**values, "source": str(file), "public": True, "redact": redact})
    return paragraphs(list_files(file), settings, tally, hints, root=Path(), convert=script)

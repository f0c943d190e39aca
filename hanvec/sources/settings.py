"""Where text comes from, and how it is read."""

import datetime
import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from pydantic import Field, field_validator, model_validator

from hanvec.io.funnel import MAIN
from hanvec.privacy.kinds import Redaction
from hanvec.settings import Encoding, Name, Settings

if TYPE_CHECKING:
    from hanvec.privacy.forget import ForgetList

Format = Literal["text", "table", "json", "html", "markdown", "subtitles", "docx", "pdf", "epub"]


class SourceSettings(Settings):
    source: str = Field(min_length=1, description="`starter`, `zhwiki`, a URL, or a local file or folder.")
    public: bool = Field(
        False,
        strict=True,
        description="Reports, logs and `/v1/passages` may quote this source and name its files. If left "
        "out, only `starter` and `zhwiki` are public.",
    )
    max_articles: int | None = Field(
        None, gt=0, description="Stop after this many articles, records, rows or paragraphs of plain text."
    )
    text_field: str | list[str] | None = Field(
        None,
        description="The JSON key, or the column's name or number, that holds the text, or a list of "
        "several. If left out, every field of prose is read.",
    )
    format: Format | None = Field(
        None,
        description="How to read the files, whatever their names. If left out, each file's suffix or content "
        "decides. `text` also keeps a chat's headers and codes.",
    )
    encoding: Encoding | None = Field(
        None, description="The files' encoding, such as `gbk` or `big5`; detected if left out."
    )
    errors: Literal["strict", "replace"] = Field(
        "strict",
        description="With `replace`, bytes that are not valid in a file's encoding are replaced and "
        "counted. With `strict`, they stop the run.",
    )
    segmented: bool = Field(False, description="The text already has spaces between its words.")
    deduplicate: bool = Field(True, description="Drop each paragraph that repeats an earlier one exactly.")
    unwrap: bool | Literal["auto"] = Field(
        "auto",
        description="Join lines that were wrapped at a fixed width, and close the spaces that OCR leaves "
        "between Han characters. `auto` does so where the text shows it, and `true` wherever it could be so.",
    )
    document: Literal["file", "line"] | None = Field(
        None,
        description="What counts as one document: each `file`, or each `line`, row or record. If left out, "
        "it is each article, record, row or file, or each line if the source is a single text file.",
    )
    min_documents: int | None = Field(
        None,
        ge=1,
        strict=True,
        description="Count a word in this source only if it is in this many of its documents, or passes "
        "`min_count` in a source without this key. A private entry of `extra` inherits it from `corpus`.",
    )
    redact: Redaction = Field(
        True,
        description="`true` removes phone and ID numbers, bank cards, e-mail addresses, plates, URLs and "
        "account names. A list chooses among those kinds, and may add regular expressions. If left out, "
        "it is off for a public source, and a private entry of `extra` inherits it from `corpus`.",
    )
    forget: str | None = Field(
        None,
        min_length=1,
        description="A file of names or phrases, one a line, to remove from the text of every source.",
    )
    forget_encoding: Encoding | None = Field(
        None, description="The `forget` file's encoding, if detection is wrong."
    )

    @model_validator(mode="before")
    @classmethod
    def _safe_defaults(cls, values: Any) -> Any:
        """Fill in the keys whose default depends on other keys."""
        if not isinstance(values, dict):
            return values
        source, public = values.get("source", cls.model_fields["source"].default), values.get("public")
        public = source in ("starter", "zhwiki") if public is None else public
        redact = public is not True if values.get("redact") is None else values["redact"]
        return {**values, "public": public, "redact": redact}

    @property
    def digest(self) -> str:
        """A hash of the keys that decide how much text the source gives. A dump's date is not one."""
        keys = set(SourceSettings.model_fields) - {"public", "forget", "forget_encoding"}
        values = self.model_dump(include=keys, exclude_defaults=True)
        values["source"] = re.sub("://[^/]*@", "://", self.source)  # a URL may hold a password
        return hashlib.sha256(ascii(sorted(values.items())).encode()).hexdigest()[:16]

    @field_validator("source", mode="before")
    @classmethod
    def _folder_named_by_number(cls, value: object) -> object:
        """Undo YAML's reading of a folder called 2024 or 2024-05-01 as a number or a date."""
        return str(value) if type(value) in (int, datetime.date) else value

    @field_validator("text_field", mode="before")
    @classmethod
    def _columns_by_number(cls, value: object) -> object:
        match value:
            case None:
                return None
            case str() | int() if str(value) and not isinstance(value, bool):
                return str(value)
            case [_, *_] if all(type(name) in (str, int) and name != "" for name in value):
                return list(map(str, value))
        raise ValueError(f"expected a field's name or number, or a list of them, not {value!r}")

    @property
    def kind(self) -> Literal["starter", "zhwiki", "url", "local"]:
        if self.source in ("starter", "zhwiki"):
            return cast(Literal["starter", "zhwiki"], self.source)
        return "url" if self.source.lower().startswith(("http://", "https://")) else "local"


class ExtraSettings(SourceSettings):
    repeat: int = Field(1, ge=1, le=1000, description="How many times this source is seen in an epoch.")

    @model_validator(mode="after")
    def _not_wikipedia(self) -> "ExtraSettings":
        if self.kind == "zhwiki":
            raise ValueError("zhwiki can only be corpus.source; make your own text the extra source")
        return self


class CorpusSettings(SourceSettings):
    source: str = Field(
        "starter", min_length=1, description="`starter`, `zhwiki`, a URL, or a local file or folder."
    )
    date: str | None = Field(
        None, description="Which zhwiki dump, such as 20261101; the newest complete one if left out."
    )
    layout: Literal["classic", "export"] | None = Field(
        None,
        description="Which of the site's two dumps of that date to take. If left out, it is the "
        "classic one where there is one.",
    )
    extra: dict[Name, ExtraSettings] = Field(default={}, description="More sources to mix in, by name.")

    def sources(self) -> dict[str, SourceSettings]:
        """Return each source's settings by name, with what it inherits: `main`, and then the extras."""
        return {MAIN: self, **dict(sorted(self.extra.items()))}

    def forget_files(self) -> list[str]:
        """Return the path of each `forget` list, as it is written."""
        return list(dict.fromkeys(source.forget for source in self.sources().values() if source.forget))

    def forget_list(self, root: Path) -> "ForgetList":
        """Read all the `forget` lists as one. `root` is the workspace."""
        from hanvec.privacy.forget import ForgetList, read_forget_file

        files = {source.forget: source.forget_encoding for source in self.sources().values() if source.forget}
        lists = (read_forget_file(root / Path(name).expanduser(), files[name]) for name in files)
        forget = ForgetList(tuple(sorted(set().union(*lists))), root / ".work" / "forget")
        forget.remember()
        return forget

    @model_validator(mode="before")
    @classmethod
    def _pass_guards_on(cls, values: Any) -> Any:
        """Give each private extra source the `redact` and `min_documents` that it does not set itself."""
        if not isinstance(values, dict) or not isinstance(values.get("extra"), dict):
            return values
        guards = {key: values[key] for key in ("redact", "min_documents") if values.get(key) is not None}
        extra = dict(values["extra"])
        for name, own in extra.items():
            if isinstance(own, dict) and not own.get("public", own.get("source") == "starter"):
                extra[name] = guards | own
        return {**values, "extra": extra}

    @field_validator("date", mode="before")
    @classmethod
    def _eight_digits(cls, value: object) -> str | None:
        if value is None:
            return None
        digits = re.sub(r"^(\d{4})([-/.])(\d\d)\2", r"\1\3", str(value).strip())
        with suppress(ValueError):
            return f"{datetime.date.fromisoformat(digits):%Y%m%d}"
        raise ValueError(f"expected a date such as 20261101, not {str(value)!r}")

    @field_validator("extra", mode="before")
    @classmethod
    def _free_names(cls, value: object) -> object:
        if isinstance(value, dict) and MAIN in value:
            raise ValueError(f"'{MAIN}' is the name of corpus.source itself; choose another")
        return {} if value is None else value

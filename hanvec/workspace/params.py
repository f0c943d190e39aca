"""Read `params.yaml`, and set a key in it."""

from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from hanvec.errors import HanvecError, concerning
from hanvec.io.files import write_text
from hanvec.layout import home
from hanvec.settings import parse

if TYPE_CHECKING:
    from hanvec.text.tokenizer import Tokenizer

FILE = Path("params.yaml")

T = TypeVar("T")


def read() -> Any:
    """Return the file as DVC reads it: YAML 1.2, in UTF-8."""
    try:
        return deepcopy(_parsed(FILE.read_bytes().decode()))
    except FileNotFoundError:
        raise HanvecError(
            f"there is no {FILE} in {Path.cwd()}. Run this in a workspace; `hanvec init DIR` makes one."
        ) from None
    except UnicodeDecodeError:
        raise HanvecError(f"{FILE} must be saved as UTF-8") from None
    except MarkedYAMLError as error:
        raise HanvecError(f"{FILE}, line {error.problem_mark.line + 1}: {error.problem}") from None
    except (YAMLError, ValueError) as error:
        raise HanvecError(f"{FILE}: {error}") from None


@lru_cache(1)
def _parsed(text: str) -> Any:
    """A stage asks for up to a dozen sections, and the parser is slow."""
    return YAML(typ="safe").load(text)


def section(kind: type[T], *keys: str) -> T:
    """Return the value under `keys`, checked as a `kind`."""
    value = read()
    for key in keys:
        value = value.get(key, {}) if isinstance(value, dict) else {}
    with concerning(str(FILE)):
        return parse(kind, value, ".".join(keys))


def tokenizer() -> "Tokenizer":
    """Return the tokenizer that the sections `convert`, `segment` and `filter` describe."""
    from hanvec.text.settings import ConvertSettings, FilterSettings, SegmentSettings, TextSettings
    from hanvec.text.tokenizer import Tokenizer

    settings = TextSettings(
        convert=section(ConvertSettings, "convert"),
        segment=section(SegmentSettings, "segment"),
        filter=section(FilterSettings, "filter"),
    )
    return Tokenizer.from_settings(settings, home())


def pin_dump(date: str | None, layout: str | None) -> None:
    """Set `corpus.date`, and `corpus.layout` unless it has that value or is rightly left out."""
    write("corpus.date", date or "null")
    if section(dict, "corpus").get("layout") != layout:
        write("corpus.layout", layout or "null")


def write_default(path: str, value: str, reason: str) -> None:
    """Write a key if it is left out, and say so."""
    *parents, key = path.split(".")
    if key not in section(dict, *parents):
        write(path, value)
        print(f"Wrote {path}: {value} into {FILE}, {reason}.")


def write(path: str, value: str) -> None:
    """Set the scalar at a dotted path to `value`, which is YAML. Every other byte stays as it is."""
    text = FILE.read_bytes().decode()
    *parents, key = path.split(".")
    mapping = YAML(typ="safe", pure=True).compose(text)
    for parent in parents:
        mapping = {name.value: inner for name, inner in mapping.value}.get(parent)
        if mapping is None:
            return write(".".join(parents), f"{{{key}: {value}}}")
    entries = {name.value: (name, inner) for name, inner in mapping.value}
    entry = f"{key}: {value}"
    if key in entries:
        name, old = entries[key]
        start = name.start_mark.index
        end = old.end_mark.index if old.value else text.index(":", start) + 1
    elif not entries:
        start = end = mapping.end_mark.index - 1  # inside {}
    else:
        first = mapping.value[0][0].start_mark
        line_end = "\r\n" if "\r\n" in text else "\n"
        entry += ", " if mapping.flow_style else line_end + " " * first.column
        start = end = first.index
    return write_text(FILE, text[:start] + entry + text[end:])

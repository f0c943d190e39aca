"""Reading `params.yaml`, and pinning the dump in it, which is the only edit that hanvec makes."""

import re
from pathlib import Path
from typing import Any, TypeVar

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from hanvec.errors import HanvecError
from hanvec.io.files import write_text
from hanvec.settings import parse

FILE = Path("params.yaml")

T = TypeVar("T")


def read() -> Any:
    """The file as DVC reads it: YAML 1.2, in UTF-8."""
    try:
        return YAML(typ="safe").load(FILE.read_bytes().decode())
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


def section(kind: type[T], *keys: str) -> T:
    """The value under `keys`, checked. A stage reads only its own sections, so only they can fail it."""
    value = read()
    for key in keys:
        value = value.get(key, {}) if isinstance(value, dict) else {}
    try:
        return parse(kind, value, ".".join(keys))
    except HanvecError as error:
        raise HanvecError(f"{FILE}: {error}") from None


def pin_date(date: str | None) -> None:
    """Set `corpus.date`. Every other byte of the file stays as the user left it."""
    _pin("date", date)


def pin_layout(layout: str | None) -> None:
    """Set `corpus.layout`, in the same way. A file that lacks the key gets it before `date`."""
    if read()["corpus"].get("layout") != layout:
        _pin("layout", layout)


def _pin(key: str, value: str | None) -> None:
    text = FILE.read_bytes().decode()
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = text.removeprefix(mark).split("\n")
    corpus = YAML().load("\n".join(lines))["corpus"]
    row, column = corpus.lc.key(key if key in corpus else "date")
    before, entry = lines[row][:column], lines[row][column:]
    if key in corpus:
        entry = re.sub(r":([ \t]*[^\s,}#]+)?", f": {value or 'null'}", entry, count=1)
    elif corpus.fa.flow_style():
        entry = f"{key}: {value}, {entry}"
    else:
        line_end = "\r\n" if "\r\n" in text else "\n"
        entry = f"{key}: {value}{line_end}{before}{entry}"
    lines[row] = before + entry
    write_text(FILE, mark + "\n".join(lines))

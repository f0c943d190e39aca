"""Read JSON lines, or the items of a JSON array, one at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from hanvec.errors import HanvecError
from hanvec.io.text import LIMIT, exceeds, too_long

_BETWEEN = re.compile(r"[\s,\[\]]*")
# The end of the text, or the start of a value that the end cuts: `tru`, `1e-`, `u4e`.
_UNFINISHED = re.compile(r"[\\\w.+-]{0,12}\s*\Z")


def json_values(pieces: Iterable[str], path: Path) -> Iterator[tuple[int, Any]]:
    """Yield each value with the line that it starts on. Whole numbers come as floats.

    Line ends, commas and brackets only set values apart, so an array streams just as JSON lines do.
    """
    decode = json.JSONDecoder(strict=False, parse_int=float).raw_decode
    text, line, opened = "", 1, 0
    for piece in chain(filter(None, pieces), [""]):
        text, at = text + piece, 0
        while True:
            gap = _BETWEEN.match(text, at)
            assert gap
            opened += gap[0].count("[") - gap[0].count("]")
            line, at = line + gap[0].count("\n"), gap.end()
            if at == len(text):
                break
            try:
                value, end = decode(text, at)
            except RecursionError:
                raise HanvecError(f"{path}, line {line}: this record is nested too deeply") from None
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or bool(_UNFINISHED.match(text, error.pos))
                if is_cut and exceeds(text[at:], 3 * LIMIT):
                    raise too_long(f"{path}, line {line}", "record", 3 * LIMIT) from None
                if is_cut and piece:
                    break
                if error.pos < len(text.rstrip()):  # otherwise, where the record starts says more
                    line += text.count("\n", at, error.pos)
                raise HanvecError(f"{path}, line {line}: not valid JSON ({_cause(error, is_cut)})") from None
            yield line, value
            line, at = line + text.count("\n", at, end), end
        text = text[at:]
    if opened:
        raise HanvecError(f"{path} is incomplete or damaged: its brackets do not match")


def _cause(error: json.JSONDecodeError, is_cut: bool) -> str:
    around = (
        error.doc[max(error.pos - 200, 0) : error.pos].rstrip()[-1:] + error.doc[error.pos : error.pos + 1]
    )
    if around in (",}", ",]"):
        return f"remove the comma before {around[1]}"
    if around.endswith("'"):
        return "JSON needs double quotes, not single ones"
    return error.msg.lower().removesuffix(" at") + ("; the file may be incomplete" if is_cut else "")

"""The base of every group of settings, and messages for the values that fail it."""

import difflib
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, TypeAdapter, ValidationError

from hanvec.errors import HanvecError

# Names of models and sources become folder names and DVC stage names.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")]

T = TypeVar("T")


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"unknown encoding {name!r}; try utf-8, utf-16, gbk or big5") from None
    return name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def parse(kind: type[T], value: object, path: str = "") -> T:
    """Return `value` as a `kind`. The error gives each fault's dotted path, starting from `path`."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        faults = dict.fromkeys(_explain(kind, dict(fault), path) for fault in error.errors())
        raise HanvecError("; ".join(faults)) from None


def nearest(word: object, choices: list[str]) -> str:
    """Return a hint for someone who typed `word` and meant one of `choices`."""
    close = difflib.get_close_matches(str(word).lower(), choices, n=1, cutoff=0.5)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(choices)}"


def _explain(kind: Any, fault: dict[str, Any], path: str) -> str:
    steps = [str(step) for step in fault["loc"] if step != "[key]"]
    where = ".".join([path, *steps] if path else steps)
    match fault["type"]:
        case "extra_forbidden":
            reason = f"unknown key, {nearest(steps[-1], _keys(kind, steps[:-1]))}"
        case "missing":
            reason = "this key is required"
        case "string_pattern_mismatch":
            reason = "a name may hold only the letters A to Z, digits, '_' and '-'"
        case "value_error":
            reason = str(fault["ctx"]["error"])
        case "model_type" | "dict_type":
            reason = f"expected keys with values, not {fault['input']!r}"
        case _:
            reason = f"{fault['msg'][0].lower()}{fault['msg'][1:]}, not {fault['input']!r}"
    return f"{where}: {reason}" if where else reason


def _keys(kind: Any, steps: list[str]) -> list[str]:
    """Return the keys that are valid at `steps` below `kind`."""
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = kind.model_fields
        if not steps:
            return list(fields)
        return _keys(fields[steps[0]].annotation, steps[1:]) if steps[0] in fields else []
    if get_origin(kind) in (dict, list):
        return _keys(get_args(kind)[-1], steps[1:])
    return [key for member in get_args(kind) for key in _keys(member, steps)]

"""The arithmetic of `{{#expr:}}`, with MediaWiki's operators and their order."""

import math
import operator
import re
from collections.abc import Callable

# Also bounds how deep the parser recurses.
_LONGEST = 200
_TOKEN = re.compile(r"\d+\.?\d*(?:e[+-]?\d+)?|\.\d+|[a-z]+|[<>!]=|<>|\S")


def _round(value: float, places: float) -> float:
    """Round halves away from zero, as PHP does."""
    scale = 10.0 ** int(places)
    return math.copysign(math.floor(abs(value) * scale + 0.5) / scale, value)


# Each operator's precedence and function. All group from the left.
_BINARY: dict[str, tuple[int, Callable[[float, float], float]]] = {
    "^": (7, math.pow),
    "*": (6, operator.mul),
    "/": (6, operator.truediv),
    "div": (6, operator.truediv),
    "mod": (6, lambda left, right: math.fmod(int(left), int(right))),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "round": (4, _round),
    "=": (3, operator.eq),
    "!=": (3, operator.ne),
    "<>": (3, operator.ne),
    "<": (3, operator.lt),
    ">": (3, operator.gt),
    "<=": (3, operator.le),
    ">=": (3, operator.ge),
    "and": (2, lambda left, right: bool(left and right)),
    "or": (1, lambda left, right: bool(left or right)),
}
_UNARY: dict[str, Callable[[float], float]] = {
    "-": operator.neg,
    "+": operator.pos,
    "not": operator.not_,
    "abs": abs,
    "ln": math.log,
    **{name: getattr(math, name) for name in ("floor", "ceil", "trunc", "sqrt", "exp", "sin", "cos", "tan")},
}
_CONSTANTS = {"pi": math.pi, "e": math.e}


def evaluate(expression: str) -> str | None:
    """Return the value as MediaWiki prints it; None if the expression is faulty or too long."""
    if len(expression) > _LONGEST:
        return None
    # Reversed, so that the next token is the one to pop.
    tokens = _TOKEN.findall(expression.lower().replace("−", "-"))[::-1]
    try:
        value = _expression(tokens, 1)
    except (ArithmeticError, ValueError, IndexError):
        return None
    if tokens or not math.isfinite(value):
        return None
    return f"{value + 0.0:.14g}"


def _expression(tokens: list[str], lowest: int) -> float:
    """Read operands for as long as the operators between them have at least this precedence."""
    value = _operand(tokens)
    while tokens and tokens[-1] in _BINARY and _BINARY[tokens[-1]][0] >= lowest:
        precedence, function = _BINARY[tokens.pop()]
        value = float(function(value, _expression(tokens, precedence + 1)))
    return value


def _operand(tokens: list[str]) -> float:
    token = tokens.pop()
    if token in _UNARY:
        return float(_UNARY[token](_operand(tokens)))
    if token != "(":
        return _CONSTANTS.get(token) or float(token)
    value = _expression(tokens, 1)
    if tokens.pop() != ")":
        raise ValueError("an unclosed bracket")
    return value

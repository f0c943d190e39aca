"""A loss curve, laid out for SVG."""

import math
from typing import Any

import numpy as np

LEFT, RIGHT, TOP, BOTTOM = 58, 250, 10, 130


def curve(losses: list[float]) -> dict[str, Any]:
    """Return the curve's points, and the place and label of each tick."""
    low, high = min(losses), max(losses)
    step = _round_step(high - low or abs(high) or 1)
    levels = step * np.arange(math.floor(low / step), math.floor(high / step) + 2)
    across = np.linspace(LEFT, RIGHT, len(losses) + 1).round(1).tolist()
    up = np.interp([*losses, *levels], levels[[0, -1]], [BOTTOM, TOP]).round(1).tolist()
    return {
        "points": list(zip(across[1:], up, strict=False)),
        "x_ticks": [(x, epoch) for epoch, x in enumerate(across)][:: max(round(_round_step(len(losses))), 1)],
        "y_ticks": [(y, f"{level:g}") for y, level in zip(up[len(losses) :], levels, strict=True)],
    }


def _round_step(span: float) -> float:
    """Return 1, 2 or 5 times a power of ten, so that `span` is at most five steps."""
    power = 10.0 ** math.floor(math.log10(span / 5))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if 5 * factor * power >= span)

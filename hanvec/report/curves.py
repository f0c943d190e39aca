"""A loss curve, laid out for SVG."""

import math
from dataclasses import dataclass
from functools import cached_property

LEFT, RIGHT, TOP, BOTTOM = 58, 250, 10, 130


@dataclass(frozen=True)
class Curve:
    losses: list[float]

    @property
    def points(self) -> list[tuple[float, float]]:
        return [(self._x(epoch), self._y(loss)) for epoch, loss in enumerate(self.losses, 1)]

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        """The place and the label of each tick."""
        step = max(round(_round_step(len(self.losses))), 1)
        return [(self._x(epoch), str(epoch)) for epoch in range(0, len(self.losses) + 1, step)]

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        return [(self._y(loss), f"{loss:g}") for loss in self._levels]

    @cached_property
    def _levels(self) -> list[float]:
        """Round values, from one below the least loss to one above the greatest."""
        low, high = min(self.losses), max(self.losses)
        step = _round_step(high - low or abs(high) or 1)
        return [step * count for count in range(math.floor(low / step), math.floor(high / step) + 2)]

    def _x(self, epoch: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * epoch / len(self.losses), 1)

    def _y(self, loss: float) -> float:
        low, high = self._levels[0], self._levels[-1]
        return round(BOTTOM - (BOTTOM - TOP) * (loss - low) / (high - low), 1)


def _round_step(span: float) -> float:
    """Return 1, 2 or 5 times a power of ten, so that `span` is at most five steps."""
    power = 10.0 ** math.floor(math.log10(span / 5))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if 5 * factor * power >= span)

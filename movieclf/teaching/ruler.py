"""A number line that shows scores against the range in which a format's exp works."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from movieclf.core.arrays import Array
from movieclf.core.formats import Format
from movieclf.diagnosis.row import Row

MARGIN = 1.45  # the even part of the ruler reaches this many times as far as a wall
TAIL = 0.25  # a tail's length, as a share of the even part's
FARTHEST = 1e300


@dataclass(frozen=True)
class Ruler:
    """Even between and a little beyond the walls. Scores farther out get a logarithmic tail."""

    format: Format
    knots: tuple[float, ...]  # the values at the ends of the low tail, even part and high tail

    @classmethod
    def of(cls, row: Row) -> Self:
        """Wide enough for x / T and x − max, and for the largest score once shifted by b."""
        form, steps = row.setup.format, row.attempts["stable"].steps
        meant = ~row.setup.is_mask(row.scores[row.shown])  # masks stay at the edge
        top = row.attempts["naive"].steps.shifted.max()
        values = np.r_[steps.scaled[row.shown][meant], steps.shifted[row.shown][meant], top, 0]
        values = values[np.abs(values) < FARTHEST]
        low, high = MARGIN * form.exp_floor, MARGIN * form.exp_limit
        lowest = low if values.min() >= low else 2 * float(values.min())
        highest = high if values.max() <= high else 2 * float(values.max())
        return cls(form, (lowest, low, high, highest))

    def position(self, values: ArrayLike) -> Array:
        """From 0 to 1. Anything beyond the ends, infinities included, stays at the end."""
        (lowest, low, high, highest), (start, end) = self.knots, self._even_part
        x = np.clip(values, lowest, highest)
        place: Array = np.interp(x, (low, high), (start, end))
        if lowest < low:
            place -= start * np.log(np.minimum(x, low) / low) / math.log(lowest / low)
        if highest > high:
            place += (1 - end) * np.log(np.maximum(x, high) / high) / math.log(highest / high)
        return place

    def evenly(self, count: int) -> Array:
        """About `count` values from end to end, evenly spaced on the screen."""
        (lowest, low, high, highest), (start, end) = self.knots, self._even_part
        parts = [
            np.geomspace(lowest, low, round(count * start), endpoint=False),
            np.linspace(low, high, max(2, round(count * (end - start)))),
            np.geomspace(highest, high, round(count * (1 - end)), endpoint=False)[::-1],
        ]
        return np.concatenate(parts)

    @property
    def _even_part(self) -> tuple[float, float]:
        lowest, low, high, highest = self.knots
        before, after = (TAIL if needed else 0 for needed in (lowest < low, highest > high))
        return before / (before + 1 + after), (before + 1) / (before + 1 + after)

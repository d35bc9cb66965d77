"""A model's probabilities over a plane of two columns."""

from dataclasses import dataclass

import numpy as np

from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.learning.features import features
from movieclf.learning.model import Model

BORDER = 0.06  # of the range, beyond the outermost films


@dataclass(frozen=True)
class Span:
    """One side of the map."""

    column: int
    low: float
    high: float
    floor: float  # 0 for a column with no negative value: the border is then no place for a film
    whole: bool

    @classmethod
    def over(cls, column: int, values: Array) -> "Span":
        low, high = float(values.min()), float(values.max())
        floor = 0 if low >= 0 else -np.inf
        low = 0 if 0 < low < high / 2 else low
        border = BORDER * (high - low) or BORDER * abs(high) or 1
        return cls(column, low - border, high + border, floor, bool((values % 1 == 0).all()))

    def middles(self, cells: int) -> Array:
        places: Array = self.low + (np.arange(cells) + 0.5) / cells * (self.high - self.low)
        return np.maximum(places, self.floor)

    def value_at(self, share: float) -> float:
        """The count at this share of the way along, with no more digits than a click can mean."""
        value = max(self.low + share * (self.high - self.low), self.floor)
        decimals = 2 - int(np.floor(np.log10(self.high - self.low)))
        return round(value, min(decimals, 0) if self.whole else decimals) + 0.0


def probability_map(
    model: Model, across: Span, up: Span, film: Array, cells: tuple[int, int]
) -> Array:
    """Rows from the bottom up, columns, genres. The other counts are held at the film's."""

    def gain(span: Span, size: int) -> Array:  # each column adds its own term to the scores
        values = np.append(span.middles(size), film[span.column])[:, None]
        terms = features(values, model.logged[[span.column]]) * model.weights[span.column]
        return np.asarray(terms[:-1] - terms[-1])

    scores = model.scores(film) + gain(across, cells[0])[None]
    if up.column != across.column:
        scores = scores + gain(up, cells[1])[:, None]
    return softmax(scores)

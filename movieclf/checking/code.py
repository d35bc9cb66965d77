"""Softmax as a student might write it: the right code, with a switch for each way to slip."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.formats import FLOAT64, Format
from movieclf.core.textbook import rounded

# Along which a maximum or a sum is taken. "dropped" is the right axis without keepdims.
Along = Literal["row", "column", "batch", "dropped"]
INF = float("inf")


@dataclass(frozen=True)
class Code:
    """The defaults are right, for an example in each row."""

    format: Format = FLOAT64
    temperature: float = 1.0
    clip: tuple[float, float] = (-INF, INF)
    over_max: Along | None = None  # divide the scores by their maximum
    shift: Literal["max", "min"] | None = "max"
    shift_along: Along | None = None  # None follows the sum
    floor: float = -INF  # a clip after the shift
    term: Literal["exp", "score", "sigmoid"] = "exp"
    total: Literal["terms", "scores", "shifted"] | None = "terms"
    along: Along = "row"
    then: Literal["again", "log", "log-softmax"] | None = None
    truncated: Literal["always", "for integers"] | None = None

    def run(self, x: Array) -> Array:
        """Each step is rounded to the format. Raises ValueError where numpy would."""
        with np.errstate(all="ignore"):  # mistakes overflow and divide by 0
            z = np.clip(self._stored(self._stored(x) / self.temperature), *self.clip)
            if self.over_max:
                z = self._stored(z / _reduced(np.max, z, self.over_max))
            p = self._softmax(z)
            if self.then == "again":
                p = self._softmax(p)
            elif self.then == "log":
                p = self._stored(np.log(p))
        whole = self.truncated == "always" or (self.truncated and x.dtype.kind == "i")
        return np.trunc(p) if whole else p

    def _softmax(self, z: Array) -> Array:
        shifted = z
        if self.shift:
            end = np.max if self.shift == "max" else np.min
            shifted = self._stored(z - _reduced(end, z, self.shift_along or self.along))
        shifted = np.maximum(shifted, self.floor)
        if self.term == "sigmoid":
            terms = self._stored(1 / (1 + np.exp(-shifted)))
        else:
            terms = self._stored(np.exp(shifted)) if self.term == "exp" else shifted
        if not self.total:
            return terms
        added = {"terms": terms, "scores": z, "shifted": shifted}[self.total]
        total = self._stored(_reduced(np.sum, added, self.along))
        return self._stored(
            shifted - np.log(total) if self.then == "log-softmax" else terms / total
        )

    def _stored(self, values: Array) -> Array:
        return rounded(np.asarray(values), self.format.dtype)


def _reduced(reduce: Any, values: Array, along: Along) -> Array:
    axis = {"row": -1, "dropped": -1, "column": 0, "batch": None}[along]
    return np.asarray(reduce(values, axis=axis, keepdims=along != "dropped"))

"""Is a row's result wrong?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from movieclf.core import log_softmax, softmax
from movieclf.core.arrays import Array
from movieclf.core.formats import DEFAULT_FORMAT, Format
from movieclf.core.lazy import lazy
from movieclf.core.textbook import Shift, Trace, rounded, trace

Method = Literal["naive", "stable"]
METHODS: tuple[Method, ...] = ("naive", "stable")

TOLERANCE = 0.02  # a row is wrong when its absolute errors add up to more than this
CHUNK = 1 << 17  # values traced at once, which bounds the memory that a large batch takes
USUAL_MASK = -1e9


@dataclass(frozen=True)
class Setup:
    """How the arithmetic is done. T and b are numbers, or columns with one for each row."""

    format: Format = DEFAULT_FORMAT
    temperature: Any = 1.0
    stepwise: bool = False  # round the sum at every addition, not once
    b: Any = 0.0  # the shift that the naive formula is given

    def shift(self, method: Method) -> Shift:
        if method == "stable":
            return "max"
        return self.b if np.any(self.b) else None

    def reference(self, rows: Array) -> Array:
        if np.ndim(self.temperature):  # log p is the scores less a constant
            with np.errstate(over="ignore"):  # to -inf, for a probability of 0
                return softmax(log_softmax(rows) / self.temperature)
        return softmax(rows, temperature=self.temperature)

    def is_mask(self, scores: Array) -> Array:
        """Scores so low that they stand for -inf: the usual -1e9, or the format's minimum."""
        return scores <= max(USUAL_MASK, -self.format.largest)

    def is_fully_masked(self, rows: Array) -> Array:
        """Whether one mask covers the whole row. Low scores that differ still have an answer."""
        top = rows.max(-1, keepdims=True)
        masked: Array = (self.is_mask(top) & ((rows == top) | np.isneginf(rows))).all(-1)
        return masked


@dataclass(frozen=True, eq=False)
class Run:
    """One formula, run on a row or on a batch of rows."""

    scores: Array
    reference: Array
    setup: Setup
    method: Method

    @lazy
    def steps(self) -> Trace:
        how = self.setup
        shift = how.shift(self.method)
        return trace(self.scores, how.format.dtype, shift, how.temperature, how.stepwise)

    @lazy
    def wrong(self) -> Array:
        return self.misses(self.steps.probabilities)

    def misses(self, probabilities: Array) -> Array:
        return is_wrong(probabilities, self.reference)

    def share(self, cells: Array) -> Array:
        """The true probability of these cells together."""
        total: Array = np.where(cells, self.reference, 0).sum(-1)
        return total

    @property
    def zeros(self) -> Array:
        """The cells of right rows whose probability is 0 by rounding, and not by a mask."""
        meant = self.setup.is_mask(self.scores) | (self.setup.temperature == 0)
        lost: Array = (self.steps.probabilities == 0) & ~meant & ~self.wrong[..., None]
        return lost


def chunks(rows: Array) -> Iterator[Array]:
    step = max(1, CHUNK // rows.shape[1])
    for start in range(0, len(rows), step):
        yield rounded(rows[start : start + step], np.float64)


def error(probabilities: Array, reference: Array) -> Array:
    total: Array = np.abs(probabilities - reference).sum(-1)
    return total


def is_wrong(probabilities: Array, reference: Array) -> Array:
    return ~(error(probabilities, reference) <= TOLERANCE)  # so that NaN is wrong

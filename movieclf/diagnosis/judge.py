"""Is a row's result wrong, and which step spoiled it?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.core.textbook import Shift, Trace, rounded, trace
from movieclf.formats import DEFAULT_FORMAT, Format

Method = Literal["naive", "stable"]
SHIFTS: dict[Method, Shift] = {"naive": None, "stable": "max"}

TOLERANCE = 0.02  # a row is wrong when its absolute errors add up to more than this
CHUNK = 1 << 17  # values traced at once, which bounds the memory that a large batch takes

RIGHT = ""


@dataclass(frozen=True)
class Setup:
    """How the arithmetic is done."""

    format: Format = DEFAULT_FORMAT
    temperature: float = 1.0
    stepwise: bool = False  # round the sum at every addition, not once

    def trace(self, rows: Array, shift: Shift) -> Trace:
        return trace(rows, self.format.dtype, shift, self.temperature, self.stepwise)

    def reference(self, rows: Array) -> Array:
        return softmax(rows, temperature=self.temperature)


def chunks(rows: Array) -> Iterator[Array]:
    step = max(1, CHUNK // rows.shape[1])
    for start in range(0, len(rows), step):
        yield rounded(rows[start : start + step], np.float64)


def error(probabilities: Array, reference: Array) -> Array:
    total: Array = np.abs(probabilities - reference).sum(-1)
    return total


def is_wrong(probabilities: Array, reference: Array) -> Array:
    return ~(error(probabilities, reference) <= TOLERANCE)  # so that NaN is wrong


def causes_of(rows: Array, steps: Trace, reference: Array, setup: Setup) -> Array:
    """The name of each row's cause, or RIGHT."""
    causes = np.full(len(rows), RIGHT, dtype=object)
    unexplained = is_wrong(steps.probabilities, reference)
    suspects = _suspects(rows, steps, reference, setup)
    with np.errstate(all="ignore"):  # the suspects divide by sums that may be 0 or inf
        while unexplained.any():
            name, spoiled = next(suspects)
            causes[unexplained & spoiled] = name
            unexplained &= ~spoiled
    return causes


def _suspects(x: Array, steps: Trace, truth: Array, setup: Setup) -> Iterator[tuple[str, Any]]:
    """Each cause in the order of the steps, with the rows that it spoils.

    A step spoils a row if the answer would be wrong even with every later step done exactly.
    """

    def share(cells: Array) -> Array:
        total: Array = np.where(cells, truth, 0).sum(-1)
        return total

    def overflowed(values: Array) -> Array:  # -inf is harmless where the probability is about 0
        return np.isposinf(values).any(-1) | (share(~np.isfinite(values)) > TOLERANCE / 2)

    yield "nan-input", np.isnan(x).any(-1)
    yield "inf-input", np.isposinf(x).any(-1)
    yield "all-masked", np.isneginf(x).all(-1)
    yield "cast-overflow", overflowed(steps.stored)
    yield "cast-rounding", is_wrong(setup.reference(steps.stored), truth)
    yield "temperature-overflow", overflowed(steps.scaled) | np.isnan(steps.scaled).any(-1)
    yield "rounding", is_wrong(softmax(steps.scaled), truth)
    yield "exp-overflow", np.isinf(steps.weights).any(-1)

    exact_total = steps.weights.sum(-1, keepdims=True)
    lost = is_wrong(steps.weights / exact_total, truth)
    yield "exp-underflow", lost & (share(steps.weights < setup.format.smallest_normal) > TOLERANCE)
    yield "rounding", lost & np.isfinite(exact_total[:, 0])
    yield "sum-overflow", np.isinf(steps.total[:, 0])
    if setup.stepwise:
        once = rounded(exact_total, setup.format.dtype)
        mended = ~is_wrong(steps.weights / once, truth)
        yield "sum-stall", is_wrong(steps.weights / steps.total, truth) & mended
    yield "rounding", np.full(len(x), True)

"""The library's entry points that take scores as an array or as pasted text."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from movieclf.core.arrays import as_numbers, as_temperature
from movieclf.diagnosis.judge import Setup
from movieclf.diagnosis.report import Report
from movieclf.errors import InputError, quoted
from movieclf.formats import DEFAULT_FORMAT, as_format, find_format
from movieclf.reading.vectors import Scores, parse_scores
from movieclf.teaching.answers import Check, check

Summing = Literal["once", "stepwise"]


def explain(
    x: ArrayLike | Scores,
    dtype: object = None,
    temperature: float = 1.0,
    *,
    sum: Summing = "once",
    row: int | None = None,
    true_class: int | None = None,
) -> Report:
    """Find where naive and stable softmax go wrong on `x`, and try the fixes. Print the result.

    Without `dtype` the format is that of the array, or the one named in the text, or float32.
    `sum="stepwise"` rounds the sum at every addition. `row` picks the row of a batch whose steps
    are shown, and `true_class` adds that row's cross-entropy.
    """
    if sum not in ("once", "stepwise"):
        raise InputError(f"The sum is rounded once or stepwise, not {quoted(sum)}.")
    scores = _scores(x, "scores")
    form = (scores.format or DEFAULT_FORMAT) if dtype is None else as_format(dtype)
    setup = Setup(form, as_temperature(temperature), stepwise=sum == "stepwise")
    if setup.temperature == np.inf:
        raise InputError("The temperature must be finite.")
    return Report(scores.values, setup, row, true_class, scores.note)


def check_answer(x: ArrayLike | Scores, answer: ArrayLike, temperature: float = 1.0) -> Check:
    """Say whether `answer` is the softmax of `x` and, if not, which mistakes would give it."""
    scores, given = _scores(x, "scores"), _scores(answer, "probabilities")
    return check(scores.values, given.values, as_temperature(temperature))


def _scores(x: ArrayLike | Scores, what: str) -> Scores:
    if isinstance(x, Scores):
        return x
    if isinstance(x, str):
        return parse_scores(x)
    values = np.array(as_numbers(x, what), ndmin=1)  # a copy, as reports are worked out lazily
    if not values.size:
        raise InputError(f"There are no {what}.")
    return Scores(values, find_format(values.dtype) if hasattr(x, "dtype") else None)

"""softmax, log_softmax and logsumexp for use in a program.

The formula is still exp(x − c) / Σ exp(x − c). What differs from the textbook is c: x − max(x)
rounds, and exp turns that into an error of up to 512 ulp. Here c is chosen so that the
subtraction is exact wherever it matters, and is 0 when it can be. It depends on the row
alone, so a row gives the same bits in any batch.

The private functions take one softmax in each *column*; `blocks` says why.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from movieclf.core.arrays import Array, Axis, along, as_numbers, as_temperature, float_type
from movieclf.core.blocks import by_columns


def softmax(x: ArrayLike, axis: Axis = -1, temperature: float = 1.0) -> Array:
    """exp(x / T) / sum(exp(x / T)) along `axis`, without overflow.

    Floats keep their dtype, and integers give float64. Where a limit exists it is returned: one
    +inf gives a one-hot row, and temperature 0 splits evenly among the maxima. A row with NaN,
    several +inf or only -inf gives NaN, for that row alone.
    """
    return _normalise(_softmax, as_numbers(x), axis, as_temperature(temperature))


def log_softmax(x: ArrayLike, axis: Axis = -1, temperature: float = 1.0) -> Array:
    """log(softmax(x)), accurate even where the probability would round to 0 or to 1."""
    return _normalise(_log_softmax, as_numbers(x), axis, as_temperature(temperature))


def logsumexp(x: ArrayLike, axis: Axis = -1) -> Array:
    """log(sum(exp(x))) along `axis`, without overflow. The sum of nothing gives -inf."""

    def reduce(rows: Array) -> Array:
        out = np.empty(len(rows), float_type(rows))
        return by_columns(_logsumexp, rows, out) if rows.size else np.full_like(out, -np.inf)

    return along(axis, as_numbers(x), reduce)


def _softmax(x: Array, out: Array) -> None:
    with np.errstate(all="ignore"):  # NaN is the answer for rows that have no limit
        x, top = _without_infinity(x)
        np.divide(_shifted_exp(x, top, out), _sum(out), out=out)


def _log_softmax(x: Array, out: Array) -> None:
    with np.errstate(all="ignore"):  # as in _softmax
        x, top = _without_infinity(x)
        excess = _log_sum_above_top(x, top, scratch=out)
        np.subtract(np.subtract(x, top, out=out), excess, out=out)


def _logsumexp(x: Array, out: Array) -> None:
    with np.errstate(all="ignore"):  # an infinite maximum is the answer by itself
        top = x.max(0)
        excess = _log_sum_above_top(x, top, scratch=np.empty_like(x))
        out[:] = np.where(np.isinf(top), top, top + excess)


def _log_sum_above_top(x: Array, top: Array, scratch: Array) -> Array:
    """log Σ exp(x − top), as log1p of all terms but the top's own 1, which would drown them.

    Blanchard, Higham and Higham, "Accurately computing the log-sum-exp and softmax functions",
    2021.
    """
    weights = _shifted_exp(x, top, scratch)
    largest = weights.max(0)
    below = x != top
    rest = _sum(np.multiply(weights, below, out=weights)) / largest
    if below.size - np.count_nonzero(below) != np.count_nonzero(top == top):
        rest += len(x) - 1 - below.sum(0)  # a tie for the top adds 1
    excess: Array = np.log1p(rest, out=rest)
    return excess


def _shifted_exp(x: Array, top: Array, out: Array) -> Array:
    """exp(x) times a constant for each column, such that its sum is finite and about 1 or more."""
    limit = _exp_limit(x.dtype)
    roomy = limit - 1 - math.log(len(x))  # below this, the sum cannot overflow
    if top.min() >= 0 and top.max() < roomy:  # every shift below would be 0
        np.exp(x, out=out)
        return out
    # Subtracting a whole number is exact when it moves a score towards 0, so take the smallest
    # that will do. Far out, any score that counts is within a factor 2 of the top: exact again.
    shift = np.floor(top - np.clip(top, 0, limit - 1))
    np.exp(np.subtract(x, np.where(top > 3 * limit, top, shift), out=out), out=out)
    crowded = (top >= roomy) & (top <= 3 * limit)
    if crowded.any():  # a larger shift would round; a power of 2 does not
        out *= np.where(crowded, 0.5 ** len(x).bit_length(), 1).astype(x.dtype)
    return out


def _sum(weights: Array) -> Array:
    """Column sums, added as a tree. np.sum adds runs of 16 in turn, which can lose 14 ulp."""
    while half := len(weights) // 2:
        pairs = weights[:half] + weights[half : 2 * half]
        if len(weights) % 2:
            pairs[-1] += weights[-1]
        weights = np.ascontiguousarray(pairs) if half <= 32 else pairs
    total: Array = weights[0]
    return total


def _without_infinity(x: Array) -> tuple[Array, Array]:
    """The scores and their maxima, with a lone +inf replaced by scores of the same limit."""
    top = x.max(0)
    if (top == np.inf).any():
        infinite = x == np.inf
        lone = (top == np.inf) & (infinite.sum(0) == 1)
        x = np.where(lone, np.where(infinite, 0, -np.inf).astype(x.dtype), x)
        top = np.where(top == np.inf, np.where(lone, 0, np.nan).astype(x.dtype), top)
    return x, top


def _normalise(
    kernel: Callable[[Array, Array], None], x: Array, axis: Axis, temperature: float
) -> Array:
    def tempered(scores: Array, out: Array) -> None:
        scores = _tempered(scores, temperature)
        result = np.empty_like(scores)
        kernel(scores, result)
        with np.errstate(all="ignore"):  # the narrower result may round to 0 or -inf
            out[...] = result

    def normalise(rows: Array) -> Array:
        out = np.empty_like(rows, float_type(rows))
        if not rows.size:
            return out
        return by_columns(kernel if temperature == 1 else tempered, _exact_in_float(rows), out)

    return along(axis, x, normalise)


def _tempered(x: Array, temperature: float) -> Array:
    """(x − max) / T in float64 or wider. Shifted first, it cannot overflow upwards."""
    with np.errstate(all="ignore"):  # the limits at T = 0 and T = inf are put in below
        x, top = _without_infinity(x.astype(np.promote_types(x.dtype, np.float64)))
        if temperature > 1:  # halved, the gap between any two finite scores is finite
            x, top, temperature = x / 2, top / 2, temperature / 2
        gap = x - top
        return np.where((gap == 0) | (gap == -np.inf), gap, gap / temperature)


def _exact_in_float(rows: Array) -> Array:
    """Integers too large for float64 to tell apart, replaced by their exact gaps to the top."""
    if rows.dtype.kind not in "iu" or max(int(rows.max()), -int(rows.min())) <= 2**53:
        return rows
    gaps = rows.max(1, keepdims=True).astype(np.uint64) - rows.astype(np.uint64)
    negated: Array = 0.0 - gaps
    return negated


@cache
def _exp_limit(dtype: np.dtype[Any]) -> int:
    """The largest whole number whose exp the format holds."""
    return int(np.log(np.finfo(dtype).max))

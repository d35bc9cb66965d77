"""Softmax as it is taught, failures included.

    naive:   exp(x) / Σ exp(x)
    stable:  the same, on x − max(x)

Each step is computed in float64 and rounded to the format. numpy's own arithmetic would not do:
how it adds float16 depends on the axis.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from movieclf.core.arrays import Array, Axis, along, as_numbers, float_type

Shift = float | Array | Literal["max"] | None


def naive_softmax(x: ArrayLike, axis: Axis = -1) -> Array:
    """exp(x) / sum(exp(x)) in the format of `x`, overflow and all."""
    return _textbook(as_numbers(x), axis, shift=None)


def stable_softmax(x: ArrayLike, axis: Axis = -1) -> Array:
    """naive_softmax(x - max(x)) in the format of `x`."""
    return _textbook(as_numbers(x), axis, shift="max")


@dataclass(frozen=True)
class Trace:
    """The value after each step, held in float64."""

    stored: Array
    scaled: Array
    shifted: Array
    weights: Array
    total: Array
    probabilities: Array


def trace(
    x: Array,
    dtype: DTypeLike,
    shift: Shift = None,
    temperature: float | Array = 1.0,
    stepwise: bool = False,
) -> Trace:
    """Run the formula along the last axis. `shift` is the b added to every score."""
    with np.errstate(all="ignore"):  # overflow and 0/0 are what we came to see
        stored = rounded(x, dtype)
        scaled = rounded(stored / temperature, dtype)
        b = -scaled.max(-1, keepdims=True, initial=-np.inf) if isinstance(shift, str) else shift
        shifted = scaled if b is None else rounded(scaled + b, dtype)
        weights = rounded(np.exp(shifted), dtype)
        total = _sum(weights, dtype, stepwise)
        return Trace(stored, scaled, shifted, weights, total, rounded(weights / total, dtype))


def rounded(x: Array, dtype: DTypeLike) -> Array:
    """The nearest numbers that the format holds, as float64."""
    with np.errstate(all="ignore"):  # too large becomes inf, and too small 0
        return x.astype(dtype, copy=False).astype(np.float64, copy=False)


def _sum(weights: Array, dtype: DTypeLike, stepwise: bool) -> Array:
    if stepwise:  # a running sum keeps, and so rounds, every partial result
        return np.cumsum(weights.astype(dtype), axis=-1)[..., -1:].astype(np.float64)
    return rounded(weights.sum(-1, keepdims=True), dtype)


def _textbook(x: Array, axis: Axis, shift: Shift) -> Array:
    dtype = float_type(x)
    return along(axis, x, lambda rows: trace(rows, dtype, shift).probabilities.astype(dtype))

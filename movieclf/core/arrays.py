"""Checked arguments, and any array seen as a matrix with one softmax in each row."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, NDArray

from movieclf.text.errors import InputError, quoted

Array = NDArray[Any]
Axis = int | tuple[int, ...] | None


def as_numbers(x: ArrayLike, what: str = "scores") -> Array:
    """`x` as an array of real numbers, in its own dtype where it has one."""
    try:
        array = np.asarray(x)
        if array.dtype.kind == "O":  # fractions, decimals, integers beyond 64 bits
            array = np.array([float(value) for value in array.flat]).reshape(array.shape)
    except (ValueError, TypeError, OverflowError, RuntimeError) as error:
        reason = "the rows differ in length" if "inhomogeneous" in str(error) else error
        raise InputError(f"The {what} are not an array of numbers: {reason}.") from None
    if array.dtype.kind not in "fiub" and not np.can_cast(array.dtype, np.float64):
        kind = "text" if array.dtype.kind in "SUT" else array.dtype.name
        raise InputError(f"The {what} must be real numbers, not {kind}.")
    return array


def float_type(array: Array) -> np.dtype[Any]:
    """Floats keep their dtype; integers give float64."""
    return np.dtype(np.float64) if array.dtype.kind in "iub" else array.dtype


def as_temperature(value: Any) -> float:
    try:
        temperature = float(value)
    except (TypeError, ValueError, OverflowError):
        temperature = math.nan
    if not temperature >= 0:
        raise InputError(f"The temperature must be a number, 0 or more, not {quoted(value)}.")
    return abs(temperature)  # dividing by -0.0 would flip every sign


def along(axis: Axis, x: Array, function: Callable[[Array], Array]) -> Array:
    """Apply a function of a matrix's rows along `axis`. It gives a row, or a number, for each."""
    if type(axis) is int and axis == -1 and x.ndim:  # the usual call moves no axis
        axes, moved = None, x
        kept = x.shape[:-1]
    else:
        axes = _axes(axis, x.ndim)
        last = tuple(range(x.ndim - len(axes), x.ndim))
        moved = np.moveaxis(x, axes, last)
        kept = moved.shape[: x.ndim - len(axes)]
    result = function(moved.reshape(math.prod(kept), math.prod(moved.shape[len(kept) :])))
    if result.ndim == 1:
        return result.reshape(kept)[()]
    result = result.reshape(moved.shape)
    return result if axes is None else np.moveaxis(result, last, axes)


def _axes(axis: Axis, ndim: int) -> tuple[int, ...]:
    if axis is None or (ndim == 0 and axis in (0, -1)):
        return tuple(range(ndim))
    try:
        return tuple(normalize_axis_tuple(axis, ndim))
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"axis={axis!r} does not fit scores of {ndim} dimension(s).") from None

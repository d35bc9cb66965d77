"""Scores as a program hands them over: text, a list, an array or a live tensor."""

from typing import Any

import numpy as np

from movieclf.core.arrays import as_numbers
from movieclf.core.formats import find_format, named_format
from movieclf.scores.pasted import Scores, parse_scores
from movieclf.text.errors import InputError


def as_scores(x: Any, what: str = "scores") -> Scores:
    if isinstance(x, Scores):
        return x
    if isinstance(x, str):
        return parse_scores(x)
    form = named_format(x.dtype) if hasattr(x, "dtype") else None
    if hasattr(x, "detach"):  # PyTorch's. numpy has no bfloat16, so that travels as float32.
        x = _on_the_cpu(x, what)
    values = np.array(as_numbers(x, what), ndmin=1)  # a copy, as reports are worked out lazily
    if np.ma.is_masked(x):
        values = np.where(np.ma.getmaskarray(x), -np.inf, values)
    if not values.size:
        raise InputError(f"There are no {what}.")
    if form is None:
        return Scores(values)
    return Scores(values.astype(form.dtype, copy=False), form)


def _on_the_cpu(tensor: Any, what: str) -> Any:
    try:
        tensor = tensor.detach().cpu()
        return (
            tensor.float() if find_format(tensor.dtype) and tensor.itemsize < 4 else tensor
        ).numpy()
    except (RuntimeError, TypeError, NotImplementedError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"The {what} cannot be read from the tensor: {reason}") from None

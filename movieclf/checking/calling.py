"""Call someone's function on scores, in whichever form it takes them."""

import contextlib
import io
import sys
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.formats import Format
from movieclf.core.textbook import rounded
from movieclf.scores.given import as_scores

Wrap = Callable[[Array, Format], Any]


@dataclass(frozen=True, eq=False)
class Call:
    output: Array | None
    error: str  # why there is no output
    changed_input: bool


def as_array(x: Array, form: Format) -> Any:
    return x.copy() if x.dtype.kind == "i" else x.astype(form.dtype)


def as_list(x: Array, _: Format) -> Any:
    return x.tolist()


def as_tensor(x: Array, form: Format) -> Any:
    torch = sys.modules["torch"]
    return torch.tensor(x.tolist(), dtype=getattr(torch, form.name))


def way_in(function: Callable[..., Any], x: Array, form: Format) -> Wrap | None:
    """The first form in which the function takes scores of this shape."""
    for wrap in as_array, as_list, as_tensor:
        # A function written for PyTorch has imported it by now.
        possible = wrap is not as_tensor or "torch" in sys.modules
        if possible and not call(function, x, form, wrap).error:
            return wrap
    return None


def call(function: Callable[..., Any], x: Array, form: Format, wrap: Wrap) -> Call:
    argument, output, error = wrap(x, form), None, ""
    before = _values(deepcopy(argument))
    quiet = warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO())
    try:
        with quiet[0], quiet[1], np.errstate(all="ignore"):
            result = function(argument)
        if result is None:
            error = "it returns None"
        else:
            output = _values(result)
    except (Exception, SystemExit) as raised:
        error = described(raised)
    try:
        changed = not np.array_equal(_values(argument), before)
    except ValueError:  # it is no longer even an array
        changed = True
    return Call(output, error, changed)


def described(error: BaseException) -> str:
    first_line = str(error).partition("\n")[0][:200]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


def _values(x: Any) -> Array:
    if isinstance(x, list | tuple):  # of numbers, of rows or of tensors
        x = [item.tolist() if hasattr(item, "tolist") else item for item in x]
    return rounded(as_scores(x, "results").values, np.float64)

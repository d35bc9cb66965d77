"""See softmax break, and be fixed."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from movieclf.api import explain
    from movieclf.checking.answers import check_answer
    from movieclf.checking.functions import check_function
    from movieclf.core import log_softmax, logsumexp, naive_softmax, softmax, stable_softmax
    from movieclf.learning.model import Model
    from movieclf.learning.training import train
    from movieclf.tables.table import read_table
    from movieclf.text.errors import InputError
    from movieclf.watching import watch

__all__ = [
    "InputError",
    "Model",
    "check_answer",
    "check_function",
    "explain",
    "log_softmax",
    "logsumexp",
    "naive_softmax",
    "read_table",
    "softmax",
    "stable_softmax",
    "train",
    "watch",
]
# Each is loaded when it is first used, so that softmax does not wait for the table readers.
_HOMES = {
    "InputError": "text.errors",
    "Model": "learning.model",
    "check_answer": "checking.answers",
    "check_function": "checking.functions",
    "explain": "api",
    "read_table": "tables.table",
    "train": "learning.training",
    "watch": "watching",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'movieclf' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"movieclf.{_HOMES.get(name, 'core')}"), name)
    return found


def __dir__() -> list[str]:
    return __all__

"""See softmax break, and be fixed."""

from importlib import import_module
from typing import TYPE_CHECKING

from movieclf.api import explain
from movieclf.checking.answers import check_answer
from movieclf.core import log_softmax, logsumexp, naive_softmax, softmax, stable_softmax
from movieclf.learning.model import Model
from movieclf.learning.training import train
from movieclf.text.errors import InputError

if TYPE_CHECKING:
    from movieclf.tables.table import read_table

__all__ = [
    "InputError",
    "Model",
    "check_answer",
    "explain",
    "log_softmax",
    "logsumexp",
    "naive_softmax",
    "read_table",
    "softmax",
    "stable_softmax",
    "train",
]


def __getattr__(name: str) -> object:
    if name == "read_table":  # it loads pyarrow, which softmax should not have to wait for
        return import_module("movieclf.tables.table").read_table
    raise AttributeError(f"module 'movieclf' has no attribute {name!r}")

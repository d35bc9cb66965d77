"""A trained classifier: probabilities = softmax(log(1 + counts) @ weights + bias)."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from movieclf.core import softmax
from movieclf.core.arrays import Array, as_numbers
from movieclf.learning.features import features
from movieclf.text.errors import InputError, quoted
from movieclf.text.names import find_column
from movieclf.text.notation import listed

Genre = str | int

FORMAT_NAME = "movieclf-model"
FORMAT_VERSION = 1
MAX_COLUMNS = 200
MAX_GENRES = 100
MAX_MAGNITUDE = 1e100  # keeps every square and product finite
CLOSE_CALL = 0.1  # the lead below which the top genre is too close to call


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    genres: list[Genre]
    columns: list[str]  # empty where they had no names
    logged: Array  # for each column, whether it goes through log(1 + count)
    weights: Array  # columns × genres
    bias: Array
    low: Array  # each column's range in training
    high: Array

    @property
    def column_labels(self) -> list[str]:
        """What to call each column, even if it had no name."""
        return self.columns or [f"count {i + 1}" for i in range(len(self.logged))]

    def features(self, counts: ArrayLike) -> Array:
        return features(self._counts(counts), self.logged)

    def scores(self, counts: ArrayLike) -> Array:
        scores: Array = self.features(counts) @ self.weights + self.bias
        return scores

    def predict_proba(self, counts: ArrayLike) -> Array:
        """Each film's probabilities, in the order of `genres`."""
        return softmax(self.scores(counts))

    def predict(self, counts: ArrayLike) -> Any:
        """Each film's likeliest genre."""
        return np.array(self.genres, dtype=object)[self.scores(counts).argmax(-1)]

    def too_close(self, counts: ArrayLike) -> Array:
        """Whether the likeliest genre leads the next by less than 10 points."""
        return too_close(self.predict_proba(counts))

    def far_outside(self, counts: ArrayLike) -> Array:
        """Whether any count lies beyond the training range by more than that range's width."""
        films = self._counts(counts)
        width = np.where(self.high > self.low, self.high - self.low, 1)
        return np.asarray(((films < self.low - width) | (films > self.high + width)).any(-1))

    def to_json(self) -> str:
        fields = {k: v if isinstance(v, list) else v.tolist() for k, v in vars(self).items()}
        saved = {"format": FORMAT_NAME, "version": FORMAT_VERSION, **fields}
        return json.dumps(saved, indent=1, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> "Model":
        try:
            saved = json.loads(text)
        except (ValueError, RecursionError):
            saved = None
        if not isinstance(saved, dict) or saved.get("format") != FORMAT_NAME:
            raise InputError("That is not a saved model. Make one with movieclf train.")
        if (version := saved.get("version")) != FORMAT_VERSION:
            raise InputError(
                f"The model has format version {quoted(version)}, and this release reads "
                f"version {FORMAT_VERSION}. Upgrade movieclf."
            )
        genres, columns = _names(saved, "genres", str | int), _names(saved, "columns", str)
        logged = np.array(_names(saved, "logged", bool), dtype=bool)
        width, count = len(logged), len(genres)
        if len(set(genres)) != count or not 2 <= count <= MAX_GENRES:
            raise _damaged("genres")
        if len(columns) not in (0, width) or not 1 <= width <= MAX_COLUMNS:
            raise _damaged("columns")
        shapes = {"weights": (width, count), "bias": (count,), "low": (width,), "high": (width,)}
        return cls(genres, columns, logged, *(_numbers(saved, k, s) for k, s in shapes.items()))

    def matched(self, names: Sequence[str]) -> list[int]:
        """For each of the model's columns, the index of the one among `names` that it is."""
        found: list[int] = []
        for column in self.columns:
            if (index := find_column(column, names)) is None or index in found:
                has, wants = (listed([*map(quoted, some)]) for some in (names, self.columns))
                raise InputError(
                    f"The model needs a column {quoted(column)}, and the table has {has}. "
                    f"Rename the columns, or choose as counts those that stand for {wants}."
                )
            found.append(index)
        return found

    def _counts(self, counts: Any) -> Array:
        """Named columns go by name, and any others in order."""
        if self.columns and (names := column_names(counts)):
            counts = counts[[names[index] for index in self.matched(names)]]
        return as_counts(counts, len(self.logged))

    def __repr__(self) -> str:
        return f"Model(genres={self.genres}, columns={self.columns or len(self.logged)})"


def column_names(counts: object) -> list[str]:
    """A data frame's column names or, of one of its rows, the index. Numbers are no names."""
    labels = getattr(counts, "columns", None)
    if labels is None and getattr(counts, "ndim", 0) == 1:
        labels = getattr(counts, "index", None)
    names = [] if labels is None else list(labels)
    return names if all(isinstance(name, str) for name in names) else []


def too_close(probabilities: Array) -> Array:
    rivals = probabilities > probabilities.max(-1, keepdims=True) - CLOSE_CALL
    return np.asarray(rivals.sum(-1) > 1)


def as_counts(counts: ArrayLike, width: int | None = None) -> Array:
    """One film, or a row for each, as finite float64."""
    films = as_numbers(counts, "counts").astype(np.float64, copy=False)
    if films.ndim not in (1, 2) or width not in (None, films.shape[-1]):
        each = f"{width} counts" if width else "counts"
        raise InputError(f"Give a row of {each} for each film, not shape {films.shape}.")
    if films.size and not -MAX_MAGNITUDE <= films.min() <= films.max() <= MAX_MAGNITUDE:
        index = np.argwhere(~(np.abs(films) <= MAX_MAGNITUDE))[0]
        raise InputError(
            f"counts{index.tolist()} is {films[tuple(index)]}. "
            "A count must be a number between -1e100 and 1e100."
        )
    return films


def _names(saved: dict[str, Any], key: str, kind: Any) -> list[Any]:
    names = saved.get(key)
    if not isinstance(names, list) or not all(isinstance(name, kind) for name in names):
        raise _damaged(key)
    return names


def _numbers(saved: dict[str, Any], key: str, shape: tuple[int, ...]) -> Array:
    try:
        numbers = as_counts(saved.get(key, ""))
    except InputError:
        raise _damaged(key) from None
    if numbers.shape != shape:
        raise _damaged(key)
    return numbers


def _damaged(key: str) -> InputError:
    return InputError(f'The model is damaged: "{key}" is missing or does not fit the rest.')

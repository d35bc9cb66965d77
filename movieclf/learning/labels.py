"""The films that have a genre, checked and numbered."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from movieclf.core.arrays import Array
from movieclf.learning.model import MAX_COLUMNS, MAX_GENRES, Genre, as_counts
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import counted


@dataclass(frozen=True, eq=False)
class Labelled:
    """The films that have a genre."""

    counts: Array
    truth: Array  # indices into genres
    genres: list[Genre]

    def subset(self, rows: Array) -> "Labelled":
        return Labelled(self.counts[rows], self.truth[rows], self.genres)

    def spread(self, most: int) -> Array:
        """The rows of about `most` films at most, spread evenly over each genre, genre by genre."""
        stride = -(-len(self.truth) // most)
        groups = (np.flatnonzero(self.truth == genre) for genre in range(len(self.genres)))
        return np.concatenate([rows[:: min(stride, max(1, len(rows) // 2))] for rows in groups])


def labelled(counts: ArrayLike, genres: Iterable[Any]) -> Labelled:
    films = as_counts(counts)
    try:
        labels = genres.tolist() if hasattr(genres, "tolist") else list(genres)
        names = {label: _genre(label) for label in set(labels)}
    except TypeError:
        raise InputError("Give the genres as a list, with one name for each film.") from None
    if films.ndim != 2 or len(films) != len(labels):
        raise InputError(
            f"There are {counted(len(labels), 'genre')} for counts of shape {films.shape}. "
            "Give one row of counts and one genre for each film."
        )
    if not 1 <= films.shape[1] <= MAX_COLUMNS:
        raise InputError(f"A model takes 1 to {MAX_COLUMNS} count columns, not {films.shape[1]}.")
    distinct = {name for name in names.values() if name is not None}
    found = sorted(distinct, key=lambda name: (isinstance(name, str), name))
    if not 2 <= len(found) <= MAX_GENRES:
        has = f"only {quoted(found[0])}" if len(found) == 1 else f"{len(found):,}"
        raise InputError(f"Training needs films of 2 to {MAX_GENRES} genres, and these have {has}.")
    codes = {label: -1 if name is None else found.index(name) for label, name in names.items()}
    truth = np.fromiter(map(codes.__getitem__, labels), np.intp, len(labels))
    everything = Labelled(films, truth, found)
    return everything.subset(truth >= 0) if None in names.values() else everything


def _genre(label: Any) -> Genre | None:
    if isinstance(label, str):
        return str(label)
    # pandas marks a missing genre with NaN or with pd.NA, which is neither true nor false.
    if label is None or str(label == label) != "True":
        return None
    whole = isinstance(label, int | float | np.number) and float(label).is_integer()
    return int(label) if whole else str(label)

"""Fit a softmax regression to the films that have a genre."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from movieclf.core.arrays import Array
from movieclf.learning.evidence import best_c
from movieclf.learning.features import Design
from movieclf.learning.labels import Labelled, labelled
from movieclf.learning.model import Model, column_names
from movieclf.learning.objective import Objective
from movieclf.learning.search import minimum, one_blas_thread
from movieclf.text.errors import InputError

MOST_FOR_EVIDENCE = 2000  # films; beyond that the penalty hardly matters
FEWEST_FOR_THREADS = 5000  # counts


def train(counts: ArrayLike, genres: Iterable[Any], columns: Sequence[str] = ()) -> Model:
    """Learn genres from counts, a row for each film. Rows whose genre is None are skipped.

    A data frame's own column names are learned, unless `columns` gives others.
    """
    return fit(labelled(counts, genres), list(columns) or column_names(counts))


def fit(
    films: Labelled,
    columns: Sequence[str] = (),
    watch: Callable[[Model, float], None] | None = None,
) -> Model:
    """`watch` is told the model and its loss at the start and after each step."""
    if len(columns) not in (0, width := films.counts.shape[1]):
        raise InputError(f"There are {len(columns)} column names for {width} columns.")
    design, genres = Design.of(films.counts), len(films.genres)

    def model(weights: Array) -> Model:
        found, limits = design.unscaled(weights), (design.low, design.high)
        return Model(films.genres, list(columns), design.logged, *found, *limits)

    def report(weights: Array, loss: float) -> None:
        if watch:
            watch(model(weights), loss)

    with one_blas_thread() if films.counts.size > FEWEST_FOR_THREADS else nullcontext():
        some = films.spread(MOST_FOR_EVIDENCE)
        strength = best_c(design.inputs[:, some], films.truth[some], genres)
        start = np.zeros((genres, width + 1))
        report(start, float(np.log(genres)))
        objective = Objective(design.inputs, films.truth, genres, strength)
        return model(minimum(objective, start, report if watch else None))

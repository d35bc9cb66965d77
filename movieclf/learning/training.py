"""Fit a softmax regression.

With n films, features f and true genres y, training minimises

    mean of −log softmax(f @ W + b)[y]  +  |W|² / (2 · C · n)

which is scikit-learn's objective (with two genres, both double the penalty). It is convex, and
the search starts from 0, so the same table always gives the same model. In the search, arrays
hold one film in each column.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from movieclf.core import log_softmax
from movieclf.core.arrays import Array
from movieclf.core.blocks import in_blocks
from movieclf.errors import InputError, quoted
from movieclf.learning.model import MAX_COLUMNS, MAX_GENRES, Genre, Model, as_counts, features
from movieclf.notation import counted

C = 3.0  # a mild penalty; docs/training.md has the comparison behind it and the two spreads
LEAST_SPREAD = 0.35  # a logged measurement that varies less is stretched to this
PLAIN_SPREAD = (
    0.6  # a column that is not logged, as none with negative values is, is scaled to this
)
FEWEST_TO_CHOOSE, MOST_TO_CHOOSE = 200, 2000  # films on which logged and plain columns compete
MOST_STEPS = 1000


@dataclass(frozen=True)
class Step:
    model: Model
    loss: float  # with the penalty


def train(counts: ArrayLike, genres: Iterable[Any], columns: Sequence[str] = ()) -> Model:
    """Learn genres from counts, a row for each film. Rows whose genre is None are skipped."""
    return fit(labelled(counts, genres), columns)


@dataclass(frozen=True, eq=False)
class Labelled:
    """The films that have a genre."""

    counts: Array
    truth: Array  # indices into genres
    genres: list[Genre]

    def subset(self, rows: Array) -> "Labelled":
        return Labelled(self.counts[rows], self.truth[rows], self.genres)

    def thinned(self, most: int) -> "Labelled":
        """About `most` films at most, spread evenly over each genre, and grouped by genre."""
        stride = -(-len(self.truth) // most)
        groups = (np.flatnonzero(self.truth == genre) for genre in range(len(self.genres)))
        kept = [group[:: min(stride, max(1, len(group) // 2))] for group in groups]
        return self.subset(np.concatenate(kept))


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


def cross_entropy(scores: Array, truth: Array) -> tuple[float, Array]:
    """Sum of −log p[truth] over films, and its gradient with respect to the scores."""
    cells = truth * scores.shape[1] + np.arange(scores.shape[1])
    log_p = log_softmax(scores, axis=0)  # log(softmax) would be -inf for a confident miss
    gradient = np.exp(log_p, order="C")
    gradient.ravel()[cells] -= 1
    return -float(log_p.ravel()[cells].sum()), gradient


def fit(
    films: Labelled, columns: Sequence[str] = (), watch: Callable[[Step], None] | None = None
) -> Model:
    """Find the optimum. `watch` is told of the starting point and of each step."""
    if len(columns) not in (0, width := films.counts.shape[1]):
        raise InputError(f"There are {len(columns)} column names for {width} columns.")
    # in_blocks shares out a large table. BLAS's own threads would only fight it for the cores.
    with _blas().limit(limits=1, user_api="blas") if films.counts.size > 5000 else nullcontext():
        return _search(films, _log_suits(films), columns, watch).model


def _log_suits(films: Labelled) -> bool:
    """log(1 + count) is the safe choice, until there are enough films to show otherwise."""
    if len(films.truth) < FEWEST_TO_CHOOSE:
        return True
    trial = films.thinned(MOST_TO_CHOOSE)
    logged, plain = (_search(trial, use_log, (), None).loss for use_log in (True, False))
    return logged < 1.01 * plain


def _search(
    films: Labelled, use_log: bool, columns: Sequence[str], watch: Callable[[Step], None] | None
) -> Step:
    from scipy.optimize import minimize  # slow to load, and nothing else needs it

    (count, width), genres = films.counts.shape, len(films.genres)
    design = _Design.of(films.counts, use_log)
    # Two genres share one boundary, and each has half of its weights. The bias goes free.
    penalty = np.append(np.full(width, (2 if genres == 2 else 1) / C), 0)
    # The search runs in coordinates where the columns are uncorrelated, and takes fewer steps.
    curvature = (design.inputs @ design.inputs.T / genres + np.diag(penalty)) / count
    sizes, directions = np.linalg.eigh(curvature)
    basis = directions / np.sqrt(sizes) @ directions.T

    def objective(position: Array) -> tuple[float, Array]:
        weights = position.reshape(genres, -1) @ basis

        def part(rows: slice) -> tuple[float, Array]:
            inputs = design.inputs[:, rows]
            loss, by_score = cross_entropy(weights @ inputs, films.truth[rows])
            return loss, by_score @ inputs.T

        losses, gradients = zip(*in_blocks(part, count, 32 * genres), strict=True)
        loss = sum(losses) + (penalty * weights**2).sum() / 2
        gradient = sum(gradients) + penalty * weights
        return loss / count, (gradient @ basis.T).ravel() / count

    def model_at(position: Array) -> Model:
        found = position.reshape(genres, -1) @ basis
        weights = (found[:, :-1] * design.scale).T.copy()
        bias = found[:, -1] - design.centre @ weights
        limits = design.low, design.high
        return Model(films.genres, list(columns), design.logged, weights, bias, *limits)

    def report(intermediate_result: Any) -> None:  # scipy looks for this parameter name
        if watch:
            watch(Step(model_at(intermediate_result.x), float(intermediate_result.fun)))

    start = np.zeros(genres * (width + 1))
    if watch:
        watch(Step(model_at(start), float(np.log(genres))))
    # A large table stops where scikit-learn does by default; a small one can afford to go on.
    options = {"gtol": 1e-4 if count > 10_000 else 1e-5, "ftol": 1e-14, "maxiter": MOST_STEPS}
    callback = report if watch else None
    end = minimize(
        objective, start, jac=True, method="L-BFGS-B", options=options, callback=callback
    )
    return Step(model_at(end.x), float(end.fun))


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, which must be found too)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@dataclass(frozen=True, eq=False)
class _Design:
    """inputs = (features − centre) · scale, above a row of ones for the bias."""

    inputs: Array
    logged: Array
    centre: Array
    scale: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, counts: Array, use_log: bool) -> "_Design":
        inputs = np.empty((counts.shape[1] + 1, len(counts)))
        values, inputs[-1] = inputs[:-1], 1

        def transpose(rows: slice) -> tuple[Array, Array, Array]:
            block = values[:, rows]
            block[:] = counts[rows].T
            return block.min(1), block.max(1), (block == np.rint(block)).all(1)

        def squash(rows: slice) -> None:
            values[:, rows] = features(values[:, rows].T, logged).T

        lows, highs, wholes = zip(*in_blocks(transpose, len(counts), 32 * len(values)), strict=True)
        low, high = np.min(lows, 0), np.max(highs, 0)
        logged = (low >= 0) & use_log
        # Standardising true counts would make much of a scene that is seldom seen.
        true_counts = logged & (low <= 1) & np.all(wholes, 0)
        in_blocks(squash, len(counts), 32 * len(values))
        centre = values.mean(1)
        values -= centre[:, None]
        spread = np.sqrt(np.einsum("ij,ij->i", values, values) / len(counts))
        varies = spread > 1e-12 * np.abs(centre) + 1e-50
        wanted = np.where(logged, np.maximum(spread, LEAST_SPREAD), PLAIN_SPREAD)
        scale = np.divide(wanted, spread, out=np.ones_like(spread), where=varies & ~true_counts)
        values *= scale[:, None]
        return cls(inputs, logged, centre, scale, low, high)


def _genre(label: Any) -> Genre | None:
    if isinstance(label, str):
        return str(label)
    if label is None or label != label:  # pandas marks a missing genre with NaN
        return None
    whole = isinstance(label, int | float | np.number) and float(label).is_integer()
    return int(label) if whole else str(label)

"""How well does the model do on films that it has not seen?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from movieclf.core import log_softmax
from movieclf.core.arrays import Array
from movieclf.core.entropy import cross_entropy
from movieclf.learning.labels import Labelled
from movieclf.learning.training import fit
from movieclf.text.errors import InputError, quoted
from movieclf.text.names import column_key, genre_key

FOLDS = 5
FEWEST_FILMS = 10
MOST_FILMS = 20_000  # a larger table is judged on about this many, spread evenly over each genre
_RULE_COLUMN = {"action": "fight", "love story": "kiss", "romance": "kiss"}


@dataclass(frozen=True)
class Performance:
    name: str
    accuracy: float
    log_loss: float
    ties: int  # films on which the top genres were level; each counts as a fair guess


@dataclass(frozen=True, eq=False)
class Validation:
    films: int
    methods: list[Performance]
    confusion: Array  # the model's counts: true genre × predicted genre


def cross_validate(
    films: Labelled, columns: Sequence[str], progress: Callable[[float], None] = lambda _: None
) -> Validation:
    """Stratified cross-validation of the model, the majority guess and the count rule."""
    sizes = np.bincount(films.truth, minlength=len(films.genres))
    if len(films.truth) < FEWEST_FILMS or sizes.min() < 2:
        rare = f"{quoted(films.genres[sizes.argmin()])} has only one"
        lack = rare if sizes.sum() >= FEWEST_FILMS else f"there are {sizes.sum()}"
        raise InputError(
            f"Too few films to measure: it takes {FEWEST_FILMS} with a genre, and two of each "
            f"genre, but {lack}."
        )
    films = films.subset(films.spread(MOST_FILMS))
    fold = np.arange(len(films.truth)) % FOLDS  # dealt like cards, so each fold has every genre
    model, majority = np.empty((2, len(fold), len(films.genres)))
    for held_out in range(FOLDS):
        seen, unseen = films.subset(fold != held_out), fold == held_out
        model[unseen] = fit(seen).scores(films.counts[unseen])
        majority[unseen] = np.log(np.bincount(seen.truth))
        progress((held_out + 1) / FOLDS)

    guesses = {"Trained model": model, "Majority guess": majority}
    if rule := count_rule_columns(columns, films.genres):
        guesses["Count rule"] = films.counts[:, rule]
    confusion = np.zeros((len(films.genres),) * 2, dtype=int)
    np.add.at(confusion, (films.truth, model.argmax(1)), 1)
    return Validation(
        len(fold), [_performance(*g, films.truth) for g in guesses.items()], confusion
    )


def count_rule_columns(columns: Sequence[str], genres: Sequence[object]) -> list[int]:
    """For each genre, the column that the count rule takes as its score. Empty if it has none."""
    keys = [column_key(name) for name in columns]
    wanted = [_RULE_COLUMN.get(genre_key(str(genre)), "") for genre in genres]
    applies = sorted(wanted) == ["fight", "kiss"] and set(wanted) <= set(keys)
    return [keys.index(key) for key in wanted] if applies else []


def _performance(name: str, scores: Array, truth: Array) -> Performance:
    films = np.arange(len(truth))
    best = scores == scores.max(1, keepdims=True)
    accuracy = (best[films, truth] / best.sum(1)).mean()
    log_loss = cross_entropy(log_softmax(scores.T, axis=0), truth)[0] / len(truth)
    return Performance(name, float(accuracy), float(log_loss), int((best.sum(1) > 1).sum()))

"""Why a model gives a film its genre: in words, as pushes, by likeness, and worked out."""

from dataclasses import dataclass

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.blocks import in_blocks
from movieclf.learning.model import Model
from movieclf.text.notation import number, percent

CLOSE, OUTSIDE = "too close to call", "far outside the training films"
MOST_TERMS = 12
SAMPLE = 2000  # films, from which a typical one is found


@dataclass(frozen=True, eq=False)
class Typical:
    """The mean and standard deviation of each feature."""

    centre: Array
    spread: Array

    @classmethod
    def of(cls, model: Model, counts: Array, rows: Array) -> "Typical":
        """Of these rows or, if there are none, of the two ends of the training range."""
        some = rows[:: 1 + len(rows) // SAMPLE]
        features = model.features(counts[some] if len(some) else [model.low, model.high])
        return cls(features.mean(0), features.std(0))


@dataclass(frozen=True, eq=False)
class Pushes:
    """How much each count, set against a typical film's, adds to the winner's lead."""

    winner: int
    rival: int  # the runner-up
    sizes: Array  # for each column, in units of score
    high: Array  # for each column, whether the count is above the typical one

    @classmethod
    def of(cls, model: Model, film: Array, typical: Typical) -> "Pushes":
        winner, rival = np.argsort(-model.scores(film), kind="stable")[:2].tolist()
        unusual = model.features(film) - typical.centre
        lead = model.weights[:, winner] - model.weights[:, rival]
        return cls(winner, rival, unusual * lead, unusual > 0)

    def strongest(self, most: int) -> list[int]:
        return list(np.argsort(-np.abs(self.sizes), kind="stable")[:most].tolist())


def headline(model: Model, film: Array) -> str:
    p = model.predict_proba(film)
    return f"{'A tie' if _is_tie(p) else model.genres[p.argmax()]}, {percent(p.max())}"


def sentence(model: Model, film: Array, columns: list[str], pushes: Pushes) -> str:
    """Comedy, mostly for its 45 jokes. Then any doubts."""
    main, genre = int(pushes.sizes.argmax()), model.genres[pushes.winner]
    count, name = number(film[main], 6), columns[main]
    if _is_tie(model.predict_proba(film)):
        why = "No genre is ahead."
    elif pushes.sizes[main] <= 0:
        why = f"{genre}, though no count speaks for it: a typical film already leans that way."
    elif film[main] % 1 == 0 and name.endswith("s"):  # things that were counted
        how = "its" if pushes.high[main] else "having only" if film[main] else "having"
        why = f"{genre}, mostly for {how} {count} {name}."
    else:
        why = f"{genre}, mostly for its {'high' if pushes.high[main] else 'low'} {name}, {count}."
    found = doubts(model, film)
    return f"{why} It is {' and '.join(found)}." if found else why


def doubts(model: Model, film: Array) -> list[str]:
    found = {CLOSE: model.too_close(film), OUTSIDE: model.far_outside(film)}
    return [doubt for doubt, holds in found.items() if holds]


def likeliest(model: Model, film: Array, most: int) -> list[int]:
    """The indices of the likeliest genres, in the model's order."""
    return sorted(np.argsort(-model.scores(film), kind="stable")[:most].tolist())


def weightiest(model: Model, typical: Typical) -> list[int]:
    """The two columns whose usual variation moves the scores most, in the table's order."""
    sway = typical.spread * np.ptp(model.weights, axis=1)
    return sorted(np.argsort(-sway, kind="stable")[:2].tolist())


def distances(model: Model, film: Array, counts: Array, typical: Typical) -> Array:
    """From `film` to each row of `counts`, squared, with each feature in units of its spread."""
    own, unit = model.features(film), np.where(typical.spread > 0, typical.spread, 1)

    def block(rows: slice) -> Array:
        with np.errstate(over="ignore"):  # then it is infinitely far
            return np.asarray((((model.features(counts[rows]) - own) / unit) ** 2).sum(1))

    return np.concatenate(in_blocks(block, len(counts), 16 * len(own)))


def _is_tie(p: Array) -> bool:
    return bool(np.isclose(p, p.max(), rtol=1e-9).sum() > 1)


def working(model: Model, film: Array, columns: list[str], genres: list[int]) -> list[list[str]]:
    """A line for each term of the scores: its name, its feature, and a cell for each genre."""
    features = model.features(film)
    terms = features[:, None] * model.weights[:, genres]
    largest = np.sort(np.argsort(-np.abs(terms).max(1), kind="stable")[:MOST_TERMS])
    lines = [["bias", "", *(number(b, 3) for b in model.bias[genres])]]
    for i in largest:
        feature = count = number(film[i], 6)
        if model.logged[i]:
            logged = f"log(1 + {count})" if film[i] >= 0 else f"−log(1 + {count[1:]})"
            feature = f"{logged} = {number(features[i], 3)}"
        products = zip(model.weights[i, genres], terms[i], strict=True)
        lines.append(
            [columns[i], feature, *(f"× {number(w, 3)} = {number(t, 3)}" for w, t in products)]
        )
    if others := len(film) - len(largest):
        rest = np.delete(terms, largest, axis=0).sum(0)
        lines.append([f"{others} more", "", *(number(term, 3) for term in rest)])
    return [
        *lines,
        ["score", "", *(number(score, 3) for score in model.scores(film)[genres])],
        ["softmax", "", *map(percent, model.predict_proba(film)[genres])],
    ]

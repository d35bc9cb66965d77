"""What a model says about one film, and its arithmetic written out."""

import numpy as np

from movieclf.core.arrays import Array
from movieclf.learning.model import Model
from movieclf.text.notation import number, percent

CLOSE, OUTSIDE = "too close to call", "far outside the training films"
MOST_TERMS = 12


def verdict(model: Model, film: Array) -> str:
    """Action, 88.1%, with any doubts."""
    return ", ".join([headline(model, film), *doubts(model, film)])


def headline(model: Model, film: Array) -> str:
    p = model.predict_proba(film)
    tied = np.isclose(p, p.max(), rtol=1e-9).sum() > 1
    return f"{'A tie' if tied else model.genres[p.argmax()]}, {percent(p.max())}"


def doubts(model: Model, film: Array) -> list[str]:
    return [CLOSE] * bool(model.too_close(film)) + [OUTSIDE] * bool(model.far_outside(film))


def likeliest(model: Model, film: Array, most: int) -> list[int]:
    """The indices of the likeliest genres, in the model's order."""
    return sorted(np.argsort(-model.scores(film), kind="stable")[:most].tolist())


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

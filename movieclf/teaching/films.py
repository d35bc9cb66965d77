"""The exercise: a film's scene counts are the scores of its genres."""

from dataclasses import dataclass

import numpy as np

import movieclf.exercise as exercise
from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.text.notation import percent


@dataclass(frozen=True)
class Film:
    fights: int
    kisses: int
    genre: str | None = None
    title: str = ""

    @property
    def counts(self) -> Array:
        return np.array([self.fights, self.kisses], dtype=np.float64)

    @property
    def predicted(self) -> str | None:
        return count_rule(self.fights, self.kisses)

    @property
    def headline(self) -> str:
        return film_headline(self.fights, self.kisses, softmax(self.counts).max())


def count_rule(fights: float, kisses: float) -> str | None:
    """The genre with more scenes. Equal counts have none."""
    return None if fights == kisses else exercise.GENRES[kisses > fights]


def film_headline(fights: float, kisses: float, probability: float) -> str:
    if genre := count_rule(fights, kisses):
        return f"{genre}, {percent(probability)}"
    return "A tie, 50% each" if fights else "No evidence: no scenes were counted"


EXAMPLE_FILMS, TEST_FILMS = (
    tuple(Film(*film, title=f"{kind} {n}") for n, film in enumerate(films, 1))
    for kind, films in (("Example", exercise.EXAMPLE_FILMS), ("Test", exercise.TEST_FILMS))
)

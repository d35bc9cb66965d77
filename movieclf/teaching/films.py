"""The exercise: a film's scene counts are the scores of its genres."""

from dataclasses import dataclass

import numpy as np

import movieclf.exercise as exercise
from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.core.lazy import lazy
from movieclf.text.notation import percent


@dataclass(frozen=True)
class Film:
    fights: int
    kisses: int
    genre: str | None = None

    @property
    def counts(self) -> Array:
        return np.array([self.fights, self.kisses], dtype=np.float64)

    @property
    def predicted(self) -> str | None:
        """The count rule's genre. Equal counts have none."""
        return None if self.fights == self.kisses else exercise.GENRES[self.kisses > self.fights]

    @lazy
    def headline(self) -> str:
        if self.predicted:
            return f"{self.predicted}, {percent(softmax(self.counts).max())}"
        return "A tie, 50% each" if self.fights else "No evidence: no scenes were counted"


EXAMPLE_FILMS = tuple(Film(*film) for film in exercise.EXAMPLE_FILMS)
TEST_FILMS = tuple(Film(*film) for film in exercise.TEST_FILMS)

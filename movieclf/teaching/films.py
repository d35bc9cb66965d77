"""The exercise: a film's scene counts are the scores of its genres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.notation import percent

GENRES = ("Action", "Love story")
COLUMNS = ("fights", "kisses")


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
        return None if self.fights == self.kisses else GENRES[self.kisses > self.fights]

    @cached_property
    def verdict(self) -> str:
        if self.predicted:
            return f"{self.predicted}, {percent(softmax(self.counts).max())}"
        return "A tie, 50% each" if self.fights else "No evidence: no scenes were counted"


EXAMPLE_FILMS = (Film(105, 15, "Action"), Film(5, 85, "Love story"))
TEST_FILMS = (
    Film(78, 15, "Action"),
    Film(57, 21, "Action"),
    Film(14, 37, "Love story"),
    Film(31, 87, "Love story"),
    Film(23, 65, "Love story"),
    Film(26, 73, "Love story"),
)

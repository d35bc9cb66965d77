"""The built-in tables. Links refer to them by name, so their rows must never change."""

from dataclasses import dataclass
from functools import cache

from movieclf.exercise import COLUMNS, EXAMPLE_FILMS, TEST_FILMS
from movieclf.learning.model import Model
from movieclf.learning.training import train


@dataclass(frozen=True)
class Sample:
    title: str
    source: str
    csv: str


_EXAMPLES = "title,fights,kisses,genre\n" + "".join(
    f"{kind} {n},{fights},{kisses},{genre if kind == 'Example' else ''}\n"
    for kind, films in (("Example", EXAMPLE_FILMS), ("Test", TEST_FILMS))
    for n, (fights, kisses, genre) in enumerate(films, 1)
)
_BOOK = """\
title,fights,kisses,genre
Film 1,3,104,Romance
Film 2,2,100,Romance
Film 3,1,81,Romance
Film 4,101,10,Action
Film 5,99,5,Action
Film 6,98,2,Action
Query,18,90,
"""
# Made up so that the genres overlap: fights, kisses and jokes of twelve films each.
_SYNTHETIC_COUNTS = {
    "Action": "24,3,6 31,6,2 18,2,11 12,9,4 27,1,15 38,4,5 15,5,19 9,3,3 21,12,7 33,2,9 "
    "7,7,8 19,8,1",
    "Comedy": "4,5,28 8,3,22 2,11,17 13,4,31 5,9,35 10,8,14 1,4,19 17,6,16 3,15,24 6,2,9 "
    "7,13,26 2,7,12",
    "Love story": "1,22,7 3,17,13 6,28,4 0,12,9 2,31,16 11,19,3 4,9,6 1,14,21 8,24,10 3,6,15 "
    "14,13,5 0,26,2",
}
_SYNTHETIC = "title,fights,kisses,jokes,genre\n" + "".join(
    f"{genre[0]}{n},{counts},{genre}\n"
    for genre, films in _SYNTHETIC_COUNTS.items()
    for n, counts in enumerate(films.split(), 1)
)

SAMPLES = {
    "examples": Sample(
        "The two example films",
        "The two example films train. The six test films have no genre, and are classified.",
        _EXAMPLES,
    ),
    "book": Sample(
        "Machine Learning in Action",
        "Counts from Peter Harrington, Machine Learning in Action, chapter 2.",
        _BOOK,
    ),
    "synthetic": Sample(
        "Synthetic: three genres",
        "Synthetic data: 36 made-up films in three genres that overlap.",
        _SYNTHETIC,
    ),
}


@cache
def example_model() -> Model:
    """The model trained on the two example films alone."""
    return train([film[:2] for film in EXAMPLE_FILMS], [film[2] for film in EXAMPLE_FILMS], COLUMNS)

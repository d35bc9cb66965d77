"""Everything that a viewer has chosen, and the changes that touch more than one field."""

from dataclasses import dataclass, replace

import numpy as np

from movieclf.diagnosis.report import Summing
from movieclf.scores.pasted import parse_scores
from movieclf.tables.study import Study
from movieclf.teaching.examples import EXAMPLES
from movieclf.text.errors import InputError
from movieclf.ui.packing import ScoreFile

TABS = {"film": "Film", "vector": "Vector", "train": "Train"}
UPLOAD = "upload"  # the table that is not a built-in one
MAX_SCENES = 10**9
MAX_NAMES = 1000  # characters


@dataclass(frozen=True)
class State:
    tab: str = "film"
    present: bool = False
    # Film
    fights: int = 90
    kisses: int = 88
    # Vector
    x: str | ScoreFile = "1000, 5000, 10000"
    t: float = 1.0
    sum: Summing = "once"
    names: str = ""
    row: int | None = None
    true_class: int | None = None
    example: str | None = None
    reveal: bool = False
    # Film and Vector
    dtype: str | None = None  # None until the viewer chooses one
    # Whichever of the two is open
    b: float = 0.0
    answer: str = ""
    # Train
    table: str = "examples"
    films: Study | None = None  # that table once edited, or the upload
    film: int | None = None
    at: tuple[float, ...] | None = None  # the counts of a spot on the map
    axes: tuple[int, ...] | None = None
    step: int | None = None

    @property
    def private(self) -> set[str]:
        """The fields that hold something of an uploaded file."""
        fields = {"x"} if isinstance(self.x, ScoreFile) else set()
        return fields | {"films", "at"} if self.table == UPLOAD else fields

    @property
    def slide(self) -> int | None:
        """The place in the lecture, which has a question and then an answer for each example."""
        if self.example is None or self.tab != "vector":
            return None
        return 2 * list(EXAMPLES).index(self.example) + self.reveal

    def at_slide(self, slide: int) -> "State":
        name, reveal = list(EXAMPLES)[slide // 2], bool(slide % 2)
        return replace(self.with_example(name), reveal=reveal)

    def with_example(self, name: str) -> "State":
        """Nothing of the viewer's earlier work on the Vector tab follows them into an example."""
        example = EXAMPLES[name]
        return replace(
            self,
            **{key: getattr(State, key) for key in _CLEARED_BY_AN_EXAMPLE},
            tab="vector",
            example=name,
            x=example.text,
            t=example.temperature,
            names=example.names,
        )

    def settled(self) -> "State":
        """An example's question and answer hold only for its own numbers."""
        if self.example is None or _same_numbers(self.x, EXAMPLES[self.example].x):
            return self
        names = "" if self.names == EXAMPLES[self.example].names else self.names
        return replace(self, example=None, reveal=False, names=names)


_CLEARED_BY_AN_EXAMPLE = ("sum", "row", "true_class", "reveal", "dtype", "b", "answer")


def _same_numbers(x: str | ScoreFile, text: str) -> bool:
    try:
        return isinstance(x, str) and np.array_equal(
            parse_scores(x).values, parse_scores(text).values
        )
    except InputError:
        return False

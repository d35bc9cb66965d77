"""Everything that a viewer has chosen."""

from dataclasses import dataclass

from movieclf.diagnosis.report import Summing
from movieclf.scores.pasted import Scores
from movieclf.ui.train.desk import Desk

TABS = {"film": "Film", "vector": "Vector", "train": "Train"}
UPLOAD = "upload"  # the table that is not a built-in one
MAX_SCENES = 10**9
MAX_NAMES = 1000  # characters


@dataclass(frozen=True, eq=False)
class ScoreFile:
    name: str
    scores: Scores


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
    b: float | None = None
    answer: str = ""
    # Train
    table: str = "examples"
    films: Desk | None = None  # that table once edited, or the upload
    film: int | None = None
    at: tuple[float, ...] | None = None  # the counts of a spot on the map
    axes: tuple[int, ...] | None = None
    step: int | None = None

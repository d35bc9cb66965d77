"""What both formulas give at every stop of a handle, so that a drag only has to pick a frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from movieclf.core.arrays import Array
from movieclf.diagnosis.causes import RIGHT, causes_of
from movieclf.diagnosis.judge import CHUNK, METHODS, Run, Setup, is_wrong
from movieclf.diagnosis.row import Row
from movieclf.teaching.ruler import FARTHEST, Ruler

MOST_STOPS = 110
FEWEST_STOPS = 6
BUDGET = 300_000  # values traced for one handle: a long row gets fewer stops
NEARBY = np.arange(-6, 7)  # whole steps either side of a value, for the arrow keys
NOT_SOFTMAX = "not-softmax"  # the cause of x / sum(x)


@dataclass(frozen=True, eq=False)
class Side:
    """One formula in each frame. The columns are the row's shown classes, then any rest."""

    exponents: Array  # what is fed to exp
    probabilities: Array
    causes: Array


@dataclass(frozen=True, eq=False)
class Frames:
    scores: Array  # of the shown classes
    b: Array
    truth: Array
    naive: Side
    stable: Side

    def by_sum(self) -> "Frames":
        """With x / sum(x), which is no softmax at all, in place of the naive formula."""
        x = self.naive.exponents
        with np.errstate(all="ignore"):  # the sum may be 0
            shares = x / x.sum(-1, keepdims=True)
        causes = np.where(is_wrong(shares, self.truth), NOT_SOFTMAX, RIGHT)
        return replace(self, naive=Side(x, shares, causes))


@dataclass(frozen=True, eq=False)
class Track:
    """A handle: its values in rising order, where each stands from 0 to 1, and their frames."""

    values: Array
    positions: Array
    frames: Frames


def still(row: Row) -> Frames:
    """The one frame of the row as it is."""
    return _frames(row, 1, lambda _: (row.scores[None], row.setup))


def score_track(row: Row, ruler: Ruler, index: int, most: float) -> Track:
    """One count of a film, from 0 to the ruler's end. It stands where exp receives it."""
    b = row.setup.b
    crossings = [*row.scores, ruler.format.exp_limit - b]
    values = np.r_[ruler.evenly(MOST_STOPS) - b, np.add.outer(crossings, NEARBY).ravel()]
    values = np.unique(np.clip(values, 0, most).round())

    def varied(part: slice) -> tuple[Array, Setup]:
        scores = np.tile(row.scores, (len(values[part]), 1))
        scores[:, index] = values[part]
        return scores, row.setup

    return Track(values, ruler.position(values + b), _frames(row, len(values), varied))


def shift_track(row: Row, ruler: Ruler) -> Track | None:
    """The handle stands where the largest score lands. Without a finite one, there is none."""
    if (best := best_shift(row)) is None:
        return None
    stops = _stops(row)
    landings = ruler.evenly(stops)
    nearby = row.setup.b + (NEARBY if stops == MOST_STOPS else 0)
    values = np.unique(np.r_[_tidy(landings + best, np.gradient(landings)), nearby, 0, best]) + 0.0

    def varied(part: slice) -> tuple[Array, Setup]:
        return _repeated(row, values[part]), replace(row.setup, b=values[part, None])

    return Track(values, ruler.position(values - best), _frames(row, len(values), varied))


def temperature_track(row: Row) -> Track:
    """By the logarithm, from where one class takes all to where no exp overflows."""
    now, largest = row.setup.temperature, np.abs(row.scores[row.shown])
    largest = largest[(largest < FARTHEST) & ~row.setup.is_mask(row.scores[row.shown])]
    ends = np.clip([0.01, 100, now or 1, largest.max(initial=1)], 1 / FARTHEST, FARTHEST)
    spaced = np.geomspace(ends.min(), ends.max(), _stops(row))
    values = np.unique([*(float(f"{t:.2g}") for t in spaced), now or 1, 1])
    logs = np.log(values)

    def varied(part: slice) -> tuple[Array, Setup]:
        return _repeated(row, values[part]), replace(row.setup, temperature=values[part, None])

    return Track(values, (logs - logs[0]) / np.ptp(logs), _frames(row, len(values), varied))


def best_shift(row: Row) -> float | None:
    """b = −max, if there is such a number."""
    top = float(row.attempts["stable"].steps.scaled.max())
    return 0 - top if abs(top) < FARTHEST else None


def _stops(row: Row) -> int:
    return int(np.clip(BUDGET // len(row.scores), FEWEST_STOPS, MOST_STOPS))


def _tidy(values: Array, gaps: Array) -> Array:
    """Each value without the digits that are finer than the gap to its neighbours."""
    decimals = (-np.floor(np.log10(gaps))).astype(int).tolist()
    return np.array(list(map(round, values.tolist(), decimals)))


def _repeated(row: Row, values: Array) -> Array:
    return np.broadcast_to(row.scores, (len(values), len(row.scores)))


def _frames(row: Row, count: int, varied: Callable[[slice], tuple[Array, Setup]]) -> Frames:
    """`varied` gives the scores and the setup of a run of frames."""
    step = max(1, CHUNK // len(row.scores))
    parts = [_run(row, *varied(slice(start, start + step))) for start in range(0, count, step)]
    scores, b, truth, *sides = map(np.concatenate, zip(*parts, strict=True))
    return Frames(scores, b, truth, Side(*sides[:3]), Side(*sides[3:]))


def _run(row: Row, scores: Array, setup: Setup) -> list[Array]:
    """The fields of Frames, in order."""
    hidden = np.ones(len(row.scores), bool)
    hidden[row.shown] = False

    def with_rest(p: Array) -> Array:
        rest = [p.sum(1, where=hidden)] if row.rest_name else []
        return np.column_stack([p[:, row.shown], *rest])

    truth = setup.reference(scores)
    found = [scores[:, row.shown], np.ravel(setup.b) + np.zeros(len(scores)), with_rest(truth)]
    for method in METHODS:
        run = Run(scores, truth, setup, method)
        steps = run.steps
        found += [steps.shifted[:, row.shown], with_rest(steps.probabilities), causes_of(run)]
    return found

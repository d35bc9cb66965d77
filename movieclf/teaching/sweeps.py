"""A row's probabilities over a range of shifts or temperatures."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.textbook import rounded
from movieclf.diagnosis.judge import Method
from movieclf.diagnosis.row import Attempt, Row
from movieclf.text.errors import InputError
from movieclf.text.notation import number, percent

MOST_LINES = 6
MOST_POINTS = 120
FEWEST_POINTS = 24  # for a long row, where each point is a whole softmax


@dataclass(frozen=True)
class Point:
    value: float
    probabilities: tuple[float, ...]  # of the sweep's classes
    failure: str  # empty where the result is right


@dataclass(frozen=True)
class Sweep:
    symbol: str
    classes: list[int]
    points: list[Point]
    marks: dict[str, float]
    centre: float = 0
    half_width: float = 0  # of the band in which the format is expected to cope

    def position(self, value: float) -> float:
        """From 0 to 1: by the logarithm for T; for b evenly in the band, and squeezed far away."""

        def stretch(v: float) -> float:
            return (
                math.asinh((v - self.centre) / self.half_width) if self.half_width else math.log(v)
            )

        low, high = stretch(self.points[0].value), stretch(self.points[-1].value)
        return (stretch(value) - low) / (high - low) if high > low else 0.5

    @property
    def ticks(self) -> list[float]:
        """Values to label, far enough apart to be read on a phone."""
        edges = [start for start, _, _ in self.bands[1:]]
        if not self.half_width:
            edges = [10.0 ** round(math.log10(point.value)) for point in self.points]
        ticks: list[float] = []
        for value in [*self.marks.values(), *edges]:
            here = self.position(value)
            if 0.01 < here < 0.99 and all(abs(here - self.position(t)) > 0.15 for t in ticks):
                ticks.append(value)
        return ticks

    @property
    def bands(self) -> list[tuple[float, float, str]]:
        """Runs of points that share a fate: start, end and failure."""
        starts = [
            point
            for before, point in zip([None, *self.points], self.points, strict=False)
            if before is None or before.failure != point.failure
        ]
        ends = [*starts[1:], self.points[-1]]
        return [(a.value, b.value, a.failure) for a, b in zip(starts, ends, strict=True)]

    @property
    def summary(self) -> str:
        right = [i for i, point in enumerate(self.points) if not point.failure]
        if not right:
            return (
                f"No {self.symbol} in this range gives the right answer: {self.points[0].failure}."
            )
        low, high = (number(self.points[i].value, 3) for i in (right[0], right[-1]))
        gaps = ", with gaps" * (len(right) <= right[-1] - right[0])
        text = f"The result is right from about {self.symbol} = {low} to {high}{gaps}."
        if right[0] > 0:
            text += f" Below that, {self.points[right[0] - 1].failure}."
        if right[-1] < len(self.points) - 1:
            text += f" Above that, {self.points[right[-1] + 1].failure}."
        return text


def shift_sweep(row: Row, chosen: float | None = None) -> Sweep:
    """softmax(x + b) for b around −max, out to b = 0 and beyond the format's range."""
    form, top = row.setup.format, float(row.attempts["stable"].steps.scaled.max())
    if not abs(top) < 1e300:
        raise InputError(f"The largest score is {number(top)}, and no shift can mend that.")
    marks = {"b = −max": 0 - top, "b = 0": 0.0} | ({} if chosen is None else {"your b": chosen})
    low, high, count = math.log(form.smallest), form.exp_limit, _count(row)
    # Evenly across the band, closely at its two edges, and sparsely out to the marks.
    offsets = [
        np.linspace(1.6 * low, -1.6 * low, count // 3),
        np.linspace(low - 2, low + 8, count // 3),
        np.linspace(high - math.log(len(row.scores)) - 0.5, high + 0.01, count // 6),
        *(np.linspace(0, 1.3 * (b + top), count // 12) for b in marks.values() if abs(b) < 1e300),
    ]
    values = np.unique([*(np.concatenate(offsets) - top), *marks.values()])
    sweep = _sweep(
        "b",
        row,
        values,
        marks,
        lambda b: Row(row.scores, replace(row.setup, b=b)).attempts["naive"],
    )
    return replace(sweep, centre=0 - top, half_width=-low)


def temperature_sweep(row: Row, method: Method) -> Sweep:
    """One formula from a temperature that picks the winner to one that levels the classes."""
    finite = rounded(row.scores[np.isfinite(row.scores)], np.float64)
    if not finite.size:
        raise InputError("No score is finite, and no temperature can mend that.")
    with np.errstate(over="ignore"):  # the gaps are clipped below
        gaps = np.append(finite.max() - np.sort(finite)[-MOST_LINES:], 1)
        gaps = gaps[gaps > 0]
        form, temperature = row.setup.format, row.setup.temperature
        overflow = np.abs(finite).max() / (form.exp_limit if method == "naive" else form.largest)
        marks = {"T = 1": 1.0} | ({"your T": temperature} if temperature not in (0, 1) else {})
        ends = [gaps.min() / 30, gaps.max() * 30, *marks.values()]
        ends += [overflow / 5, overflow * 5] * bool(overflow > 1e-8)
    low, high = np.clip([min(ends), max(ends)], 1e-300, 1e300)
    values = np.unique([*np.geomspace(low, high, _count(row)), *marks.values()])

    def attempt(value: float) -> Attempt:
        return Row(row.scores, replace(row.setup, temperature=value)).attempts[method]

    return _sweep("T", row, values, marks, attempt)


def sigmoid_note(row: Row) -> str:
    """With two classes, softmax is the sigmoid of their gap."""
    if len(row.scores) != 2 or not np.isfinite(row.scores).all() or not row.setup.temperature:
        return ""
    first, second = row.scores.tolist()
    return (
        f"With two classes, softmax is the sigmoid of the gap: {row.name(0)} has "
        f"1 / (1 + exp(−d)) = {percent(row.reference[0])}, "
        f"where d = ({number(first, 6)} − {number(second, 6)}) / T."
    )


def _count(row: Row) -> int:
    return int(np.clip(1_000_000 // len(row.scores), FEWEST_POINTS, MOST_POINTS))


def _sweep(
    symbol: str,
    row: Row,
    values: Array,
    marks: dict[str, float],
    attempt_at: Callable[[float], Attempt],
) -> Sweep:
    classes = sorted(np.argsort(-row.scores, kind="stable")[:MOST_LINES].tolist())
    points = []
    for value in values.tolist():
        attempt = attempt_at(value)
        failure = attempt.cause.label if attempt.cause else ""
        points.append(Point(value, tuple(attempt.steps.probabilities[classes].tolist()), failure))
    return Sweep(symbol, classes, points, marks)

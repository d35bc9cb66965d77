"""A formula's steps as a table of text, which the page, the command and the downloads share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from movieclf.core.arrays import Array
from movieclf.diagnosis.row import Attempt, Row
from movieclf.text.notation import number, probability, probability_from_log, score


@dataclass(frozen=True)
class Column:
    step: str
    title: str
    values: Array
    show: Callable[[float], str]
    total: float | None = None


@dataclass(frozen=True)
class StepTable:
    header: list[str]
    lines: list[list[str]]  # a name, then one cell for each step; the last line has the sums
    broken: tuple[int, int] | None  # line and place of the first cell that goes wrong

    def marked(self) -> list[list[str]]:
        return [
            [f"✗ {cell}" if (i, j) == self.broken else cell for j, cell in enumerate(line)]
            for i, line in enumerate(self.lines)
        ]


def columns(attempt: Attempt) -> list[Column]:
    """The steps in order, without those that do nothing."""
    steps, setup = attempt.steps, attempt.setup

    def short(value: float) -> str:
        return number(value, 6)

    found = [Column("input", "x", attempt.scores, score)]
    if not np.array_equal(steps.stored, attempt.scores, equal_nan=True):
        digits = max(6, setup.format.digits + 1)
        found.append(
            Column("cast", f"as {setup.format}", steps.stored, lambda v: number(v, digits))
        )
    if setup.temperature != 1:
        found.append(Column("temperature", "x / T", steps.scaled, short))
    if setup.shift(attempt.method) is not None:
        title = "− max" if attempt.method == "stable" else "+ b"
        found.append(Column("shift", title, steps.shifted, short))
    return [
        *found,
        Column("exp", "exp", steps.weights, number, steps.total[0]),
        Column("divide", "÷ sum", steps.probabilities, probability, steps.probabilities.sum()),
    ]


def step_table(row: Row, attempt: Attempt) -> StepTable:
    steps = columns(attempt)
    lines = [
        [row.name(i), *(column.show(column.values[i]) for column in steps), _true(row, i)]
        for i in row.shown
    ]
    if row.rest_name:
        rest = ("" if c.total is None else c.show(row.rest(c.values)) for c in steps)
        lines.append([row.rest_name, *rest, _or_none(row.rest(row.reference), probability)])
    sums = ("" if c.total is None else number(c.total, 4 if c.step == "exp" else 9) for c in steps)
    lines.append(["Sum", *sums, _or_none(row.reference.sum(), number)])
    header = ["Class", *(column.title for column in steps), "true"]
    return StepTable(header, lines, _broken(row, attempt, steps, len(lines)))


def _true(row: Row, index: int) -> str:
    log_p = row.log_reference[index]
    if log_p == 0 and not row.is_certain(index):
        return "≈ 1"
    return _or_none(log_p, probability_from_log)


def _or_none(value: float, show: Callable[[float], str]) -> str:
    return "none" if np.isnan(value) else show(value)


def _broken(row: Row, attempt: Attempt, steps: list[Column], lines: int) -> tuple[int, int] | None:
    if not attempt.cause:
        return None
    places = {column.step: place for place, column in enumerate(steps, 1)}
    if attempt.cause.step == "sum":
        return lines - 1, places["exp"]
    shown = np.flatnonzero(np.isin(row.shown, attempt.culprits))
    return int(shown[0]) if len(shown) else len(row.shown), places[attempt.cause.step]

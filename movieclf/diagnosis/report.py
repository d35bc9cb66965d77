"""The whole diagnosis of an array. Each part is worked out when it is first asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.textbook import rounded
from movieclf.diagnosis.causes import CAUSES
from movieclf.diagnosis.fixes import Outcome, fixes, tried
from movieclf.diagnosis.judge import RIGHT, SHIFTS, Method, Setup, causes_of, chunks
from movieclf.diagnosis.loss import Loss, cross_entropy
from movieclf.diagnosis.plain_text import as_text
from movieclf.diagnosis.row import Row
from movieclf.errors import InputError, quoted
from movieclf.formats import FORMATS
from movieclf.notation import counted

Tally = dict[str, int]  # cause: number of wrong rows


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What naive and stable softmax make of `scores`, along the last axis. Print it."""

    scores: Array
    setup: Setup
    chosen_row: int | None = None
    true_class: int | None = None
    note: str = ""  # anything assumed in reading the scores

    def __post_init__(self) -> None:
        if not self.scores.size:
            raise InputError("There are no numbers to take the softmax of.")
        index, rows = self.chosen_row, len(self.rows)
        if index is not None and not (isinstance(index, int | np.integer) and 0 <= index < rows):
            raise InputError(f"The row must be an index from 0 to {rows - 1}, not {quoted(index)}.")
        if self.true_class is not None:
            _ = self.loss  # refuse a bad class now, not when the report is printed

    @property
    def shape(self) -> tuple[int, ...]:
        return self.scores.shape

    @property
    def dtype(self) -> str:
        return self.setup.format.name

    @cached_property
    def rows(self) -> Array:
        return self.scores.reshape(-1, self.shape[-1])

    @cached_property
    def causes(self) -> dict[Method, Array]:
        """For each method, the cause of each row, or "" where the row is right."""
        return _causes(self.rows, self.setup)

    @property
    def naive(self) -> Tally:
        return _tally(self.causes["naive"])

    @property
    def stable(self) -> Tally:
        return _tally(self.causes["stable"])

    @cached_property
    def grid(self) -> dict[str, dict[Method, Tally]]:
        """The tallies of both methods in every format."""
        grid = {}
        for name, form in FORMATS.items():
            setup = replace(self.setup, format=form)
            causes = self.causes if setup == self.setup else _causes(self.rows, setup)
            grid[name] = {method: _tally(found) for method, found in causes.items()}
        return grid

    def verdict(self, tally: Tally) -> str:
        """A tally in a few words."""
        rows = len(self.rows) > 1
        why = (CAUSES[c].label + rows * f" in {counted(n, 'row')}" for c, n in tally.items())
        return "✗ " + "; ".join(why) if tally else "✓ right"

    def next_row_with(self, cause: str, after: int) -> int:
        rows = np.flatnonzero((self.causes["naive"] == cause) | (self.causes["stable"] == cause))
        return int(rows[rows.searchsorted(after, "right") % len(rows)])

    @cached_property
    def focus(self) -> int:
        """The row to look at: the chosen one, or the first that the shift does not save."""
        if self.chosen_row is not None or len(self.rows) == 1:
            return self.chosen_row or 0
        return int(
            (2 * (self.causes["stable"] != RIGHT) + (self.causes["naive"] != RIGHT)).argmax()
        )

    def row(self, index: int | None = None, names: Sequence[str] = ()) -> Row:
        scores = self.rows[self.focus if index is None else index]
        return Row(rounded(scores, np.float64), self.setup, names)

    def place(self, index: int) -> str:
        """A row's name: its number and, beyond two dimensions, its index in the array."""
        where = ", ".join(map(str, np.unravel_index(index, self.shape[:-1] or (1,))))
        return f"Row {index}" + f", x[{where}]" * (len(self.shape) > 2)

    @cached_property
    def loss(self) -> Loss | None:
        return None if self.true_class is None else cross_entropy(self.row(), self.true_class)

    @cached_property
    def fixes(self) -> list[Outcome]:
        """Every remedy that applies, those that worked first."""
        remedies = fixes(self.rows, self.causes, self.setup)
        outcomes = [tried(fix, self.rows, self.setup) for fix in remedies]
        return sorted(outcomes, key=lambda outcome: not outcome.worked)

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, fit for JSON."""
        found = {
            "shape": list(self.shape),
            "dtype": self.dtype,
            "temperature": self.setup.temperature,
            "sum": "stepwise" if self.setup.stepwise else "once",
            "naive": self.naive,
            "stable": self.stable,
            "note": self.note,
            "row": int(self.focus),
            "explanation": self.row().story,
            "formats": self.grid,
            "fixes": [asdict(fix) for fix in self.fixes],
        }
        if loss := self.loss:
            found["loss"] = {
                "of_softmax": _json_number(loss.of_softmax),
                "of_log_softmax": _json_number(loss.of_log_softmax),
                "reference": _json_number(loss.reference),
                "gradient": [_json_number(value) for value in loss.gradient.tolist()],
                "fix": loss.fix and asdict(loss.fix),
            }
        return found

    def __repr__(self) -> str:
        return as_text(self)


def _causes(rows: Array, setup: Setup) -> dict[Method, Array]:
    found: dict[Method, list[Array]] = {method: [] for method in SHIFTS}
    for part in chunks(rows):
        reference = setup.reference(part)
        for method, shift in SHIFTS.items():
            found[method].append(causes_of(part, setup.trace(part, shift), reference, setup))
    return {method: np.concatenate(parts) for method, parts in found.items()}


def _tally(causes: Array) -> Tally:
    counts = Counter(causes.tolist())
    return {name: counts[name] for name in CAUSES if name in counts}


def _json_number(value: float) -> float | str:
    return value if np.isfinite(value) else str(value)

"""The whole diagnosis of an array. Each part is worked out when it is first asked for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from movieclf.core.arrays import Array, as_temperature
from movieclf.core.formats import DEFAULT_FORMAT, FORMATS, as_format
from movieclf.core.lazy import lazy
from movieclf.core.textbook import rounded
from movieclf.diagnosis import places
from movieclf.diagnosis.causes import CAUSES, RIGHT, causes_of
from movieclf.diagnosis.judge import METHODS, Method, Run, Setup, chunks
from movieclf.diagnosis.loss import Loss, log_softmax_fix, loss_of
from movieclf.diagnosis.row import Row
from movieclf.diagnosis.trials import Outcome, outcomes
from movieclf.scores.given import as_scores
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import counted

Summing = Literal["once", "stepwise"]
Tally = dict[str, int]  # cause: number of wrong rows

LOOK_NEXT = (
    "If you still see NaN, it starts elsewhere. Check that these are the scores of the step that "
    "failed, with their mask and in their own format; then look at the loss, the gradients and "
    "the layers before. In PyTorch, with movieclf.watch() finds the first softmax that fails."
)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """What naive and stable softmax make of `scores`, along the last axis."""

    scores: Array
    setup: Setup
    chosen_row: int | None = None
    true_class: int | None = None
    note: str = ""  # anything assumed about the scores
    axis: int = -1  # which of the user's axes is last here

    @classmethod
    def of(
        cls,
        x: Any,
        dtype: object = None,
        temperature: Any = 1.0,
        sum: Summing = "once",
        row: int | None = None,
        true_class: int | None = None,
        b: float = 0.0,
    ) -> Self:
        """From a user's arguments, which are checked."""
        if sum not in ("once", "stepwise"):
            raise InputError(f"The sum is rounded once or stepwise, not {quoted(sum)}.")
        if (temperature := as_temperature(temperature)) == np.inf:
            raise InputError("The temperature must be finite.")
        scores = as_scores(x)
        if dtype is not None:
            form, assumed = as_format(dtype), ""
        elif scores.format:
            form, assumed = scores.format, scores.format_note
        else:
            form, assumed = DEFAULT_FORMAT, f"No format was named, so {DEFAULT_FORMAT} is assumed."
        setup = Setup(form, temperature, sum == "stepwise", b)
        return cls(scores.values, setup, row, true_class, f"{scores.note} {assumed}".strip())

    def __post_init__(self) -> None:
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

    def looking_at(self, row: int | None, true_class: int | None) -> Self:
        """The same report on another row or class. What it found of the batch is kept."""
        other = replace(self, chosen_row=row, true_class=true_class)
        vars(other).update(causes=self.causes, grid=self.grid, fixes=self.fixes, zeros=self.zeros)
        return other

    @lazy
    def rows(self) -> Array:
        return self.scores.reshape(-1, self.shape[-1])

    @lazy
    def causes(self) -> dict[Method, Array]:
        """For each method, the cause of each row, or "" where the row is right."""
        return _causes(self.rows, self.setup)

    @property
    def naive(self) -> Tally:
        return _tally(self.causes["naive"])

    @property
    def stable(self) -> Tally:
        return _tally(self.causes["stable"])

    @lazy
    def zeros(self) -> Array:
        """The rows on which stable softmax is right, but rounds a probability to exactly 0."""
        runs = (_run(part, self.setup) for part in chunks(self.rows))
        return np.concatenate([run.zeros.any(-1) for run in runs])

    @lazy
    def grid(self) -> dict[str, dict[Method, Tally]]:
        """The tallies of both methods in every format."""
        grid = {}
        for name, form in FORMATS.items():
            setup = replace(self.setup, format=form)
            causes = self.causes if form == self.setup.format else _causes(self.rows, setup)
            grid[name] = {method: _tally(found) for method, found in causes.items()}
        return grid

    def in_words(self, tally: Tally) -> str:
        if not tally:
            return "✓ right"
        if len(self.rows) == 1:
            return f"✗ {CAUSES[next(iter(tally))].label}"
        return "✗ " + "; ".join(
            f"{CAUSES[cause].label} in {counted(count, 'row')}" for cause, count in tally.items()
        )

    @property
    def failures(self) -> list[tuple[Method, str, str]]:
        """Each method with each of its causes, and where. The stable formula's matter most."""
        lines = []
        for method in reversed(METHODS):
            causes = self.causes[method]
            lines += [
                (method, self.in_words({cause: count}), self.where(causes == cause))
                for cause, count in _tally(causes).items()
            ] or [(method, self.in_words({}), "")]
        return lines

    def next_row_with(self, cause: str, after: int) -> int:
        rows = np.flatnonzero((self.causes["naive"] == cause) | (self.causes["stable"] == cause))
        return int(rows[rows.searchsorted(after, "right") % len(rows)])

    @lazy
    def focus(self) -> int:
        """The row to look at: the chosen one, or the first with the worst trouble."""
        if self.chosen_row is not None or len(self.rows) == 1:
            return self.chosen_row or 0
        naive, stable = (self.causes[method] != RIGHT for method in METHODS)
        for troubled in stable & naive, stable, naive:
            if troubled.any():
                return int(troubled.argmax())
        stepwise = replace(self.setup, stepwise=True)
        stalls = np.concatenate([_run(part, stepwise).wrong for part in chunks(self.rows)])
        return int((self.zeros | stalls).argmax())

    def row(self, index: int | None = None, names: Sequence[str] = ()) -> Row:
        scores = self.rows[self.focus if index is None else index]
        return Row(rounded(scores, np.float64), self.setup, names)

    def where(self, rows: Array) -> str:
        """The rows for which `rows` is true, by the user's own indices."""
        names = places.axis_names(max(2, len(self.shape)), self.axis)
        return places.described(rows.reshape(self.shape[:-1] or 1), names)

    def place(self, index: int) -> str:
        return self.where(np.arange(len(self.rows)) == index).capitalize()

    @lazy
    def loss(self) -> Loss | None:
        return None if self.true_class is None else loss_of(self.row(), self.true_class)

    @lazy
    def fixes(self) -> list[Outcome]:
        """Every remedy that applies, the best first."""
        found = outcomes(self.rows, self.causes, self.setup, self.where)
        if self.zeros.any():
            found.append(log_softmax_fix(self.rows[self.zeros], self.setup))
        return sorted(found, key=lambda outcome: not outcome.worked)

    @property
    def advice(self) -> str:
        """Where to look next, if softmax is not to blame."""
        return "" if self.naive or self.stable or self.row().cautions else LOOK_NEXT

    def to_dict(self) -> dict[str, Any]:
        """The report as plain data, fit for JSON."""
        found = {
            "shape": list(self.shape),
            "dtype": self.dtype,
            "temperature": self.setup.temperature,
            "sum": "stepwise" if self.setup.stepwise else "once",
            "naive": self.naive,
            "stable": self.stable,
            "zeros": int(self.zeros.sum()),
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


def _run(rows: Array, setup: Setup) -> Run:
    return Run(rows, setup.reference(rows), setup, "stable")


def _causes(rows: Array, setup: Setup) -> dict[Method, Array]:
    found: dict[Method, list[Array]] = {method: [] for method in METHODS}
    for part in chunks(rows):
        reference = setup.reference(part)
        for method in METHODS:
            found[method].append(causes_of(Run(part, reference, setup, method)))
    return {method: np.concatenate(parts) for method, parts in found.items()}


def _tally(causes: Array) -> Tally:
    counts = Counter(causes.tolist())
    return {name: counts[name] for name in CAUSES if name in counts}


def _json_number(value: float) -> float | str:
    return value if np.isfinite(value) else str(value)

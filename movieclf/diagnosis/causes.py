"""Each cause of failure: its step, the cells to blame, and the sentence that explains it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.textbook import Shift, Trace
from movieclf.diagnosis.judge import TOLERANCE, Setup, causes_of, error
from movieclf.notation import exact, number, score


@dataclass(frozen=True, eq=False)
class Attempt:
    """One formula run on one row."""

    scores: Array
    reference: Array
    setup: Setup
    shift: Shift

    @cached_property
    def steps(self) -> Trace:
        return self.setup.trace(self.scores, self.shift)

    @cached_property
    def cause(self) -> "Cause | None":
        as_batch = Trace(*(values[None] for values in vars(self.steps).values()))
        return CAUSES.get(
            causes_of(self.scores[None], as_batch, self.reference[None], self.setup)[0]
        )

    @cached_property
    def culprits(self) -> Array:
        """Indices of the classes at which the row first goes wrong. None, if it is the sum."""
        return np.flatnonzero(self.cause.culprits(self) if self.cause else [])

    @property
    def sentence(self) -> str:
        return self.cause.sentence(self) if self.cause else ""

    @property
    def error(self) -> float:
        return float(error(self.steps.probabilities, self.reference))


@dataclass(frozen=True)
class Cause:
    name: str
    step: str  # input, cast, temperature, exp, sum or divide
    label: str
    culprits: Callable[[Attempt], Array]
    sentence: Callable[[Attempt], str]


def _largest(a: Attempt) -> str:
    return f"{a.setup.format}'s largest number, {number(a.setup.format.largest, 2)}"


def _overflowed(a: Attempt, values: Array) -> Array:
    upwards = np.isposinf(values) | np.isnan(values)
    return upwards if upwards.any() else np.isinf(values) & (a.reference > 0)


def _most_rounded(a: Attempt) -> Array:
    with np.errstate(invalid="ignore"):  # masked scores are -inf before and after
        moved = np.nan_to_num(np.abs(a.steps.stored - a.scores), posinf=0)
    counts = np.maximum(a.reference, a.setup.reference(a.steps.stored)) > TOLERANCE / 4 / len(moved)
    return _the_largest(moved * counts)


def _underflowed(a: Attempt) -> Array:
    small = a.steps.weights < a.setup.format.smallest_normal
    return _the_largest(small * a.reference, within=100)


def _furthest_off(a: Attempt) -> Array:
    return _the_largest(np.nan_to_num(np.abs(a.steps.probabilities - a.reference)))


def _the_largest(values: Array, within: float = 1) -> Array:
    chosen: Array = values >= values.max() / within
    return chosen


def _none(_: Attempt) -> Array:
    return np.array([])


def _nan_input(a: Attempt) -> str:
    return (
        f"The score at index {a.culprits[0]} was already NaN before softmax, and the sum spreads "
        "it over the row. No change to softmax mends that: look at what computed the score."
    )


def _inf_input(a: Attempt) -> str:
    limit = "" if len(a.culprits) == 1 else " With several of them, there is no right answer."
    return (
        f"The score at index {a.culprits[0]} was already inf before softmax, and both inf / inf "
        f"and inf − inf are NaN.{limit}"
    )


def _all_masked(_: Attempt) -> str:
    return (
        "Every score is -inf: the row is fully masked, so it has no right answer. "
        "Naive softmax computes 0 / 0 and the shift computes -inf + inf, both NaN."
    )


def _cast_overflow(a: Attempt) -> str:
    i = a.culprits[0]
    left = ", which leaves no finite score" if np.isneginf(a.steps.stored).all() else ""
    return (
        f"{score(a.scores[i])} is beyond {_largest(a)}, so it is stored as "
        f"{number(a.steps.stored[i])} before softmax starts{left}."
    )


def _cast_rounding(a: Attempt) -> str:
    i, form = a.culprits[0], a.setup.format
    return (
        f"{form} keeps about {form.digits} digits, so {score(a.scores[i])} is stored as "
        f"{exact(a.steps.stored[i])}. Softmax depends on the gaps between scores, and those are "
        "changed before it starts."
    )


def _temperature_overflow(a: Attempt) -> str:
    i = a.culprits[0]
    division = f"{number(a.steps.stored[i], 6)} / {exact(a.setup.temperature)}"
    why = f"is beyond {_largest(a)}, and becomes" if a.setup.temperature else "is"
    return f"x / T comes before the shift, and {division} {why} {number(a.steps.scaled[i])}."


def _exp_overflow(a: Attempt) -> str:
    return (
        f"exp({number(a.steps.shifted[a.culprits[0]], 6)}) is above {_largest(a)}, "
        "so it becomes inf, and inf / inf is NaN."
    )


def _exp_underflow(a: Attempt) -> str:
    i, form = a.culprits[0], a.setup.format
    power = f"exp({number(a.steps.shifted[i], 6)})"
    if a.steps.weights[i] == 0:
        then = "So does every other exp, and 0 / 0 is NaN."
        if a.steps.weights.any():
            then = "Its share goes to the other classes."
        smallest = f"{form}'s smallest number, {number(form.smallest, 2)}"
        return f"{power} is below {smallest}, so it becomes 0. {then}"
    return (
        f"{power} is below {number(form.smallest_normal, 2)}, where {form} runs out of digits: "
        f"it is rounded to a whole multiple of {number(form.smallest, 2)}. The result sums to "
        f"{number(a.steps.probabilities.sum(), 3)} and is still wrong."
    )


def _sum_overflow(a: Attempt) -> str:
    return (
        f"Each exp fits, but their sum is above {_largest(a)}, and becomes inf. "
        "Dividing by inf gives zeros, with no NaN to warn you."
    )


def _sum_stall(a: Attempt) -> str:
    return (
        f"Rounded at every addition, the sum ends at {number(a.steps.total[0])} instead of "
        f"{number(a.steps.weights.sum())}: with about {a.setup.format.digits} digits, "
        f"{a.setup.format} cannot add a small term to a large total."
    )


def _rounding(a: Attempt) -> str:
    form = a.setup.format
    return (
        f"Nothing overflows, but {form} rounds each step to about {form.digits} digits, and the "
        f"errors in the probabilities add up to {number(a.error, 2)}."
    )


# fmt: off
CAUSES = {cause.name: cause for cause in (
    Cause("nan-input", "input", "already NaN", lambda a: np.isnan(a.scores), _nan_input),
    Cause("inf-input", "input", "already inf", lambda a: np.isposinf(a.scores), _inf_input),
    Cause("all-masked", "input", "fully masked", lambda a: np.isneginf(a.scores), _all_masked),
    Cause("cast-overflow", "cast", "a score does not fit",
          lambda a: _overflowed(a, a.steps.stored), _cast_overflow),
    Cause("cast-rounding", "cast", "scores lose digits", _most_rounded, _cast_rounding),
    Cause("temperature-overflow", "temperature", "x / T overflows",
          lambda a: _overflowed(a, a.steps.scaled), _temperature_overflow),
    Cause("exp-overflow", "exp", "exp overflows",
          lambda a: np.isinf(a.steps.weights), _exp_overflow),
    Cause("exp-underflow", "exp", "exp underflows", _underflowed, _exp_underflow),
    Cause("sum-overflow", "sum", "the sum overflows", _none, _sum_overflow),
    Cause("sum-stall", "sum", "the sum stalls", _none, _sum_stall),
    Cause("rounding", "divide", "rounding adds up", _furthest_off, _rounding),
)}
# fmt: on

"""Why a row goes wrong. Each cause is one row of SUSPECTS: its detection, sentence and fixes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.core.textbook import rounded
from movieclf.diagnosis import fixes
from movieclf.diagnosis.judge import TOLERANCE, Run, error
from movieclf.text.notation import exact, number, score

RIGHT = ""


@dataclass(frozen=True)
class Cause:
    name: str
    step: str  # input, cast, temperature, exp, sum or divide
    label: str
    spoils: Callable[[Run], Any]  # the rows that are wrong even if every later step is exact
    culprits: Callable[[Run], Array]  # the cells of one row at which it first goes wrong
    sentence: Callable[[Run, Array], str]  # given the culprits' indices
    fixes: tuple[fixes.Fix, ...]


def causes_of(run: Run) -> Array:
    """The name of each row's cause, or RIGHT."""
    unexplained = np.array(run.wrong)
    causes = np.full(unexplained.shape, RIGHT, dtype=object)
    with np.errstate(all="ignore"):  # the suspects divide by sums that may be 0 or inf
        for cause in SUSPECTS:
            if not unexplained.any():
                break
            spoiled = cause.spoils(run)
            causes[unexplained & spoiled] = cause.name
            unexplained &= ~spoiled
    return causes


def _overflows(run: Run, values: Array) -> Array:
    """-inf is harmless where the probability is about 0."""
    upwards = (np.isposinf(values) | np.isnan(values)).any(-1)
    spoiled: Array = upwards | (run.share(np.isneginf(values)) > TOLERANCE / 2)
    return spoiled


def _overflowed(run: Run, values: Array) -> Array:
    upwards: Array = np.isposinf(values) | np.isnan(values)
    return upwards if upwards.any() else np.isinf(values) & (run.reference > 0)


def _exact_total(run: Run) -> Array:
    total: Array = run.steps.weights.sum(-1, keepdims=True)
    return total


def _weights_are_wrong(run: Run) -> Array:
    return run.misses(run.steps.weights / _exact_total(run))


def _subnormal(run: Run) -> Array:
    return run.steps.weights < run.setup.format.smallest_normal


def _stalls(run: Run) -> Array:
    weights, once = run.steps.weights, rounded(_exact_total(run), run.setup.format.dtype)
    stalled: Array = run.misses(weights / run.steps.total) & ~run.misses(weights / once)
    return stalled


def _most_rounded(run: Run) -> Array:
    stored = run.steps.stored
    with np.errstate(invalid="ignore"):  # masked scores are -inf before and after
        moved = np.nan_to_num(np.abs(stored - run.scores), posinf=0)
    counts = np.maximum(run.reference, run.setup.reference(stored)) > TOLERANCE / 4 / len(moved)
    return _the_largest(moved * counts)


def _the_largest(values: Array, within: float = 1) -> Array:
    chosen: Array = values >= values.max() / within
    return chosen


def _no_cell(_: Run) -> Array:
    return np.array([])


def _limit(run: Run) -> str:
    return f"{run.setup.format}'s largest number, {number(run.setup.format.largest, 2)}"


def _inf_input(_: Run, at: Array) -> str:
    several = "" if len(at) == 1 else " With several of them, there is no right answer."
    return (
        f"The score at index {at[0]} was already inf before softmax, and both inf / inf "
        f"and inf − inf are NaN.{several}"
    )


def _cast_overflow(run: Run, at: Array) -> str:
    stored = run.steps.stored
    left = ", which leaves no finite score" if np.isneginf(stored).all() else ""
    return (
        f"{score(run.scores[at[0]])} is beyond {_limit(run)}, so it is stored as "
        f"{number(stored[at[0]])} before softmax starts{left}."
    )


def _temperature_overflow(run: Run, at: Array) -> str:
    division = f"{number(run.steps.stored[at[0]], 6)} / {exact(run.setup.temperature)}"
    why = f"is beyond {_limit(run)}, and becomes" if run.setup.temperature else "is"
    return f"x / T comes before the shift, and {division} {why} {number(run.steps.scaled[at[0]])}."


def _exp_underflow(run: Run, at: Array) -> str:
    steps, form = run.steps, run.setup.format
    power, smallest = f"exp({number(steps.shifted[at[0]], 6)})", number(form.smallest, 2)
    if steps.weights[at[0]] == 0:
        then = "So does every other exp, and 0 / 0 is NaN."
        if steps.weights.any():
            then = "Its share goes to the other classes."
        return f"{power} is below {form}'s smallest number, {smallest}, so it becomes 0. {then}"
    return (
        f"{power} is below {number(form.smallest_normal, 2)}, where {form} runs out of digits: "
        f"it is rounded to a whole multiple of {smallest}. The result sums to "
        f"{number(steps.probabilities.sum(), 3)} and is still wrong."
    )


# Any step can lose too many digits, so this cause is suspected at three places below.
_ROUNDING = Cause(
    "rounding",
    "divide",
    "rounding adds up",
    spoils=lambda run: run.wrong,
    culprits=lambda run: _the_largest(np.nan_to_num(abs(run.steps.probabilities - run.reference))),
    sentence=lambda run, _: (
        f"Nothing overflows, but {run.setup.format} rounds each step to about "
        f"{run.setup.format.digits} digits, and the errors in the probabilities add up to "
        f"{number(float(error(run.steps.probabilities, run.reference)), 2)}."
    ),
    fixes=(fixes.SHIFT, fixes.SHIFT_FIRST, fixes.WIDER, fixes.WIDER_UNSHIFTED),
)

# In the order of the steps. The first that spoils a row is its cause.
SUSPECTS = (
    Cause(
        "nan-input",
        "input",
        "already NaN",
        spoils=lambda run: np.isnan(run.scores).any(-1),
        culprits=lambda run: np.isnan(run.scores),
        sentence=lambda _, at: (
            f"The score at index {at[0]} was already NaN before softmax, and the sum spreads it "
            "over the row. No change to softmax mends that: look at what computed the score."
        ),
        fixes=(),
    ),
    Cause(
        "inf-input",
        "input",
        "already inf",
        spoils=lambda run: np.isposinf(run.scores).any(-1),
        culprits=lambda run: np.isposinf(run.scores),
        sentence=_inf_input,
        fixes=(fixes.CEILING,),
    ),
    Cause(
        "all-masked",
        "input",
        "fully masked",
        spoils=lambda run: np.isneginf(run.scores).all(-1),
        culprits=lambda run: np.isneginf(run.scores),
        sentence=lambda *_: (
            "Every score is -inf: the row is fully masked, so it has no right answer. "
            "Naive softmax computes 0 / 0 and the shift computes -inf + inf, both NaN."
        ),
        fixes=(fixes.FLOOR, fixes.GUARD),
    ),
    Cause(
        "cast-overflow",
        "cast",
        "a score does not fit",
        spoils=lambda run: _overflows(run, run.steps.stored),
        culprits=lambda run: _overflowed(run, run.steps.stored),
        sentence=_cast_overflow,
        fixes=(fixes.FLOOR, fixes.GUARD, fixes.CEILING, fixes.WIDER),
    ),
    Cause(
        "cast-rounding",
        "cast",
        "scores lose digits",
        spoils=lambda run: run.misses(run.setup.reference(run.steps.stored)),
        culprits=_most_rounded,
        sentence=lambda run, at: (
            f"{run.setup.format} keeps about {run.setup.format.digits} digits, so "
            f"{score(run.scores[at[0]])} is stored as {exact(run.steps.stored[at[0]])}. Softmax "
            "depends on the gaps between scores, and those are changed before it starts."
        ),
        fixes=(fixes.WIDER,),
    ),
    Cause(
        "temperature-overflow",
        "temperature",
        "x / T overflows",
        spoils=lambda run: _overflows(run, run.steps.scaled),
        culprits=lambda run: _overflowed(run, run.steps.scaled),
        sentence=_temperature_overflow,
        fixes=(fixes.SHIFT_FIRST, fixes.WIDER),
    ),
    replace(_ROUNDING, spoils=lambda run: run.misses(softmax(run.steps.scaled))),
    Cause(
        "exp-overflow",
        "exp",
        "exp overflows",
        spoils=lambda run: np.isinf(run.steps.weights).any(-1),
        culprits=lambda run: np.isinf(run.steps.weights),
        sentence=lambda run, at: (
            f"exp({number(run.steps.shifted[at[0]], 6)}) is above {_limit(run)}, "
            "so it becomes inf, and inf / inf is NaN."
        ),
        fixes=(fixes.SHIFT, fixes.WIDER_UNSHIFTED),
    ),
    Cause(
        "exp-underflow",
        "exp",
        "exp underflows",
        spoils=lambda run: _weights_are_wrong(run) & (run.share(_subnormal(run)) > TOLERANCE),
        culprits=lambda run: _the_largest(_subnormal(run) * run.reference, within=100),
        sentence=_exp_underflow,
        fixes=(fixes.SHIFT, fixes.WIDER, fixes.WIDER_UNSHIFTED),
    ),
    replace(
        _ROUNDING,
        spoils=lambda run: _weights_are_wrong(run) & np.isfinite(_exact_total(run)[..., 0]),
    ),
    Cause(
        "sum-overflow",
        "sum",
        "the sum overflows",
        spoils=lambda run: np.isinf(run.steps.total[..., 0]),
        culprits=_no_cell,
        sentence=lambda run, _: (
            f"Each exp fits, but their sum is above {_limit(run)}, and becomes inf. "
            "Dividing by inf gives zeros, with no NaN to warn you."
        ),
        fixes=(fixes.SHIFT, fixes.WIDER_SUM, fixes.WIDER, fixes.WIDER_UNSHIFTED),
    ),
    Cause(
        "sum-stall",
        "sum",
        "the sum stalls",
        spoils=_stalls,
        culprits=_no_cell,
        sentence=lambda run, _: (
            f"Rounded at every addition, the sum ends at {number(run.steps.total[0])} instead of "
            f"{number(run.steps.weights.sum())}: with about {run.setup.format.digits} digits, "
            f"{run.setup.format} cannot add a small term to a large total."
        ),
        fixes=(fixes.SHIFT, fixes.WIDER_SUM, fixes.WIDER, fixes.WIDER_UNSHIFTED),
    ),
    _ROUNDING,
)
CAUSES = {cause.name: cause for cause in SUSPECTS}

"""One row under both formulas: what happened, and which classes are worth showing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from movieclf.core import log_softmax
from movieclf.core.arrays import Array
from movieclf.core.lazy import lazy
from movieclf.diagnosis.causes import CAUSES, Cause, causes_of
from movieclf.diagnosis.judge import METHODS, Method, Run, Setup
from movieclf.text.notation import number

MOST_SHOWN = 12
LARGEST_SHOWN = 7
CULPRITS_SHOWN = 2


class Attempt(Run):
    """One formula run on one row."""

    @lazy
    def cause(self) -> Cause | None:
        return CAUSES.get(causes_of(self).item())

    @lazy
    def culprits(self) -> Array:
        """Indices of the classes at which the row first goes wrong. None, if it is the sum."""
        return np.flatnonzero(self.cause.culprits(self) if self.cause else [])

    @property
    def sentence(self) -> str:
        return self.cause.sentence(self, self.culprits) if self.cause else ""


def headline(naive: Cause | None, stable: Cause | None) -> str:
    if naive and stable:
        return f"Both fail: {stable.label}"
    if cause := naive or stable:
        return f"{'Naive' if naive else 'Stable'} softmax fails: {cause.label}"
    return "Both are right"


@dataclass(frozen=True, eq=False)
class Row:
    scores: Array
    setup: Setup
    names: Sequence[str] = ()

    @lazy
    def reference(self) -> Array:
        return self.setup.reference(self.scores)

    @lazy
    def log_reference(self) -> Array:
        return log_softmax(self.scores, temperature=self.setup.temperature)

    @lazy
    def attempts(self) -> dict[Method, Attempt]:
        return {m: Attempt(self.scores, self.reference, self.setup, m) for m in METHODS}

    def name(self, index: int) -> str:
        return (self.names[index] if index < len(self.names) else "") or f"x{index}"

    @lazy
    def shown(self) -> list[int]:
        """Every class of a short row. Of a long one, the largest and the first culprits."""
        if len(self.scores) <= MOST_SHOWN:
            return list(range(len(self.scores)))
        largest = np.argpartition(-self.scores, LARGEST_SHOWN)[:LARGEST_SHOWN]
        culprits = (attempt.culprits[:CULPRITS_SHOWN] for attempt in self.attempts.values())
        return sorted(map(int, set(largest).union(*culprits)))

    @property
    def rest_name(self) -> str:
        """What to call the classes that are not shown, or nothing if all are."""
        hidden = len(self.scores) - len(self.shown)
        return f"{hidden:,} others" if hidden else ""

    def rest(self, values: Array) -> float:
        with np.errstate(over="ignore"):  # their sum may be inf too
            return float(np.delete(values, self.shown).sum())

    def is_certain(self, index: int) -> bool:
        """Whether the true probability is exactly 1, and does not merely round to it."""
        if self.reference[index] != 1:
            return False
        alone = np.count_nonzero(self.scores > -np.inf) == 1
        return bool(alone or self.setup.temperature == 0 or self.scores[index] == np.inf)

    @property
    def headline(self) -> str:
        return headline(*(attempt.cause for attempt in self.attempts.values()))

    @property
    def story(self) -> str:
        """What happened, in a few plain sentences."""
        return " ".join(filter(None, [self.outcome, self._mask_remark, *self.cautions]))

    @property
    def outcome(self) -> str:
        """The part of the story that is about the two formulas."""
        naive, stable = self.attempts.values()
        each = "both scores" if len(self.scores) == 2 else "every score"
        if not naive.cause and not stable.cause:
            if self.setup.b:
                return f"Adding b = {number(self.setup.b, 6)} to {each} changes no probability."
            start = "" if self.cautions else "Nothing goes wrong in this format: "
            return (
                f"{start}{'in' if start else 'In'} {self.setup.format}, both formulas give the "
                "true probabilities, up to rounding."
            )
        if not stable.cause:
            top = stable.steps.scaled.max()
            move = (
                f"Adding {number(-top, 6)} to" if top < 0 else f"Subtracting {number(top, 6)} from"
            )
            if self.setup.b:
                move = f"The shift b = −max = {number(0 - top, 6)}"
                return f"{naive.sentence} {move} changes no probability, and avoids this."
            return f"{naive.sentence} {move} {each} changes no probability, and avoids this."
        if not naive.cause:
            return f"{stable.sentence} Here it is the shift that does the harm."
        if naive.cause != stable.cause:
            return f"Stable: {stable.sentence} Naive: {naive.sentence}"
        too_late = " The shift comes too late to help." if stable.cause.step == "cast" else ""
        return stable.sentence + too_late

    @property
    def _mask_remark(self) -> str:
        if self.attempts["stable"].cause or not self.setup.is_fully_masked(self.scores):
            return ""
        return (
            f"No score is above the mask, {number(self.scores.max(), 5)}: the row is fully masked, "
            "and softmax spreads evenly over positions that were meant to be hidden."
        )

    @lazy
    def cautions(self) -> list[str]:
        """What may yet go wrong with a row on which the stable formula is right."""
        stable, found = self.attempts["stable"], []
        if stable.zeros.any():
            found.append(
                f"The probability of {self.name(int(stable.zeros.argmax()))} rounds to exactly 0, "
                "so log(p), entropy and KL divergence give inf or NaN: use log_softmax for those."
            )
        stepwise = replace(stable, setup=replace(self.setup, stepwise=True))
        if not stable.cause and stepwise.cause:
            found.append(
                "A sum rounded at every addition, as numpy's can be, would fail: its "
                f"probabilities add up to {number(stepwise.steps.probabilities.sum(), 2)}."
            )
        return found

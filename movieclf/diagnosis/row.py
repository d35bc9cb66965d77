"""One row under both formulas: what happened, and which classes are worth showing."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from movieclf.core import log_softmax
from movieclf.core.arrays import Array
from movieclf.core.textbook import Shift
from movieclf.diagnosis.causes import Attempt
from movieclf.diagnosis.judge import SHIFTS, Method, Setup
from movieclf.notation import number

MOST_SHOWN = 12
LARGEST_SHOWN = 7
CULPRITS_SHOWN = 2


@dataclass(frozen=True, eq=False)
class Row:
    scores: Array
    setup: Setup
    names: Sequence[str] = ()

    @cached_property
    def reference(self) -> Array:
        return self.setup.reference(self.scores)

    @cached_property
    def log_reference(self) -> Array:
        return log_softmax(self.scores, temperature=self.setup.temperature)

    def attempt(self, shift: Shift) -> Attempt:
        return Attempt(self.scores, self.reference, self.setup, shift)

    @cached_property
    def attempts(self) -> dict[Method, Attempt]:
        return {method: self.attempt(shift) for method, shift in SHIFTS.items()}

    def name(self, index: int) -> str:
        return (self.names[index] if index < len(self.names) else "") or f"x{index}"

    @cached_property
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
        naive, stable = (attempt.cause for attempt in self.attempts.values())
        if naive and stable:
            return f"Both fail: {stable.label}"
        if cause := naive or stable:
            return f"{'Naive' if naive else 'Stable'} softmax fails: {cause.label}"
        return "Both are right"

    @property
    def story(self) -> str:
        """What happened, in a few plain sentences."""
        naive, stable = self.attempts.values()
        if not naive.cause and not stable.cause:
            return (
                f"Nothing goes wrong in this format: in {self.setup.format}, both formulas give "
                "the true probabilities, up to rounding."
            )
        if not stable.cause:
            top = stable.steps.scaled.max()
            each = "both scores" if len(self.scores) == 2 else "every score"
            move = (
                f"Adding {number(-top, 6)} to" if top < 0 else f"Subtracting {number(top, 6)} from"
            )
            return f"{naive.sentence} {move} {each} changes no probability, and avoids this."
        if not naive.cause:
            return f"{stable.sentence} Here it is the shift that does the harm."
        if naive.cause != stable.cause:
            return f"Naive: {naive.sentence} Stable: {stable.sentence}"
        too_late = " The shift comes too late to help." if stable.cause.step == "cast" else ""
        return stable.sentence + too_late

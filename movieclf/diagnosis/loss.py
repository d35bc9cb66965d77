"""Cross-entropy for a true class, computed both ways in the row's format."""

from dataclasses import dataclass

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.textbook import rounded
from movieclf.diagnosis.fixes import Outcome
from movieclf.diagnosis.recipes import Recipe
from movieclf.diagnosis.row import Row
from movieclf.errors import InputError, quoted
from movieclf.notation import number

LOSS_TOLERANCE = 0.02  # relative, or absolute for a loss below 1


@dataclass(frozen=True, eq=False)
class Loss:
    true_class: int
    of_softmax: float  # −log(softmax(x))
    of_log_softmax: float  # −log_softmax(x)
    reference: float
    gradient: Array  # p − y, with respect to x / T
    recipe: Recipe

    def is_right(self, loss: float) -> bool:
        return bool(np.isclose(loss, self.reference, LOSS_TOLERANCE, LOSS_TOLERANCE))

    @property
    def ways(self) -> list[tuple[str, float, bool]]:
        """Each way's formula, its value, and whether that is right."""
        ways = ("−log(softmax)", self.of_softmax), ("−log_softmax", self.of_log_softmax)
        return [(formula, loss, self.is_right(loss)) for formula, loss in ways]

    @property
    def sentence(self) -> str:
        form = self.recipe.setup.format
        if np.isnan(self.reference):
            return "The row has no true probabilities, so it has no true loss."
        if self.reference == np.inf:
            return "The true class has probability exactly 0, so the loss really is inf."
        truth = f"The true loss is {number(self.reference)}"
        if not self.is_right(self.of_log_softmax):
            return f"{truth}, but the scores are spoiled before any log is taken."
        if self.is_right(self.of_softmax):
            return f"{truth}, and both ways find it."
        return (
            f"{truth}. In {form} the probability rounds to "
            f"{number(np.exp(-self.of_softmax), 2)}, so its log is {number(-self.of_softmax)}; "
            "log_softmax never forms the probability."
        )

    @property
    def fix(self) -> Outcome | None:
        if self.is_right(self.of_softmax) or not np.isfinite(self.reference):
            return None
        return Outcome(
            "Use log_softmax for the loss",
            self.is_right(self.of_log_softmax),
            f"The loss becomes {number(self.of_log_softmax)}; "
            f"the true loss is {number(self.reference)}.",
            *self.recipe.loss_snippets(self.true_class),
        )


def cross_entropy(row: Row, true_class: int) -> Loss:
    classes = len(row.scores)
    if not isinstance(true_class, int | np.integer) or not 0 <= true_class < classes:
        raise InputError(
            f"The true class must be an index from 0 to {classes - 1}, not {quoted(true_class)}."
        )
    steps, dtype = row.attempts["stable"].steps, row.setup.format.dtype
    with np.errstate(all="ignore"):  # log(0) is the failure to show
        of_softmax = rounded(0 - np.log(steps.probabilities[[true_class]]), dtype)
        log_total = rounded(np.log(steps.total), dtype)
        of_log_softmax = rounded(log_total - steps.shifted[true_class], dtype)
    gradient = rounded(steps.probabilities - (np.arange(classes) == true_class), dtype)
    reference = 0 - float(row.log_reference[true_class])
    losses = float(of_softmax[0]), float(of_log_softmax[0]), reference
    return Loss(true_class, *losses, gradient, Recipe(row.setup))

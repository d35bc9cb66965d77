"""Logs of probabilities, taken both ways in the row's format: the loss, and rounded zeros."""

from dataclasses import dataclass

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.entropy import cross_entropy
from movieclf.core.textbook import rounded
from movieclf.diagnosis.judge import Run, Setup, chunks
from movieclf.diagnosis.recipes import Recipe
from movieclf.diagnosis.row import Row
from movieclf.diagnosis.trials import Outcome
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import number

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
            *self.recipe.log_snippets(self.true_class),
        )


def loss_of(row: Row, true_class: int) -> Loss:
    classes = len(row.scores)
    if not isinstance(true_class, int | np.integer) or not 0 <= true_class < classes:
        raise InputError(
            f"The true class must be an index from 0 to {classes - 1}, not {quoted(true_class)}."
        )
    stable, dtype = row.attempts["stable"], row.setup.format.dtype

    def entropy(log_p: Array) -> tuple[float, Array]:
        return cross_entropy(log_p[:, None], np.array([true_class]))

    with np.errstate(all="ignore"):  # log(0) is the failure to show
        loss, gradient = entropy(np.log(stable.steps.probabilities))
        of_softmax = float(rounded(np.array(loss), dtype))
        of_log_softmax, _ = entropy(_log_softmax(stable))
        reference, _ = entropy(row.log_reference)
    losses = of_softmax, of_log_softmax, reference
    return Loss(true_class, *losses, rounded(gradient[:, 0], dtype), Recipe(row.setup))


def log_softmax_fix(rows: Array, setup: Setup) -> Outcome:
    """For rows in which a probability rounds to 0."""
    worked, lowest = True, 0.0
    for part in chunks(rows):
        run = Run(part, setup.reference(part), setup, "stable")
        logs = _log_softmax(run)[run.zeros]
        worked, lowest = worked and bool(np.isfinite(logs).all()), min(lowest, logs.min())
    result = f"The lowest log-probability is {number(lowest)}, where log(softmax) gives -inf."
    return Outcome("Take logs with log_softmax", worked, result, *Recipe(setup).log_snippets())


def _log_softmax(run: Run) -> Array:
    """z − log Σ exp(z) for the shifted scores z, in the run's format."""
    dtype = run.setup.format.dtype
    with np.errstate(all="ignore"):  # a row that is already spoiled stays so
        return rounded(run.steps.shifted - rounded(np.log(run.steps.total), dtype), dtype)

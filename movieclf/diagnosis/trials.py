"""Try the fixes on the user's own rows, and say what came of each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.textbook import rounded
from movieclf.diagnosis.causes import CAUSES, RIGHT
from movieclf.diagnosis.fixes import Fix
from movieclf.diagnosis.judge import Method, Setup, chunks, error, is_wrong
from movieclf.diagnosis.recipes import Recipe
from movieclf.text.notation import counted, listed, number


@dataclass(frozen=True)
class Outcome:
    """A fix that was tried."""

    title: str
    worked: bool
    result: str
    numpy: str
    torch: str

    @property
    def mark(self) -> str:
        return "✓ Worked" if self.worked else "✗ Did not work"


@dataclass(frozen=True, eq=False)
class _Trial:
    fixes: tuple[Fix, ...]
    recipe: Recipe
    meant: Array  # true for the rows that it should mend
    broken: Array  # true for every row of the batch that it gets wrong

    @property
    def worked(self) -> bool:
        return not (self.meant & self.broken).any()


def outcomes(
    rows: Array, causes: Mapping[Method, Array], setup: Setup, where: Callable[[Array], str]
) -> list[Outcome]:
    """Best first: those that worked, and of them those that leave the fewest rows broken."""

    def trial(fixes: tuple[Fix, ...], meant: Array) -> _Trial:
        recipe = reduce(lambda recipe, fix: fix.change(recipe), fixes, Recipe(setup))
        broken = [~_is_mended(recipe.run(part), part, setup) for part in chunks(rows)]
        return _Trial(fixes, recipe, meant, np.concatenate(broken))

    def rank(trial: _Trial) -> tuple[bool, int, bool]:
        return not trial.worked, int(trial.broken.sum()), trial.fixes[0].mends == "naive"

    trials = [trial((fix,), meant) for fix, meant in _candidates(rows, causes, setup).items()]
    trials.sort(key=rank)
    # Where rows fail in different ways, no one fix may do, but a few together will.
    best = trials[0] if trials else None
    for other in trials[1:]:
        if best and (best.broken & ~other.broken).any() and other.fixes[0].mends == "stable":
            together = trial((*best.fixes, *other.fixes), best.meant | other.meant)
            best = together if together.broken.sum() < best.broken.sum() else best
    if best and best not in trials and best.worked:
        trials.insert(0, best)
    return [_outcome(trial, rows, setup, where) for trial in trials]


def _candidates(rows: Array, causes: Mapping[Method, Array], setup: Setup) -> dict[Fix, Array]:
    """Each fix that some row's cause calls for, with those rows."""
    top = rounded(np.concatenate([part.max(-1) for part in chunks(rows)]), setup.format.dtype)
    blamed = {**causes, "naive": np.where(causes["stable"] == RIGHT, causes["naive"], RIGHT)}
    found: dict[Fix, Array] = {}
    for method, names in blamed.items():
        present = set(names.tolist())
        for cause in (cause for name, cause in CAUSES.items() if name in present):
            for fix in (fix for fix in cause.fixes if fix.mends == method):
                meant = (names == cause.name) & fix.suits(top, setup)
                if meant.any():
                    found[fix] = found.get(fix, False) | meant
    return found


def _is_mended(p: Array, rows: Array, setup: Setup) -> Array:
    right = ~is_wrong(p, setup.reference(rows))
    return np.where(setup.is_fully_masked(rows), ~np.isnan(p).any(-1), right)


def _outcome(trial: _Trial, rows: Array, setup: Setup, where: Callable[[Array], str]) -> Outcome:
    first, *others = (fix.title_for(setup) for fix in trial.fixes)
    title = listed([first, *(other[0].lower() + other[1:] for other in others)])
    index = int(trial.meant.argmax())
    row = rounded(rows[[index]], np.float64)
    becomes = _becomes(row, trial.recipe.run(row), setup)
    if len(rows) == 1:
        result = f"The row becomes {becomes}"
    elif trial.broken.any():
        mended, meant = (trial.meant & ~trial.broken).sum(), int(trial.meant.sum())
        result = (
            f"Mends {mended:,} of {counted(meant, 'row')} that it is meant for. "
            f"It leaves broken: {where(trial.broken)}."
        )
    else:
        place = where(np.arange(len(rows)) == index).capitalize()
        result = f"Mends the whole batch. {place} becomes {becomes}"
    return Outcome(title, trial.worked, result, trial.recipe.numpy, trial.recipe.torch)


def _becomes(row: Array, p: Array, setup: Setup) -> str:
    reference = setup.reference(row)
    if np.isnan(p).any():
        return "NaN."
    shown = ", ".join(number(value, 3) for value in p[0, :6])
    if p.size > 6:
        shown += f", … with {number(p.max(), 3)} the largest"
    if setup.is_fully_masked(row)[0]:
        return f"[{shown}]. A fully masked row has no right answer, but the NaN is gone."
    if np.isnan(reference).any():
        return f"[{shown}], which hides the NaN: there is no right answer."
    if is_wrong(p, reference)[0]:
        return f"[{shown}], which is off by {number(error(p, reference)[0], 2)} in all."
    return f"[{shown}], which is right."

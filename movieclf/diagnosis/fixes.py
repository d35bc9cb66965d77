"""The remedies for each cause, tried on the rows that fail."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.textbook import rounded
from movieclf.diagnosis.judge import RIGHT, Method, Setup, chunks, error, is_wrong
from movieclf.diagnosis.recipes import Recipe
from movieclf.notation import counted, number

MASK = -1e9  # scores this low stand for -inf


@dataclass(frozen=True)
class Outcome:
    """A fix that was tried."""

    title: str
    worked: bool
    result: str
    numpy: str
    torch: str


@dataclass(frozen=True, eq=False)
class Fix:
    title: str
    recipe: Recipe
    rows: Array  # true for the rows that it is meant to mend


def fixes(rows: Array, causes: Mapping[Method, Array], setup: Setup) -> Iterator[Fix]:
    """The remedies that apply, most usual first."""
    naive, stable = causes["naive"], causes["stable"]
    form, plain = setup.format, Recipe(setup)

    def among(found: Array, *names: str) -> Array:
        return np.isin(found, names)

    top = rounded(np.concatenate([part.max(-1) for part in chunks(rows)]), form.dtype)
    out_of_range = among(naive, "exp-overflow", "exp-underflow", "sum-overflow")
    unusable = among(stable, "nan-input", "inf-input", "all-masked")
    table = [
        Fix("Subtract the maximum", plain, out_of_range | ((naive != RIGHT) & (stable == RIGHT))),
        Fix(
            "Subtract the maximum before dividing by T",
            replace(plain, shift_first=True),
            among(stable, "temperature-overflow", "rounding") & (setup.temperature != 1),
        ),
        Fix(f"Mask with {form}'s own minimum", replace(plain, floor=True), top == -np.inf),
        Fix("Guard empty rows", replace(plain, guard=True), top == -np.inf),
        Fix(f"Clamp to {form}'s maximum", replace(plain, ceiling=True), top == np.inf),
        Fix(
            f"Add up in {form.wider or form}",
            replace(plain, sum_in=form.wider or form),
            among(stable, "sum-stall", "sum-overflow"),
        ),
    ]
    if form.wider:
        wider = Recipe(replace(setup, format=form.wider))
        table += [
            Fix(f"Compute in {form.wider} from the start", wider, (stable != RIGHT) & ~unusable),
            Fix(
                f"Compute in {form.wider}, with no shift",
                replace(wider, shift=False),
                (naive != RIGHT) & (stable == RIGHT),
            ),
        ]
    return (fix for fix in table if fix.rows.any())


def tried(fix: Fix, rows: Array, setup: Setup) -> Outcome:
    failing = rows[fix.rows]
    mended = np.concatenate([_mends(fix.recipe, part, setup) for part in chunks(failing)])
    example = int(mended.argmin())  # one that still fails, if there is one
    row = rounded(failing[[example]], np.float64)
    becomes = _becomes(row, fix.recipe.run(row), setup)
    if len(rows) == 1:
        result = f"The row becomes {becomes}"
    else:
        index = np.flatnonzero(fix.rows)[example]
        tally = f"Mends {mended.sum():,} of {counted(len(failing), 'row')} that it is meant for."
        result = f"{tally} Row {index} becomes {becomes}"
    return Outcome(fix.title, bool(mended.all()), result, fix.recipe.numpy, fix.recipe.torch)


def _mends(recipe: Recipe, rows: Array, setup: Setup) -> Array:
    p = recipe.run(rows)
    right = ~is_wrong(p, setup.reference(rows))
    return np.where(_fully_masked(rows), ~np.isnan(p).any(-1), right)


def _fully_masked(rows: Array) -> Array:
    masked: Array = rows.max(-1) <= MASK
    return masked


def _becomes(row: Array, p: Array, setup: Setup) -> str:
    reference = setup.reference(row)
    if np.isnan(p).any():
        return "NaN."
    shown = ", ".join(number(value, 3) for value in p[0, :6])
    if p.size > 6:
        shown += f", … with {number(p.max(), 3)} the largest"
    if _fully_masked(row)[0]:
        return f"[{shown}]. A fully masked row has no right answer, but the NaN is gone."
    if np.isnan(reference).any():
        return f"[{shown}], which hides the NaN: there is no right answer."
    if is_wrong(p, reference)[0]:
        return f"[{shown}], which is off by {number(error(p, reference)[0], 2)} in all."
    return f"[{shown}], which is right."

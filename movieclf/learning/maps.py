"""A model's verdict over a grid of two columns."""

from dataclasses import dataclass

import numpy as np

from movieclf.core.arrays import Array
from movieclf.learning.model import MAX_MAGNITUDE, Model

CELLS = 26, 16


@dataclass(frozen=True, eq=False)
class Ruler:
    """One side of the grid: the value in the middle of each cell, and the cells' width."""

    values: Array
    step: float

    @classmethod
    def over(cls, values: Array, cells: int) -> "Ruler":
        """Round steps that cover `values`, whole ones if the values are."""
        low, high = float(values.min()), float(values.max())
        low = 0 if 0 < low < high / 2 else low
        least = (
            max((high - low) / cells, abs(high) * 1e-9) if high > low else abs(high) / cells or 1
        )
        power = 10.0 ** np.floor(np.log10(least))
        whole = bool((values % 1 == 0).all())
        steps = (size * power for size in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10))
        step = (
            next(s for s in steps if s >= least and not (whole and s % 1))
            if least > 1 or not whole
            else 1
        )
        places = np.arange(np.floor(low / step), np.ceil(high / step) + 1)
        return cls(np.array([float(f"{value:.12g}") for value in places * step]), float(step))

    @property
    def ends(self) -> tuple[float, float]:
        return float(self.values[0] - self.step / 2), float(self.values[-1] + self.step / 2)


@dataclass(frozen=True, eq=False)
class ProbabilityMap:
    across: Ruler
    up: Ruler
    x: Array  # for each cell
    y: Array
    genre: Array  # the index of the likeliest
    probability: Array


def probability_map(
    model: Model, counts: Array, axes: tuple[int, int], film: Array
) -> ProbabilityMap:
    """The other columns are held at `film`'s values. One column alone gives a strip."""
    across, up = (
        Ruler.over(np.append(counts[:, axis], film[axis]), cells)
        for axis, cells in zip(axes, CELLS, strict=True)
    )
    if axes[0] == axes[1]:
        up = Ruler(np.zeros(1), 1)
    x, y = (values.ravel() for values in np.meshgrid(across.values, up.values))
    spots = np.tile(film, (len(x), 1))
    spots[:, axes[1]] = y
    spots[:, axes[0]] = x
    probabilities = model.predict_proba(np.clip(spots, -MAX_MAGNITUDE, MAX_MAGNITUDE))
    return ProbabilityMap(across, up, x, y, probabilities.argmax(1), probabilities.max(1))

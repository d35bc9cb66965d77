"""Counts to the inputs of the search: logged, centred and scaled."""

from dataclasses import dataclass

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.blocks import in_blocks


def features(counts: Array, logged: Array) -> Array:
    """log(1 + count), mirrored below 0: the tenth fight says less than the first."""
    squashed = np.abs(counts)
    np.copysign(np.log1p(squashed, out=squashed), counts, out=squashed)
    squashed[..., ~logged] = counts[..., ~logged]
    return squashed


@dataclass(frozen=True, eq=False)
class Design:
    """inputs = (features − centre) · scale, a film in each column, above a row of ones."""

    inputs: Array
    logged: Array
    centre: Array
    scale: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, counts: Array) -> "Design":
        inputs = np.empty((counts.shape[1] + 1, len(counts)))
        values, inputs[-1] = inputs[:-1], 1

        def transpose(rows: slice) -> tuple[Array, Array, Array]:
            block = values[:, rows]
            block[:] = counts[rows].T
            return block.min(1), block.max(1), (block == np.rint(block)).all(1)

        def squash(rows: slice) -> None:
            values[:, rows] = features(values[:, rows].T, logged).T

        lows, highs, wholes = zip(*in_blocks(transpose, len(counts), 16 * len(values)), strict=True)
        low, high = np.min(lows, 0), np.max(highs, 0)
        logged = low >= 0
        in_blocks(squash, len(counts), 16 * len(values))
        centre = values.mean(1)
        values -= centre[:, None]
        spread = np.sqrt(np.einsum("ij,ij->i", values, values) / len(counts))
        # Stretching a true count to unit spread would make much of a scene that is seldom seen.
        true_counts = logged & (low <= 1) & np.all(wholes, 0)
        constant = spread <= 1e-12 * np.abs(centre) + 1e-50
        scale = 1 / np.where(true_counts | constant, np.maximum(spread, 1), spread)
        values *= scale[:, None]
        return cls(inputs, logged, centre, scale, low, high)

    def unscaled(self, found: Array) -> tuple[Array, Array]:
        """Weights for these inputs, as weights and a bias for the features themselves."""
        weights = (found[:, :-1] * self.scale).T.copy()
        return weights, found[:, -1] - self.centre @ weights

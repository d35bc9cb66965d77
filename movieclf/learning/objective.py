"""What training minimises. With n films, inputs f and true genres y, it is

    mean of −log softmax(W f)[y]  +  |W|² / (2 · C · n)

which is scikit-learn's objective. W has a row for each genre, and its last column is the bias,
which goes free of the penalty.
"""

from dataclasses import dataclass

import numpy as np

from movieclf.core import log_softmax
from movieclf.core.arrays import Array
from movieclf.core.blocks import in_blocks
from movieclf.core.entropy import cross_entropy


@dataclass(frozen=True, eq=False)
class Objective:
    inputs: Array  # one film in each column
    truth: Array
    genres: int
    C: float  # the larger, the weaker the penalty

    @property
    def penalty(self) -> Array:
        """For each input. Two genres share one boundary, and each has half of its weights."""
        strength = (2 if self.genres == 2 else 1) / self.C
        return np.append(np.full(len(self.inputs) - 1, strength), 0)

    def __call__(self, weights: Array) -> tuple[float, Array]:
        """The value, and its gradient with respect to the weights."""

        def part(films: slice) -> tuple[float, Array]:
            f = self.inputs[:, films]
            loss, by_score = cross_entropy(log_softmax(weights @ f, axis=0), self.truth[films])
            return loss, by_score @ f.T

        n = len(self.truth)
        losses, gradients = zip(*in_blocks(part, n, 16 * self.genres), strict=True)
        loss = sum(losses) + (self.penalty * weights**2).sum() / 2
        gradient = sum(gradients) + self.penalty * weights
        return loss / n, gradient / n

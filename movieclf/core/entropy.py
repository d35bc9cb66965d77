"""Cross-entropy, for training, for validation and for the diagnosis of a loss."""

import numpy as np

from movieclf.core.arrays import Array


def cross_entropy(log_p: Array, truth: Array) -> tuple[float, Array]:
    """Sum of −log p[truth], and p − y, its gradient with respect to the scores.

    `log_p` has one example in each column. Take it from log_softmax: log(softmax) is -inf for a
    confident miss.
    """
    cells = truth * log_p.shape[1] + np.arange(log_p.shape[1])  # faster than two index arrays
    gradient = np.exp(log_p, order="C")
    gradient.ravel()[cells] -= 1
    return 0 - float(log_p.ravel()[cells].sum()), gradient

"""Let the table choose the strength of its own penalty.

The penalty is a normal prior on the weights. The best C is the one under which the table's genres
are likeliest, whatever the weights: the evidence, in Laplace's approximation. At that C,

    Σ penalty · W²  =  γ  +  2 · (log C − log USUAL_C) / DOUBT²

where γ counts the weights that the films, and not the prior, determine. The last term is a mild
prior on log C, for tables too small to tell. See MacKay, "Bayesian interpolation", 1992.
"""

import math
from dataclasses import replace

import numpy as np

from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.learning.objective import Objective
from movieclf.learning.search import minimum

USUAL_C = 3.5
DOUBT = 1.2  # the standard deviation of log C
MOST_ROUNDS = 20


def best_c(inputs: Array, truth: Array, genres: int) -> float:
    """Fit, solve the equation above with those weights, and repeat until C settles."""
    from scipy.optimize import brentq  # slow to load

    objective = Objective(inputs, truth, genres, USUAL_C)
    weights = np.zeros((genres, len(inputs)))
    for _ in range(MOST_ROUNDS):
        weights = minimum(objective, weights)
        size = objective.C * (objective.penalty * weights**2).sum()
        curvatures = _curvatures(inputs, softmax(weights @ inputs, axis=0))
        determined = (curvatures / (curvatures + objective.penalty[0])).sum()
        before = objective.C
        objective = replace(objective, C=math.exp(brentq(_gap, -700, 60, (size, determined))))
        if math.isclose(objective.C, before, rel_tol=0.02):
            break
    return objective.C


def _gap(log_c: float, size: float, determined: float) -> float:
    prior = 2 * (log_c - math.log(USUAL_C)) / DOUBT**2
    return float(size) * math.exp(-log_c) - float(determined) - prior


def _curvatures(inputs: Array, p: Array) -> Array:
    """The eigenvalues of the loss's Hessian, taken as a product of genres' and columns' own."""
    unsure = 1 - (p * p).sum(0) + 1e-12  # how much each film bends the loss
    by_genre = (np.diag(p.sum(1)) - p @ p.T) / unsure.sum()
    f = inputs[:-1] - (inputs[:-1] @ unsure / unsure.sum())[:, None]  # the bias takes the mean
    by_column = f * unsure @ f.T
    return np.outer(*map(np.linalg.eigvalsh, (by_genre, by_column))).clip(0)

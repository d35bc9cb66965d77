"""Find the objective's minimum. It is convex, so the same table always gives the same weights."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

import numpy as np

from movieclf.core.arrays import Array
from movieclf.learning.objective import Objective

MOST_STEPS = 1000

Watcher = Callable[[Array, float], None]  # is told the weights and the loss after each step


def minimum(objective: Objective, start: Array, watch: Watcher | None = None) -> Array:
    from scipy.optimize import minimize  # slow to load, and nothing else needs it

    inputs, films = objective.inputs, len(objective.truth)
    # The search runs in coordinates where the columns are uncorrelated, and takes fewer steps.
    curvature = (inputs @ inputs.T / objective.genres + np.diag(objective.penalty)) / films
    sizes, directions = np.linalg.eigh(curvature)
    basis = directions / np.sqrt(sizes) @ directions.T

    def weights_at(position: Array) -> Array:
        weights: Array = start + position.reshape(start.shape) @ basis
        return weights

    def value_at(position: Array) -> tuple[float, Array]:
        loss, gradient = objective(weights_at(position))
        return loss, (gradient @ basis.T).ravel()

    def report(intermediate_result: Any) -> None:  # scipy looks for this parameter name
        if watch:
            watch(weights_at(intermediate_result.x), float(intermediate_result.fun))

    # A large table stops where scikit-learn does by default; a small one can afford to go on.
    options = {"gtol": 1e-4 if films > 10_000 else 1e-5, "ftol": 1e-14, "maxiter": MOST_STEPS}
    origin, callback = np.zeros(start.size), report if watch else None
    end = minimize(
        value_at, origin, jac=True, method="L-BFGS-B", options=options, callback=callback
    )
    return weights_at(end.x)


_limiting = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The objective shares out a large table itself; BLAS's threads would only fight it.

    The limit holds for the whole process, and only the thread that set it can lift it. So a search
    that finds it set leaves it alone, and does not wait.
    """
    with ExitStack() as undo:
        if _limiting.acquire(blocking=False):
            undo.callback(_limiting.release)
            undo.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        yield


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (it brings a BLAS of its own, which must be found too)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()

"""The fixed scores that a function is tried on, and how near its results must come."""

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.formats import Format
from movieclf.core.textbook import rounded

INF = np.inf
LONG = 2100  # past the usual block sizes of an online softmax
FINEST = 1e-7  # relative error that is no mistake in any format, such as 1e-9 added to the sum


def probes(form: Format) -> list[Array]:
    """An example in each row. Plain ones come first, so the first to fail is easy to read."""
    # The long rows' shares lie in a few scores, so that no sum of a right function can stall.
    faint = -30 - np.arange(LONG) * 7 % 11
    found = [
        [1, 2, 4],
        [0.5, -1.25, 2, 0],
        [[1, 2, 4], [3, 1, 0], [2, 5, 5]],
        [[1, 2, 4], [3, 1, 0]],
        [[1, 3], [0.5, -2], [4, 4]],
        [3, 3, 3],
        [0, 0],
        [5],
        [-3, -1, -2],
        [1000, 1001, 1004],
        [-1000, -1001, -1004],
        [0, 1000, 999],
        [-2000, -1000, 0, 1],
        [12, 14, 25, 27],
        [-12, -14, -25, -27],
        [88, 90, 85],
        [709.5, 709.5],
        [[1000, 1004, 1001], [3, 1, 1]],
        [[1, 2, 4], [-1000, -1004, -1001], [1000, 1000, 0]],
        [1, -INF, 2],
        [[1, -1e6, 2], [-INF, -INF, 3]],
        [1e6 + 0.3, 1e6 + 1.1, 1e6 - 2.2],
        [-1e6, -1e6 + 1, -1e6 - 2],
        [-1e6, 1e6, 0],
        np.arange(0, 1000, 2.5),
        np.r_[faint, 1, 3, 2],
        np.r_[np.full(LONG, -INF), 1, 3, 2],
    ]
    limit = form.largest / 2
    arrays = (np.array(scores, float) for scores in found)
    fitted = [np.where(np.isinf(x), x, np.clip(x, -limit, limit)) for x in arrays]
    whole = [np.array([2, 1, 4]), np.array([[2, 1, 4], [0, 3, 3]])]
    return [*(rounded(x, form.dtype) for x in fitted), *whole]


def slack(x: Array, form: Format) -> Array:
    """The relative error, in logs, that rounding alone can give each probability.

    It grows with the scores, as exp(x − logsumexp(x)) is right too, and rounds at their size.
    """
    top = x.max(-1, keepdims=True)
    with np.errstate(invalid="ignore"):  # of a masked score
        size = np.abs(top) + np.nan_to_num(top - x, posinf=0)
    return np.asarray(np.minimum(FINEST + form.epsilon * (8 + size), 30))


def is_near(output: Array, truth: Array, x: Array, form: Format) -> bool:
    factor, floor = np.exp(slack(x, form)), 1e-3 * (FINEST + 8 * form.epsilon)
    within = (output <= truth * factor + floor) & (output >= truth / factor - floor)
    return bool(within.all() and output.min() >= 0)

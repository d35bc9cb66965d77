"""The softmax functions, in numpy alone.

Start with `textbook`, which holds the two formulas as they are taught. `accurate` holds the
versions to use in a program, and `blocks` makes those fast.
"""

from movieclf.core.accurate import log_softmax, logsumexp, softmax
from movieclf.core.textbook import naive_softmax, stable_softmax

__all__ = ["log_softmax", "logsumexp", "naive_softmax", "softmax", "stable_softmax"]

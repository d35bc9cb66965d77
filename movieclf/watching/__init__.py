"""Find the first softmax that fails in a PyTorch pass. This finds the tensor; `diagnosis` explains.

`findings` needs no PyTorch. `mode` imports it, and is loaded only when `watch` is called.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from movieclf.text.errors import InputError
from movieclf.watching.findings import Watched


@contextmanager
def watch() -> Iterator[Watched]:
    """Report on standard error the first softmax, attention, exp or log that fails in the block."""
    try:
        from movieclf.watching.mode import Watcher
    except ModuleNotFoundError:
        raise InputError("watch needs PyTorch, which is not installed.") from None
    watched = Watched()
    with Watcher(watched):
        yield watched

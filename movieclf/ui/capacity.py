"""The server's memory, which all viewers share: refuse what will not fit, and free what is left.

Community Cloud may give an app 690 MB, of which the libraries take about 250.
"""

import ctypes
import gc
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial

import pyarrow as pa
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from movieclf.text.errors import InputError
from movieclf.ui.session import Session

BUDGET = 340_000_000  # bytes, for all files together, held or being read
SMALL = 2_000_000  # a claim below this is never refused, so a full server still serves a class
PATROL = 5  # seconds between looks for viewers who have left
GRACE = 3  # looks that a viewer may be away for, as on a poor connection


def _tell_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            getattr(ctypes.CDLL(None), function)(*arguments)


# Allocators keep what each thread has freed, and every rerun has a new thread. So Arrow uses the
# system's, and that gives large blocks straight back (-3 is M_MMAP_THRESHOLD).
pa.set_memory_pool(pa.system_memory_pool())
_tell_glibc("mallopt", -3, 2 * 2**20)

_claims: dict[object, int] = {}
_ledger = threading.Lock()  # held for an addition only, never during the work
# Each viewer who holds a file, and how to tell whether they are still connected.
_owners: weakref.WeakKeyDictionary[Session, Callable[[], bool]] = weakref.WeakKeyDictionary()


class Full(InputError):
    pass


@contextmanager
def working(size: int) -> Iterator[None]:
    """Claim `size` bytes for the length of the block."""
    ticket = _claim(size)
    try:
        yield
    finally:
        if size >= SMALL:
            release()
        del _claims[ticket]


def hold(thing: object, size: int, session: Session) -> None:
    """Claim `size` bytes for as long as `thing` lives, which is until its viewer leaves at most."""
    weakref.finalize(thing, _claims.pop, _claim(size))
    if runtime.exists() and (context := get_script_run_ctx()):
        with _ledger:
            _owners[session] = partial(runtime.get_instance().is_active_session, context.session_id)
            _start_the_patrol()


def claimed() -> int:
    return sum(list(_claims.values()))


def release() -> None:
    """Give freed memory back to the system. The allocator would keep it for later."""
    gc.collect()
    _tell_glibc("malloc_trim", 0)


def _claim(size: int) -> object:
    with _ledger:
        if size >= SMALL and claimed() + size > BUDGET:
            raise Full(
                "The server has no room for a file this large just now. Try again in a minute, "
                "or use the movieclf command, which takes any size."
            )
        _claims[ticket := object()] = size
    return ticket


@cache
def _start_the_patrol() -> None:
    """Streamlit itself keeps a viewer's state until another viewer connects."""

    def patrol() -> None:
        absences: dict[int, int] = {}
        while True:
            time.sleep(PATROL)
            absences = _free_the_absent(absences)

    threading.Thread(target=patrol, daemon=True).start()


def _free_the_absent(absences: dict[int, int]) -> dict[int, int]:
    """Takes, and gives back, the number of looks for which each session has been away."""
    with _ledger:
        away = [session for session, is_here in _owners.items() if not is_here()]
        gone = [session for session in away if absences.get(id(session), 0) >= GRACE]
        for session in gone:
            del _owners[session]
    for session in gone:
        session.forget()
    if gone:
        release()
    return {id(session): absences.get(id(session), 0) + 1 for session in away}

"""Speed: work through a large matrix in blocks that fit the cache, shared between threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from movieclf.core.arrays import Array

T = TypeVar("T")

BLOCK_BYTES = 1 << 20
# numpy pays for each row that it starts, so rows up to this length are worked on transposed.
SHORT_ROW = 48
BLOCKS_PER_THREAD = 2  # below this, starting a thread costs more than it saves
MAX_THREADS = 8  # beyond this they only queue for memory


def in_blocks(work: Callable[[slice], T], rows: int, row_bytes: int) -> list[T]:
    """The results of `work` on consecutive runs of rows, in order."""
    step = max(1, BLOCK_BYTES // max(1, row_bytes))
    if rows <= step:
        return [work(slice(0, rows))]
    blocks = [slice(start, start + step) for start in range(0, rows, step)]
    threads = min(cores(), MAX_THREADS, len(blocks) // BLOCKS_PER_THREAD)
    if threads < 2:
        return [work(block) for block in blocks]

    def share(thread: int) -> list[T]:
        mine = blocks[len(blocks) * thread // threads : len(blocks) * (thread + 1) // threads]
        return [work(block) for block in mine]

    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(share, range(1, threads))
        return share(0) + [result for results in others for result in results]


def by_columns(kernel: Callable[[Array, Array], None], rows: Array, out: Array) -> Array:
    """Fill `out` by `kernel(scores, result)`, which sees each row as a column.

    The kernel gets float32 at least, and must leave `scores` unchanged.
    """
    dtype = working_type(out.dtype)
    short = rows.shape[1] <= SHORT_ROW

    def work(block: slice) -> None:
        scores, result = rows[block].T, out[block].T
        scores = scores.astype(dtype, order="C" if short else "K", copy=False)
        if result.dtype == dtype and (not short or result.strides[-1] == result.itemsize):
            kernel(scores, result)
            return
        scratch = np.empty_like(scores if result.ndim == 2 else scores[0])
        kernel(scores, scratch)
        _copy(scratch, result)

    in_blocks(work, len(rows), rows.shape[1] * dtype.itemsize)
    return out


def working_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.promote_types(dtype, np.float32)


def _copy(source: Array, target: Array) -> None:
    # One assignment would run along the target's short axis, a few numbers at a time.
    few = source.ndim == 2 and len(source) <= 8 and source.size > 1000
    with np.errstate(all="ignore"):  # a 16-bit result may round to 0 or -inf
        for index in range(len(source)) if few else [...]:
            target[index] = source[index]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

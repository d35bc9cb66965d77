"""Rows of a batch, named by the user's own indices: "batch 1, every head, queries 0–10"."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from movieclf.core.arrays import Array
from movieclf.text.notation import counted, listed

MOST_BOXES = 3
MOST_RUNS = 5
# What the axes before the softmax's own are usually called, by how many there are.
_USUAL = {1: ("row",), 2: ("batch", "row"), 3: ("batch", "head", "query")}
_PLURAL = {"row": "rows", "batch": "batches", "head": "heads", "query": "queries"}


def axis_names(ndim: int, axis: int = -1) -> tuple[str, ...]:
    """A name for each axis but the one along which softmax runs."""
    axis %= ndim
    if axis == ndim - 1 and axis in _USUAL:
        return _USUAL[axis]
    return tuple(f"dim {other} index" for other in range(ndim) if other != axis)


def described(chosen: Array, names: Sequence[str]) -> str:
    """Where `chosen`, which has one axis for each name, is true."""
    parts, rest = [], int(chosen.sum())
    for box in islice(_boxes(chosen), MOST_BOXES):
        parts.append(", ".join(map(_indices, names, box, chosen.shape)))
        rest -= int(np.prod([len(indices) for indices in box]))
    return "; ".join(parts) + (f"; and {counted(rest, 'more row')}" if rest else "")


def _boxes(chosen: Array) -> Iterator[tuple[Array, ...]]:
    """The true cells as boxes: indices along each axis, of which every combination is true."""
    if chosen.ndim == 1:
        yield (np.flatnonzero(chosen),)
        return
    flat = chosen.reshape(len(chosen), -1)
    left = flat.any(1)
    while left.any():
        first = left.argmax()
        alike = (flat == flat[first]).all(1)
        yield from ((np.flatnonzero(alike), *box) for box in _boxes(chosen[first]))
        left &= ~alike


def _indices(name: str, indices: Array, size: int) -> str:
    if len(indices) == 1:
        return f"{name} {indices[0]}"
    if len(indices) == size:
        return f"every {name}"
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > 1)[:MOST_RUNS] + 1)
    texts = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:MOST_RUNS]]
    if len(runs) > MOST_RUNS:
        texts.append(f"{len(runs[-1]):,} more")
    return f"{_PLURAL.get(name, name)} {listed(texts)}"

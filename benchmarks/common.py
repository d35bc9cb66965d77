"""Timing, reporting and synthetic films."""

import statistics
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil


def race(*runners: Callable[[], object], rounds: int = 7, calls: int = 1) -> list[float]:
    """Median seconds for each runner. They take turns, so that noise falls on all alike."""
    times: list[list[float]] = [[] for _ in runners]
    for _ in range(rounds + 1):
        for runner, taken in zip(runners, times, strict=True):
            time.sleep(0.15)  # BLAS and OpenMP threads spin for a while after the last runner
            start = time.perf_counter()
            for _ in range(calls):
                runner()
            taken.append((time.perf_counter() - start) / calls)
    return [statistics.median(taken[1:]) for taken in times]


class MemoryWatch:
    """The resident megabytes of a process and its children, sampled while the block runs."""

    def __init__(self, pid: int) -> None:
        self.process, self.peak, self.done = psutil.Process(pid), 0.0, threading.Event()
        self.thread = threading.Thread(target=self._watch)

    def now(self) -> float:
        family = [self.process, *self.process.children(recursive=True)]
        return sum(member.memory_info().rss for member in family) / 1e6

    def _watch(self) -> None:
        while not self.done.wait(0.01):
            with suppress(psutil.NoSuchProcess):
                self.peak = max(self.peak, self.now())

    def __enter__(self) -> "MemoryWatch":
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()
        self.thread.join()


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def versus(ours: float, peer: float) -> list[str]:
    return [duration(ours), duration(peer), f"{peer / ours:.2f}×"]


def report(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def films(rows: int, columns: int = 10, genres: int = 4, seed: int = 0) -> pd.DataFrame:
    """Synthetic scene counts of overlapping genres, in columns that differ in scale."""
    rng = np.random.default_rng(seed)
    genre = rng.permutation(np.arange(rows) % genres)
    rates = rng.lognormal(1.5, 1, columns) * rng.lognormal(0, 0.4, (genres, columns))
    counts = rng.poisson(rates[genre] * rng.gamma(4, 0.25, (rows, columns)))
    table = pd.DataFrame(counts, columns=[f"scene_{i}" for i in range(columns)])
    table.insert(0, "title", [f"Film {i}" for i in range(rows)])
    return table.assign(genre=[f"Genre {g}" for g in genre])


def vocabulary(size: int, seed: int = 0) -> str:
    return ", ".join(f"{v:.4f}" for v in np.random.default_rng(seed).normal(0, 3, size))

"""softmax, log_softmax and logsumexp beside scipy and PyTorch, and explain by itself."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from statistics import geometric_mean

import numpy as np
import scipy.special

import movieclf
from benchmarks.common import duration, race, report, versus, vocabulary

VALUES = 4_000_000
CLASSES = (2, 3, 10, 30, 100, 700, 32_000)
FUNCTIONS = ("softmax", "log_softmax", "logsumexp")


def run() -> None:
    header = ["Format", "Classes", "softmax", *(f"{name} vs scipy" for name in FUNCTIONS)]
    report([*header, "softmax vs scipy, spread 100"], _batches())
    if find_spec("torch"):
        report(["Format", "Classes", "softmax", "torch.softmax", "Speed"], _torch())
    x = np.array([0.2, 3, 10])
    times = race(lambda: movieclf.softmax(x), lambda: scipy.special.softmax(x, axis=-1), calls=3000)
    report(["Input", "softmax", "scipy", "Speed"], [["three numbers", *versus(*times)]])
    report(["Pasted values", "explain, read and printed"], _explain())


def _scores(dtype: str, classes: int, spread: float = 4) -> np.ndarray:
    rng = np.random.default_rng(classes)
    return rng.normal(0, spread, (VALUES // classes, classes)).astype(dtype)


def _against_scipy(name: str, x: np.ndarray) -> list[float]:
    return race(
        *(partial(getattr(home, name), x, axis=-1) for home in (movieclf, scipy.special)),
        rounds=5,
        calls=3,
    )


def _batches() -> Iterator[list[str]]:
    everything = []
    for dtype in "float32", "float64":
        for classes in CLASSES:
            times = [_against_scipy(name, _scores(dtype, classes)) for name in FUNCTIONS]
            times.append(_against_scipy("softmax", _scores(dtype, classes, spread=100)))
            everything.append([peer / ours for ours, peer in times])
            yield [
                dtype,
                f"{classes:,}",
                duration(times[0][0]),
                *(f"{r:.1f}×" for r in everything[-1]),
            ]
    means = (geometric_mean(ratios) for ratios in zip(*everything, strict=True))
    yield ["Geometric mean", "", "", *(f"{mean:.1f}×" for mean in means)]


def _torch() -> Iterator[list[str]]:
    import torch

    for dtype in "float32", "float64":
        for classes in 2, 3, 10, 700:
            x = _scores(dtype, classes)
            peer = partial(torch.softmax, torch.from_numpy(x), -1)
            yield [
                dtype,
                f"{classes:,}",
                *versus(*race(partial(movieclf.softmax, x), peer, calls=3)),
            ]


def _explain() -> Iterator[list[str]]:
    for size in 3, 30_000, 128_256, 300_000:
        text = vocabulary(size)
        (taken,) = race(lambda text=text: str(movieclf.explain(text, "float16")), rounds=3)
        yield [f"{size:,}", duration(taken)]

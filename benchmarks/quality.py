"""Held-out log loss of train, as a share of scikit-learn's default LogisticRegression's.

    python -m benchmarks.quality [TABLE ...]

Without tables it uses those that ship with scikit-learn, and a synthetic one.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import movieclf
from benchmarks.common import films, report

SIZES = (12, 30, 100, 800)
SPLITS = 200


def tables(paths: list[str]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for path in paths:
        table = movieclf.read_table(path).labelled()
        yield Path(path).name, table.counts, table.truth
    if not paths:
        synthetic = films(3000)
        yield (
            "synthetic counts",
            synthetic.iloc[:, 1:-1].to_numpy(),
            synthetic["genre"].to_numpy(str),
        )
        for name in "wine", "breast_cancer", "iris":
            yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)


def ratio(counts: np.ndarray, genres: np.ndarray, size: int) -> float:
    rng, losses = np.random.default_rng(size), []
    while len(losses) < SPLITS:
        seen, unseen = np.split(rng.permutation(len(genres)), [size])
        if set(genres[seen]) == set(genres):
            models = (
                fit(counts[seen], genres[seen])
                for fit in (movieclf.train, LogisticRegression().fit)
            )
            losses.append(
                [log_loss(genres[unseen], m.predict_proba(counts[unseen])) for m in models]
            )
    return float(np.divide(*np.mean(losses, 0)))


def rows(paths: list[str]) -> Iterator[list[str]]:
    for name, counts, genres in tables(paths):
        enough = [size + 50 <= len(genres) for size in SIZES]
        found = (
            f"{ratio(counts, genres, n):.3f}" if ok else ""
            for n, ok in zip(SIZES, enough, strict=True)
        )
        yield [name, *found]


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # the default often stops short on unscaled columns
    report(["Table", *(f"{size} rows" for size in SIZES)], rows(sys.argv[1:]))

"""Held-out log loss of train, as a share of scikit-learn's LogisticRegression's.

The peer is run with and without a StandardScaler, and the better of the two counts.

    python -m benchmarks.quality [TABLE ...]

The tables that are named are measured after those that ship with scikit-learn, and a synthetic one.
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import movieclf
from benchmarks.common import films, report

SIZES = (12, 30, 100, 800)
SPLITS = 200


def tables(paths: list[str]) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    synthetic = films(3000)
    yield "synthetic", synthetic.iloc[:, 1:-1].to_numpy(), synthetic["genre"].to_numpy(str)
    for name in "iris", "wine", "breast_cancer":
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)
    for path in paths:
        table = movieclf.read_table(path).labelled()
        yield Path(path).name, table.counts, table.truth


def ratio(counts: np.ndarray, genres: np.ndarray, size: int) -> float:
    rng, losses = np.random.default_rng(size), []
    while len(losses) < SPLITS:
        seen, unseen = np.split(rng.permutation(len(genres)), [size])
        if set(genres[seen]) == set(genres):
            peers = LogisticRegression(), make_pipeline(StandardScaler(), LogisticRegression())
            fits = movieclf.train, *(peer.fit for peer in peers)
            models = (fit(counts[seen], genres[seen]) for fit in fits)
            losses.append(
                [log_loss(genres[unseen], m.predict_proba(counts[unseen])) for m in models]
            )
    ours, *theirs = np.mean(losses, 0)
    return float(ours / min(theirs))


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

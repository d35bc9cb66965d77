"""train beside scikit-learn's scaler and LogisticRegression."""

from collections.abc import Iterator
from functools import partial

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import movieclf
from benchmarks.common import films, race, report, versus

SHAPES = ((12, 2, 2), (100_000, 2, 2), (100_000, 10, 4), (100_000, 50, 20), (1_000_000, 10, 4))


def run() -> None:
    report(["Rows × columns, genres", "train", "scikit-learn", "Speed"], _rows())


def _rows() -> Iterator[list[str]]:
    for rows, columns, genres in SHAPES:
        table = films(rows, columns, genres)
        data = table.iloc[:, 1:-1].to_numpy(float), table["genre"].to_numpy(str)
        peer = make_pipeline(StandardScaler(), LogisticRegression())
        calls = 30 if rows < 100 else 1
        times = race(
            partial(movieclf.train, *data), partial(peer.fit, *data), rounds=5, calls=calls
        )
        yield [f"{rows:,} × {columns}, {genres}", *versus(*times)]

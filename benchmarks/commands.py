"""Each command as a whole process, start-up included."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import MemoryWatch, duration, films, race, report, versus, vocabulary

PEER = Path(__file__).with_name("peer_classify.py")
HAND_IN = """import numpy as np
def softmax(x):
    e = np.exp(x - {shift})
    return e / e.sum(-1, keepdims=True)
"""


def run() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        header = ["Rows", "movieclf classify", "pandas and scikit-learn", "Speed", "Peak memory"]
        report(header, _classify(folder))
        report(["Command", "Time"], _others(folder))


def _python(folder: Path, *arguments: object) -> None:
    with (folder / "out").open("wb") as out:
        command = [sys.executable, *map(str, arguments)]
        subprocess.run(command, stdout=out, stderr=subprocess.DEVNULL, check=True)


def _classify(folder: Path) -> Iterator[list[str]]:
    for rows in 12, 100_000, 1_000_000:
        table, path = films(rows), folder / f"{rows}.csv"
        table.loc[table.index % 5 == 4, "genre"] = None
        table.to_csv(path, index=False)
        ours = "-m", "movieclf", "classify", path
        times = race(
            partial(_python, folder, *ours), partial(_python, folder, PEER, path), rounds=3
        )
        peaks = (peak_memory([sys.executable, *command]) for command in (ours, (PEER, path)))
        yield [f"{rows:,}", *versus(*times), "{:.0f} MB vs {:.0f} MB".format(*peaks)]


def _others(folder: Path) -> Iterator[list[str]]:
    for size in 3, 128_256:
        (folder / f"{size}.txt").write_text(vocabulary(size))
    hand_ins = [folder / f"student_{n}.py" for n in range(30)]
    for n, path in enumerate(hand_ins):
        path.write_text(HAND_IN.format(shift=("x.max()", "0", "x.max(-1, keepdims=True)")[n % 3]))
    commands = {
        "check, 30 files": ["check", *hand_ins],
        "--help": ["--help"],
        "explain, 3 values": ["explain", folder / "3.txt"],
        "explain, 128,256 values": ["explain", folder / "128256.txt", "--dtype", "float16"],
        "train, 12 rows": ["train", folder / "12.csv", "-o", folder / "model.json"],
        "classify --model, 12 rows": [
            "classify",
            folder / "12.csv",
            "--model",
            folder / "model.json",
        ],
    }
    for name, arguments in commands.items():
        (taken,) = race(partial(_python, folder, "-m", "movieclf", *arguments), rounds=3)
        yield [f"`{name}`", duration(taken)]


def peak_memory(command: list[object]) -> float:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with MemoryWatch(process.pid) as watch:
        process.wait()
    return watch.peak

"""A class of thirty on one server, and the largest inputs that the page accepts."""

import html
import io
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack

import numpy as np

from benchmarks.common import MemoryWatch, duration, films, report, vocabulary
from benchmarks.viewer import Viewer, connection
from tests.serving import STREAMLIT_RUN, Server, serve

VIEWERS = 30
TABLE, SCORES = "Or open your own table, or a saved model", "Or open a .npy or text file"
# The tab, the field that is edited, and what only this viewer's own edit makes the page show.
ROLES = (
    ("", "Fight scenes", float, ">{}<"),
    ("tab=vector", "Input vector", "{}, 3, 1".format, ">{}<"),
    ("tab=train&table=synthetic", "fights", float, "at={}%2C"),
)


def run() -> None:
    report(["Load", "Median wait", "95th percentile", "Memory before", "after", "peak"], _class())
    report(["Input", "Wait", "Sent back", "Peak memory", "Result"], _limits())
    header = [
        "24 viewers upload",
        "Accepted",
        "Peak memory",
        "Once they left",
        "A bystander's wait",
    ]
    report(header, _crowd())


def _server() -> AbstractContextManager[Server]:
    # These viewers have no browser to fetch the cookie that uploads need.
    return serve((*STREAMLIT_RUN, "app.py", "--server.enableXsrfProtection", "false"))


def _class() -> Iterator[list[str]]:
    def edits(number: int, count: int, pause: float) -> list[float]:
        viewer, (_, label, typed, echo), waits = viewers[number], ROLES[number % 3], []
        for _ in range(count):
            time.sleep(rng.uniform(0, 2 * pause))
            value = 1000 * (number + 1) + (turns[number] % 999)
            turns[number] += 1
            waits.append(viewer.edit(label, typed(value)))
            others = {int(n) // 1000 for n in re.findall(r">(\d{4,5})<", viewer.shown)}
            if echo.format(value) not in viewer.shown + viewer.query or others - {number + 1}:
                raise RuntimeError(f"viewer {number} did not get its own result")
        return waits

    def row(name: str, work: Callable[[], Iterable[object]]) -> list[str]:
        with MemoryWatch(server.pid) as memory:
            before, waits = memory.now(), np.ravel(list(work()))
        sizes = (f"{size:.0f} MB" for size in (before, memory.now(), memory.peak))
        return [name, *map(duration, np.percentile(waits, [50, 95])), *sizes]

    def everyone(count: int, pause: float = 0) -> Callable[[], Iterable[object]]:
        return lambda: pool.map(lambda number: edits(number, count, pause), range(VIEWERS))

    def uploads() -> list[float]:
        return [viewers[2].upload(TABLE, "films.csv", table) for _ in range(20)]

    rng, turns = np.random.default_rng(0), [0] * VIEWERS
    table = films(50_000).to_csv(index=False).encode()
    with _server() as server, ThreadPoolExecutor(VIEWERS) as pool, ExitStack() as stack:
        viewers = [
            Viewer(stack.enter_context(connection(server.url)), server.url, ROLES[number % 3][0])
            for number in range(VIEWERS)
        ]
        yield row("30 viewers, an edit each every 2 s or so", everyone(10, pause=2))
        yield row("30 viewers, 2,010 edits with no pause", everyone(67))
        yield row("2,010 more", everyone(67))
        yield row("20 uploads of 50,000 rows", uploads)
        yield row("20 more", uploads)


def _crowd() -> Iterator[list[str]]:
    """Tables near the limits, three at a time, while one more viewer keeps editing."""

    def uploads(table: bytes) -> bool:
        viewer = Viewer(stack.enter_context(connection(server.url)), server.url, "tab=train")
        viewer.upload(TABLE, "films.csv", table)
        return "no room" not in viewer.shown

    long = films(166_000)
    tables = {
        "166,000 × 12, 25 MB": long.assign(title=long["title"] + "." * 107),
        "499,000 × 4": films(499_000, 2),
        "9,800 × 202, 100 genres": films(9800, 200, 100),
    }
    for name, table in tables.items():
        data = table.to_csv(index=False).encode()
        with (
            _server() as server,
            connection(server.url) as socket,
            MemoryWatch(server.pid) as memory,
        ):
            bystander, waits = Viewer(socket, server.url, "tab=train"), []
            with ExitStack() as stack, ThreadPoolExecutor(3) as pool:
                accepted = [pool.submit(uploads, data) for _ in range(24)]
                while not all(one.done() for one in accepted):
                    waits.append(bystander.edit("fights", float(len(waits))))
                    time.sleep(0.2)
            time.sleep(30)
            sizes = (f"{size:.0f} MB" for size in (memory.peak, memory.now()))
            yield [
                name,
                str(sum(one.result() for one in accepted)),
                *sizes,
                f"at most {duration(max(waits))}",
            ]


def _limits() -> Iterator[list[str]]:
    def csv(*shape: int, padding: int = 0) -> bytes:
        table = films(*shape)
        return table.assign(title=table["title"] + "." * padding).to_csv(index=False).encode()

    def short_rows(rows: int) -> bytes:
        return csv(rows, 2, 4).replace(b",Genre 0", b"").replace(b",Genre 1", b"")

    def workbook(rows: int) -> bytes:
        films(rows).to_excel(file := io.BytesIO(), index=False)
        return file.getvalue()

    def npy(*shape: int) -> bytes:
        np.save(file := io.BytesIO(), np.random.default_rng(0).normal(0, 40, shape))
        return file.getvalue()

    inputs = {
        "Paste, 30,000 values": ("", lambda: vocabulary(30_000)),
        "Paste, 128,256 values": ("", lambda: vocabulary(128_256)),
        "Paste, 300,000 values": ("", lambda: vocabulary(300_000)),
        "Paste, 300,000 rows of one": ("", lambda: str([[100.5]] * 300_000)),
        "Paste, 1,000,000 values": ("", lambda: vocabulary(1_000_000)),
        ".npy, one row of 1,000,000": ("x.npy", lambda: npy(10**6)),
        ".npy, 500,000 rows of 2": ("x.npy", lambda: npy(500_000, 2)),
        "CSV, 16,600 × 12": ("f.csv", lambda: csv(16_600)),
        "CSV, 166,000 × 12, 25 MB": ("f.csv", lambda: csv(166_000, padding=107)),
        "CSV, 499,000 × 4": ("f.csv", lambda: csv(499_000, 2)),
        "CSV, 9,800 × 202, 100 genres": ("f.csv", lambda: csv(9800, 200, 100)),
        "CSV, 499,000 × 4, half the rows short": ("f.csv", lambda: short_rows(499_000)),
        "CSV, 1,990 × 991": ("f.csv", lambda: csv(1990, 989)),
        "CSV, 6,000,000 × 2": ("f.csv", lambda: b"1,2\n" * 6_000_000),
        "xlsx, 166,000 × 12": ("f.xlsx", lambda: workbook(166_000)),
    }
    for name, (file, make) in inputs.items():
        data, is_table = make(), file.startswith("f")
        with _server() as server, connection(server.url) as socket:
            viewer = Viewer(socket, server.url, "tab=train" if is_table else "tab=vector")
            with MemoryWatch(server.pid) as memory:
                if file:
                    wait = viewer.upload(TABLE if is_table else SCORES, file, data)
                else:
                    wait = viewer.edit("Input vector", data)
        refused = re.search(r"more than|limit is", html.unescape(viewer.shown))
        result = (
            "refused"
            if refused
            else "shown"
            if re.search("ruler|player", viewer.shown)
            else "failed"
        )
        yield [
            name,
            duration(wait),
            f"{viewer.received / 1000:.0f} kB",
            f"{memory.peak:.0f} MB",
            result,
        ]

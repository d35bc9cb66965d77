"""A file's cells as columns of text, before anything is known of their meaning."""

import math
from dataclasses import dataclass

import pyarrow as pa

from movieclf.text.errors import InputError

MAX_WIDTH = 1000
HEAD = 200  # rows that are looked at to find the separator and the header
HEAD_CELLS = 40_000  # so that a very wide file costs no more


@dataclass(frozen=True)
class Limits:
    cells: float = math.inf
    unpacked_bytes: int = 2_000_000_000  # of a workbook
    workbook_memory: int = 4_000_000_000

    def check(self, rows: int, width: int) -> None:
        if width > MAX_WIDTH:
            raise InputError(f"The file has {width:,} columns, and the limit is {MAX_WIDTH:,}.")
        if rows * width > self.cells:
            raise InputError(
                f"The table comes to more than the {self.cells:,.0f} cells that the page takes. "
                "The command movieclf classify takes any number."
            )

    def check_results(self, films: int, genres: int) -> None:
        if films * genres > self.cells:
            raise InputError(
                f"{films:,} films in {genres:,} genres make more than the {self.cells:,.0f} "
                "probabilities that the page takes. The command movieclf classify takes any number."
            )


NO_LIMITS = Limits()
PAGE_LIMITS = Limits(cells=2_000_000, unpacked_bytes=100_000_000, workbook_memory=300_000_000)


@dataclass(frozen=True, eq=False)
class Cells:
    """Row i is the file's row i + 1. A cell that a short row lacks is null, an empty one ""."""

    columns: list[pa.Array]
    separator: str  # empty for a workbook

    def head(self) -> list[list[str | None]]:
        rows = min(HEAD, HEAD_CELLS // len(self.columns))
        columns = (column[:rows].to_pylist() for column in self.columns)
        return [list(row) for row in zip(*columns, strict=True)]

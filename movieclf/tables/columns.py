"""What can be seen in one column: its name, its kind of cells, and whether they repeat."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from movieclf.core.arrays import Array
from movieclf.core.lazy import lazy
from movieclf.learning.model import MAX_GENRES
from movieclf.tables.layout import Sheet
from movieclf.tables.numerals import looks_numeric, rough_number
from movieclf.tables.vocabulary import no_genre_among
from movieclf.text.names import column_key, genre_key, words

SAMPLE_CELLS = 40_000
FEW = 20  # different whole numbers that can still be classes


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    name: str  # its words; empty if the file gave it none
    cells: list[str]  # all of them, or an even sample of a long table
    rows: Array  # where those stand

    @lazy
    def keys(self) -> list[str | None]:
        """Each cell as a genre, or None for a blank."""
        keys = {cell: genre_key(cell) for cell in set(self.cells)}
        blank = no_genre_among(keys.values())
        return [None if keys[cell] in blank else keys[cell] for cell in self.cells]

    @lazy
    def known(self) -> list[str]:
        return [key for key in self.keys if key is not None]

    @lazy
    def distinct(self) -> set[str]:
        return set(self.known)

    @lazy
    def numeric(self) -> bool:
        """Mostly numbers, so that one bad cell is reported and does not cost the column."""
        sample = self.known[:: 1 + len(self.known) // 200]
        mostly = 2 * sum(map(looks_numeric, sample)) >= len(sample) > 0
        return mostly or (self.is_scene_count and any(self.cells))

    @property
    def is_scene_count(self) -> bool:
        return column_key(self.name) in ("fight", "kiss")

    @property
    def has_blanks(self) -> bool:
        return len(self.known) < len(self.cells)

    @property
    def repeats(self) -> bool:
        return 2 <= len(self.distinct) <= min(MAX_GENRES, 0.7 * len(self.cells))

    @lazy
    def classes(self) -> list[int]:
        """Its values in order, if they are a few whole numbers that repeat."""
        few = 2 <= len(self.distinct) <= min(FEW, len(self.known) / 2)
        whole = few and all(len(k) < 10 and k.removeprefix("-").isdecimal() for k in self.distinct)
        return sorted(map(int, self.distinct)) if whole and not self.is_scene_count else []

    @property
    def counts_up(self) -> bool:
        """Whether it goes up by one from each row to the next."""
        steps = (rough_number(cell) - row for cell, row in zip(self.cells, self.rows, strict=True))
        first = next(steps)
        return all(step == first for step in steps)

    def is_called(self, names: frozenset[str]) -> bool:
        """By one of these names or, unless it holds counts, by a name with one of them in it."""
        in_part = names & set(self.name.split()) and (self.classes or not self.numeric)
        return self.name in names or bool(in_part)

    def numbers(self, other: "Column") -> bool:
        """Whether this is the other column again, with 0, 1, 2 or 1, 2, 3 for its values."""
        size = len(self.classes)
        if self.classes not in ([*range(size)], [*range(1, size + 1)], [-1, 1]) or other is self:
            return False
        pairs = {pair for pair in zip(self.keys, other.keys, strict=True) if None not in pair}
        return len(pairs) == size == len(other.distinct) > 0


def sampled(sheet: Sheet) -> list[Column]:
    """Rows spread evenly over the table, and the first entries of any column that those miss."""
    size = min(len(sheet), 2000, SAMPLE_CELLS // len(sheet.names))
    even = np.unique(np.linspace(0, len(sheet) - 1, size).astype(int))
    rows = even
    for cells in sheet.columns if len(sheet) > size else ():
        if len(rows) < 2 * size and pc.not_equal(cells.take(even), "").true_count < 10:
            rows = np.union1d(rows, np.flatnonzero(pc.binary_length(cells))[:10])
    columns = []
    for index, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        spoken = "" if name == f"column {index + 1}" else " ".join(words(name)) or name
        columns.append(Column(index, spoken, cells.take(rows).to_pylist(), rows))
    return columns

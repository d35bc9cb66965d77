"""Find the table among a file's cells: its header, its rows, and what is neither."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from movieclf.core.arrays import Array
from movieclf.tables.cells import Cells
from movieclf.tables.numerals import looks_numeric, rough_number
from movieclf.tables.vocabulary import GENRE_NAMES, TITLE_NAMES, TOTAL_NAMES
from movieclf.text.errors import InputError
from movieclf.text.names import unique_names, words
from movieclf.text.notation import counted, listed

Line = list[str]
_SPACE = " \t\r\n\0\xa0\u3000\u200b\ufeff"


@dataclass(frozen=True, eq=False)
class Sheet:
    """Named columns of text, with one row for each film."""

    names: list[str]
    columns: list[pa.Array]
    row_numbers: Array  # as a spreadsheet shows them
    named: bool = True  # false where the file has no header, and the names are ours
    separator: str = ","
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, names: list[str], rows: Sequence[Sequence[str]]) -> "Sheet":
        """From rows of text, numbered as if they stood under a header."""
        columns = [
            pa.array([row[i].strip() for row in rows], pa.string()) for i in range(len(names))
        ]
        return cls(names, columns, np.arange(len(rows)) + 2)

    def __len__(self) -> int:
        return len(self.row_numbers)


def find_sheet(grid: Cells, note: str = "") -> Sheet:
    grid, aside = _without_side_notes(grid)
    cells = grid.head()
    head = [[(cell or "").strip(_SPACE) for cell in row] for row in cells]
    header, first = _header_and_first_row(head)
    columns = [_trimmed(column[first:]) for column in grid.columns]
    filled = [pc.binary_length(column).to_numpy() > 0 for column in columns]
    names = [" ".join(name.split()) for name in ([] if header is None else head[header])]
    if header is not None and grid.separator:
        names = _fitted(names, sum(cell is not None for cell in cells[header]), columns, first)

    rows = np.logical_or.reduce(filled)
    above = [i for i in range(first) if any(head[i]) and i != header]
    rows[remarks := _remarks(columns, filled)] = False
    rows[totals := _total(columns, rows)] = False
    kept = [i for i in range(len(columns)) if filled[i][rows].any() or (names and names[i])]
    if not rows.any():
        raise _no_numbers()
    notes = [text for text in (note, aside) if text]
    if skipped := [str(i + 1) for i in above + sorted(first + i for i in remarks + totals)]:
        notes += [f"Rows left out as titles, units, comments or totals: {listed(skipped)}."]
    return Sheet(
        unique_names([names[i] if names else "" for i in kept]),
        [columns[i] if rows.all() else columns[i].filter(rows) for i in kept],
        np.flatnonzero(rows) + first + 1,
        header is not None,
        grid.separator,
        tuple(notes),
    )


def _without_side_notes(grid: Cells) -> tuple[Cells, str]:
    """Cells beyond an empty column are notes, if they fill less than half of the room there."""
    sizes = [pc.sum(pc.sign(pc.binary_length(column))).as_py() or 0 for column in grid.columns]
    for gap in range(2, len(sizes)):
        beyond, rows = [size for size in sizes[gap:] if size], max(sizes[:gap])
        if sizes[gap] or not 0 < 2 * sum(beyond) < rows * len(beyond):
            continue
        head = (cell for row in Cells(grid.columns[gap:], "").head() for cell in row if cell)
        if not any(" ".join(words(cell)) in GENRE_NAMES for cell in islice(head, len(beyond))):
            note = f"Left out as notes: {counted(sum(beyond), 'cell')} beyond an empty column."
            return Cells(grid.columns[:gap], grid.separator), note
    return grid, ""


def _header_and_first_row(head: list[Line]) -> tuple[int | None, int]:
    """Data rows have numbers in the same columns. The header has words in those, above them."""
    numeric = [frozenset(i for i, cell in enumerate(row) if looks_numeric(cell)) for row in head]
    patterns = Counter(filter(None, numeric))
    if not patterns:
        raise _no_numbers()
    usual = max(patterns, key=lambda pattern: patterns[pattern] * len(pattern))
    start = next(i for i, pattern in enumerate(numeric) if pattern >= usual)
    size = sum(map(bool, head[start]))

    def texts(index: int) -> list[tuple[int, str]]:
        return [(i, cell) for i, cell in enumerate(head[index]) if cell and i not in usual]

    def has_name(index: int, names: frozenset[str]) -> bool:
        return any(" ".join(words(cell)) in names for _, cell in texts(index))

    def recurs(index: int) -> bool:  # a film's genre does; a column's name does not
        return any(row[i] == cell for i, cell in texts(index) for row in head[index + 1 :])

    def is_header(index: int) -> bool:
        row, filled = head[index], sum(map(bool, head[index]))
        worded = sum(bool(row[i]) and i not in numeric[index] for i in usual)
        if 2 * filled <= size or (row[0].startswith("#") and filled < size):
            return False
        if has_name(index, GENRE_NAMES | TITLE_NAMES):
            return 2 * worded >= len(usual)
        return 2 * worded >= len(usual) and len(numeric[index]) < worded and not recurs(index)

    run: list[int] = []
    for index in filter(is_header, range(start)):
        run = [*run, index] if run and run[-1] == index - 1 else [index]
    if run:  # a row of group names above, or of units below, has fewer different words
        header = max(run, key=lambda i: len(set(head[i]) - {""}) - len(numeric[i]))
        unnamed = all(re.fullmatch(r"\W*|[(\[].*", cell) for _, cell in texts(header + 1))
        return header, header + 1 + (unnamed and not numeric[header + 1])
    if start + 1 < len(head) and has_name(start, GENRE_NAMES) and not recurs(start):
        return start, start + 1  # a header such as: title, 2019, 2020, genre
    while start and 2 * sum(map(bool, head[start - 1])) > size:
        if not (numeric[start - 1] & usual or recurs(start - 1)):
            break
        start -= 1  # a row with a bad cell is still data
    return None, start


def _fitted(names: Line, width: int, columns: list[pa.Array], first: int) -> Line:
    """The header's names, once no row is longer than its `width` cells."""
    for column in columns[width:]:
        if (row := pc.index(pc.not_equal(column, ""), True).as_py()) < 0:
            continue
        if len(columns) == width + 1 and columns[0][:2].to_pylist() == ["1", "2"]:
            return ["", *names[:width]]  # R leaves its row numbers out of the header
        raise InputError(
            f"Row {first + row + 1} has more cells than the header's {width}. "
            "Put text or numbers that hold the separator in quotes."
        )
    return names


def _remarks(columns: list[pa.Array], filled: list[Array]) -> list[int]:
    """Rows that are only a # comment or a code fence."""
    alone = np.flatnonzero(filled[0] & ~np.logical_or.reduce([*filled[1:], ~filled[0]]))
    marked = pc.match_substring_regex(columns[0].take(alone), "^(#( |$|[^0-9A-Z])|```)")
    return list(alone[marked.to_numpy(zero_copy_only=False)])


def _total(columns: list[pa.Array], rows: Array) -> list[int]:
    """The last row, if it is called a total and holds some column's sum."""
    indices = np.flatnonzero(rows)
    last = [column[indices[-1]].as_py() for column in columns] if len(indices) > 2 else []
    if not any(" ".join(words(cell)) in TOTAL_NAMES for cell in last):
        return []
    for column, cell in zip(columns, last, strict=True):
        tally = (
            pc.value_counts(column.take(indices[:-1])).to_pylist() if looks_numeric(cell) else []
        )
        total = sum(rough_number(item["values"]) * item["counts"] for item in tally)
        if total and np.isclose(total, rough_number(cell), rtol=1e-3):
            return [indices[-1]]
    return []


def _trimmed(column: pa.Array) -> pa.Array:
    column = column.fill_null("") if column.null_count else column
    data = np.frombuffer(column.buffers()[2] or b"", np.int8)  # signed: non-ASCII is below 0
    return pc.utf8_trim(column, _SPACE) if data.min(initial=127) <= ord(" ") else column


def _no_numbers() -> InputError:
    return InputError(
        'The file has no rows of numbers. Give each film a row, such as "Rocky,12,3,Action".'
    )

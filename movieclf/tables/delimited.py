"""Delimited text to cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from movieclf.tables.cells import HEAD, Cells, Limits
from movieclf.tables.numerals import looks_numeric
from movieclf.text.errors import InputError

SEPARATORS = "\t;,|， "
SAMPLE = 200_000  # characters


def read_delimited(text: str, limits: Limits, separator: str | None = None) -> Cells:
    text = text.lstrip("\ufeff")
    if declared := re.match(r'"?sep=(.)"?[;,\t]*(?=[\r\n])', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]  # Excel's own hint
    if not text or text.isspace():
        raise InputError("The file is empty.")
    separator = separator or max(SEPARATORS, key=lambda mark: _fitness(text[:SAMPLE], mark))
    if not separator.isascii():
        text, separator = text.replace(separator, ","), ","
    if separator in '"\r\n\0':
        raise InputError('The "sep=" line names no usable separator. Remove it.')
    text = _without_padding(text, separator)
    width = _usual_width(_records(text[:SAMPLE], separator))[0]
    limits.check(max(text.count("\n"), text.count("\r")), width)
    limits.check(text.count(separator) // 4, 1)  # for rows far longer than the first ones
    try:
        columns = _columns(text, separator, width, limits)
    except (csv.Error, pa.ArrowInvalid):
        raise InputError("A cell runs on and on. Look for a quote that is never closed.") from None
    if '"' in text:
        _refuse_swallowed_rows(columns, separator, width)
    return Cells(columns, separator)


def _records(sample: str, separator: str) -> list[list[str]]:
    """The first rows that hold anything."""
    lines = (line.strip(" \r\n") + "\n" for line in io.StringIO(sample[:130_000], newline=None))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(islice(filter(any, rows), HEAD))


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    widths = Counter(map(len, rows))
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _fitness(sample: str, separator: str) -> tuple[bool, float, bool]:
    """The right separator frees numbers in most rows, and leaves no other between two of them."""
    rows = _records(sample, separator)
    width, regular = _usual_width(rows)
    with_numbers = sum(len(row) > 1 and any(map(looks_numeric, row)) for row in rows)
    cuts_better = sum(any("\t" in cell or ";" in cell for cell in row) for row in rows)
    fit = (2 * with_numbers + regular - 2 * cuts_better) / max(1, len(rows))
    return width > 1 and with_numbers > 0, round(fit - (separator == " "), 1), separator != " "


def _without_padding(text: str, separator: str) -> str:
    """Drop the spaces that align columns or stand before a quote. Quoted text is left alone."""
    if separator == " ":
        return re.sub(
            r'("[^"\r\n]*")|(?:^|(?<=[ \r]))[ ]+| (?= *+(?:\r|$))', r"\1", text, flags=re.M
        )
    if '"' in text and f'{separator} "' in text:
        mark = re.escape(separator)
        return re.sub(rf'("(?:[^"]|"")*+")|(?<={mark}) ++(?=")', r"\1", text)
    return text


def _columns(text: str, separator: str, width: int, limits: Limits) -> list[pa.Array]:
    """pyarrow reads the rows of the usual width; titles and short rows are merged back in."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    data = text.encode(errors="replace")
    table = pyarrow.csv.read_csv(
        pa.py_buffer(data),
        # Row numbers are known only without threads. One block gives each column in one piece.
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=min(len(data) + 1, 1 << 30), column_names=names
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    if not odd:
        return columns

    rows = [next(csv.reader([line], delimiter=separator), []) for line in odd.values()]
    for row in rows:
        while len(row) > width and not row[-1].strip():
            row.pop()
    total, widest = len(table) + len(odd), max(width, *map(len, rows))
    limits.check(total, widest)
    is_odd = np.zeros(total, dtype=bool)
    is_odd[list(odd)] = True
    order = np.where(is_odd, len(table) + is_odd.cumsum(), (~is_odd).cumsum()) - 1
    merged = []
    for usual, unusual in zip_longest(columns, zip_longest(*rows)):
        above = pa.nulls(len(table), pa.string()) if usual is None else usual
        below = pa.array(unusual or [None] * len(odd), pa.string())
        merged.append(pa.concat_arrays([above, below]).take(order))
    return merged


def _refuse_swallowed_rows(columns: list[pa.Array], separator: str, width: int) -> None:
    for column in columns:
        if not re.search(b"[\r\n]", column.buffers()[2] or b""):
            continue
        whole_rows = pc.and_(
            pc.match_substring_regex(column, "[\r\n]"),
            pc.greater_equal(pc.count_substring(column, separator), max(1, width - 1)),
        )
        if (row := pc.index(whole_rows, True).as_py()) >= 0:
            raise InputError(
                f"Row {row + 1} opens a quote that is not closed on that row, and swallows the "
                "rows below it. Close the quote or remove it."
            )

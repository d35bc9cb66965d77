"""Columns of text as CSV in which a spreadsheet finds no formula to run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

BYTE_ORDER_MARK = "\ufeff".encode()  # without it, Excel takes UTF-8 for the local code page
# What a spreadsheet would run as a formula, and the numbers that only look as if it would.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_SIGNED_NUMBER = r"^\s*[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?\s*$"

Column = Any  # a list of strings, or Arrow's array of them


def csv_lines(columns: Sequence[Column], separator: str = ",") -> pa.Buffer:
    """Every cell is quoted if any needs to be, as pyarrow knows no other way."""
    arrays = [pa.array(column, pa.string()) for column in columns]
    texts = [_text_of(array) for array in arrays]
    # A semicolon or tab counts too: Excel may split there, and find a formula after it.
    special = any(mark in text for text in texts for mark in f'"\r\n\t;{separator}'.encode())
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if special else "none"
    )
    table = pa.table(list(map(_harmless, arrays, texts)), names=[""] * len(arrays))
    pyarrow.csv.write_csv(table, out := pa.BufferOutputStream(), options)
    return out.getvalue()


def csv_header(names: Sequence[str], separator: str = ",") -> pa.Buffer:
    return csv_lines([[name] for name in names], separator)


def for_excel(names: Sequence[str], columns: Sequence[Column], separator: str = ",") -> bytes:
    return b"".join([BYTE_ORDER_MARK, csv_header(names, separator), csv_lines(columns, separator)])


def _harmless(column: pa.Array, text: bytes) -> pa.Array:
    if text.isascii() and not any(mark in text for mark in b"=+-@\t\r"):  # most columns
        return column
    formula = pc.match_substring_regex(column, _FORMULA)
    if not formula.true_count:
        return column
    formula = pc.and_not(formula, pc.match_substring_regex(column, _SIGNED_NUMBER))
    return pc.if_else(formula, pc.binary_join_element_wise("'", column, ""), column)


def _text_of(column: pa.Array) -> bytes:
    """All of a column's strings, which Arrow keeps end to end."""
    _, offsets, data = column.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[column.offset, column.offset + len(column)]]
    return bytes(memoryview(data or b"")[start:end])

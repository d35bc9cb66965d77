"""A table's films, classified: the CSV, and what to say about them."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from movieclf.core.arrays import Array
from movieclf.core.blocks import in_blocks
from movieclf.learning.model import Model, too_close
from movieclf.learning.verdict import CLOSE, OUTSIDE
from movieclf.notation import counted, first_few
from movieclf.plain import FORMULA, SIGNED_NUMBER
from movieclf.reading.layout import Sheet
from movieclf.reading.tables import Table

BATCH_CELLS = 2_000_000  # written at once, which bounds the memory that the text takes


@dataclass(frozen=True, eq=False)
class Results:
    table: Table
    model: Model

    @cached_property
    def _judged(self) -> tuple[Array, ...]:
        def judge(rows: slice) -> tuple[Array, Array, Array]:
            counts = self.table.counts[rows]
            probabilities = self.model.predict_proba(counts)
            return probabilities, too_close(probabilities), self.model.far_outside(counts)

        parts = in_blocks(judge, len(self.table.counts), 16 * max(self.model.weights.shape))
        return tuple(np.concatenate(part) for part in zip(*parts, strict=True))

    @property
    def probabilities(self) -> Array:
        return self._judged[0]

    @property
    def doubts(self) -> dict[str, Array]:
        return {CLOSE: self._judged[1], OUTSIDE: self._judged[2]}

    @property
    def summary(self) -> list[str]:
        lines = []
        for doubt, films in self.doubts.items():
            if (rows := self.table.sheet.row_numbers[films]).size:
                plural = "s" * (len(rows) > 1)
                lines.append(
                    f"{counted(len(rows), 'film')} {doubt}: row{plural} {first_few(rows)}."
                )
        return lines

    def csv(self, separator: str = ",") -> Iterator[memoryview]:
        """The file's columns, then the predicted genre and each genre's probability."""
        sheet, genres = self.table.sheet, [str(genre) for genre in self.model.genres]
        added = ["predicted", *(f"p_{genre}" for genre in genres)]
        kept = [i for i, name in enumerate(sheet.names) if not self._is_replaced(i, name, added)]
        names = [*(sheet.names[i] for i in kept), *added]

        def columns(rows: slice) -> list[pa.Array]:
            probabilities = self.probabilities[rows]
            digits = [_digits(column, separator) for column in probabilities.T]
            predicted = _cells(pa.array(genres), separator).take(probabilities.argmax(1))
            return [*(_cells(sheet.columns[i][rows], separator) for i in kept), predicted, *digits]

        yield _lines([_cells(pa.array([name]), separator) for name in names], separator)
        step = BATCH_CELLS // len(names)
        for start in range(0, len(sheet), step):

            def lines(block: slice, start: int = start) -> memoryview:
                rows = slice(start + block.start, start + min(block.stop, step))
                return _lines(columns(rows), separator)

            yield from in_blocks(lines, min(step, len(sheet) - start), 10 * len(names))

    def for_excel(self) -> bytes:
        """With a byte-order mark, and with semicolons for a user whose own file had them."""
        out = io.BytesIO()
        out.write("\ufeff".encode())
        out.writelines(self.csv(_excel_separator(self.table.sheet)))
        return out.getvalue()

    def _is_replaced(self, index: int, name: str, added: list[str]) -> bool:
        """Whether this column is the result of an earlier run."""
        return name in added and index in self.table.roles.left_out


def sheet_as_csv(sheet: Sheet) -> bytes:
    """The table alone, for Excel."""
    separator = _excel_separator(sheet)
    named = zip(sheet.names, sheet.columns, strict=True)
    columns = [_cells(pa.concat_arrays([pa.array([n]), cells]), separator) for n, cells in named]
    return "\ufeff".encode() + _lines(columns, separator)


def _excel_separator(sheet: Sheet) -> str:
    return ";" if sheet.separator == ";" else ","


def _digits(probabilities: Array, separator: str) -> pa.Array:
    """About seven digits, and never 1 for a probability short of it."""
    short_of_one = np.minimum(probabilities.astype(np.float32), np.nextafter(np.float32(1), 0))
    text = pc.cast(pa.array(short_of_one), pa.string())
    return pc.replace_substring(text, ".", ",") if separator == ";" else text


def _cells(column: pa.Array, separator: str) -> pa.Array:
    """Text as CSV cells, with formulas made harmless. Most columns need no work."""
    data = bytes(_text_of(column))
    if not data.isascii() or any(mark in data for mark in b"=+-@\t\r"):
        formula = pc.match_substring_regex(column, FORMULA)
        if formula.true_count:
            formula = pc.and_not(formula, pc.match_substring_regex(column, SIGNED_NUMBER))
            column = pc.if_else(formula, pc.binary_join_element_wise("'", column, ""), column)
    # A semicolon or tab is quoted too: Excel may split there, and find a formula after it.
    special = f'"\r\n\t;{separator}'
    if any(mark in data for mark in special.encode()):
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', "")
        column = pc.if_else(pc.match_substring_regex(column, f"[{special}]"), quoted, column)
    return column


def _lines(columns: list[pa.Array], separator: str) -> memoryview:
    ends = pc.binary_join_element_wise(columns[-1], "", "\n")
    return _text_of(pc.binary_join_element_wise(*columns[:-1], ends, separator))


def _text_of(column: pa.Array) -> memoryview:
    """All of a column's strings, which Arrow keeps end to end."""
    _, offsets, data = column.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[column.offset, column.offset + len(column)]]
    return memoryview(data or b"")[start:end]

"""A table's films, classified: the CSV, and what to say about them."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from movieclf.core.arrays import Array
from movieclf.core.blocks import in_blocks
from movieclf.core.lazy import lazy
from movieclf.learning.model import Model, too_close
from movieclf.learning.reasons import CLOSE, OUTSIDE
from movieclf.tables.layout import Sheet
from movieclf.tables.table import Table
from movieclf.text.notation import counted, percent, row_list
from movieclf.text.spreadsheet import BYTE_ORDER_MARK, csv_header, csv_lines, for_excel

BATCH_CELLS = 2_000_000  # written at once, which bounds the memory that the text takes


@dataclass(frozen=True, eq=False)
class Results:
    table: Table
    model: Model

    @lazy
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
            if (rows := self.table.row_numbers[films]).size:
                lines.append(f"{counted(len(rows), 'film')} {doubt}: {row_list(rows)}.")
        return lines

    def overview(self, most: int) -> dict[str, list[str]]:
        """Columns to show. Films without a genre come first: they are the ones asked about."""
        table = self.table
        films = np.argsort(table.has_genre, kind="stable")[:most].tolist()
        p = self.probabilities[films]
        return {
            "title": [table.title(film) for film in films],
            "given": [table.genres[film] or "" for film in films],
            "predicted": [str(self.model.genres[i]) for i in p.argmax(1)],
            "probability": [percent(value) for value in p.max(1)],
            "note": ["; ".join(d for d, has in self.doubts.items() if has[film]) for film in films],
        }

    def csv(self, separator: str = ",") -> Iterator[pa.Buffer]:
        """The file's columns, then the predicted genre and each genre's probability."""
        sheet, genres = self.table.sheet, [str(genre) for genre in self.model.genres]
        added = ["predicted", *(f"p_{genre}" for genre in genres)]
        kept = [i for i, name in enumerate(sheet.names) if not self._is_replaced(i, name, added)]
        names = [*(sheet.names[i] for i in kept), *added]

        def columns(rows: slice) -> list[pa.Array]:
            cells = [sheet.columns[i][rows] for i in kept]
            films = slice(*self.table.rows.searchsorted([rows.start, rows.stop]))
            probabilities = self.probabilities[films]
            found = [pa.array(genres).take(probabilities.argmax(1))]
            found += [_digits(column, separator) for column in probabilities.T]
            if len(probabilities) < len(cells[0]):  # a row that lacks a count gets empty cells
                places = np.full(len(cells[0]), -1)
                places[self.table.rows[films] - rows.start] = np.arange(len(probabilities))
                found = [c.take(pa.array(places, mask=places < 0)).fill_null("") for c in found]
            return [*cells, *found]

        yield csv_header(names, separator)
        step = BATCH_CELLS // len(names)
        for start in range(0, len(sheet), step):

            def lines(block: slice, start: int = start) -> pa.Buffer:
                rows = slice(start + block.start, start + min(block.stop, step))
                return csv_lines(columns(rows), separator)

            yield from in_blocks(lines, min(step, len(sheet) - start), 10 * len(names))

    def for_excel(self) -> bytes:
        """With a byte-order mark, and with semicolons for a user whose own file had them."""
        out = io.BytesIO()
        out.write(BYTE_ORDER_MARK)
        out.writelines(self.csv(_excel_separator(self.table.sheet)))
        return out.getvalue()

    def _is_replaced(self, index: int, name: str, added: list[str]) -> bool:
        """Whether this column is the result of an earlier run."""
        return name in added and index in self.table.roles.left_out


def sheet_as_csv(sheet: Sheet) -> bytes:
    """The table alone, for Excel."""
    return for_excel(sheet.names, sheet.columns, _excel_separator(sheet))


def _excel_separator(sheet: Sheet) -> str:
    return ";" if sheet.separator == ";" else ","


def _digits(probabilities: Array, separator: str) -> pa.Array:
    """About seven digits, and never 1 for a probability short of it."""
    short_of_one = np.minimum(probabilities.astype(np.float32), np.nextafter(np.float32(1), 0))
    text = pc.cast(pa.array(short_of_one), pa.string())
    return pc.replace_substring(text, ".", ",") if separator == ";" else text

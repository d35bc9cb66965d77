"""Cells to numbers, however the spreadsheet's locale wrote them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from movieclf.core.arrays import Array
from movieclf.learning.model import MAX_MAGNITUDE
from movieclf.tables.vocabulary import NO_COUNT
from movieclf.text.errors import InputError, quoted

_NUMBER = r"[-+]?(?:\d[\d.,]*(?:[ ']\d{3}[\d.,]*)*|[.,]\d+)(?:[eE][-+]?\d+)?"
_UNIT = r"(?P<before>[$€£¥]?) ?(?P<number>{})(?P<after>| ?[%$€£¥]| [^\W\d]{{1,7}}\.?)"
_WITH_UNIT = re.compile(_UNIT.format(_NUMBER), re.ASCII)
_DATE = re.compile(r"\d{1,4}\.\d\d?\.\d{1,4}(?<!\.\d{3})")
_ACCOUNTING = re.compile(rf"\({_NUMBER}\)|{_NUMBER}-")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = {mark: rf"[-+]?[1-9]\d{{0,2}}(?:[{mark} ']\d{{3}})+" for mark in ".,"}

Place = Callable[[int, int], str]  # column and row to words


def looks_numeric(cell: str) -> bool:
    if cell.isdecimal():
        return True
    cell = _tidy(cell[:60])
    return bool(_WITH_UNIT.fullmatch(cell) or _ACCOUNTING.fullmatch(cell)) and not _DATE.fullmatch(
        cell
    )


def rough_number(cell: str) -> float:
    """Enough to tell a row number or a total from a count. NaN for anything else."""
    cell = _tidy(cell).replace(",", ".")
    return float(cell) if _PLAIN.fullmatch(cell) else np.nan


def to_numbers(columns: Sequence[pa.Array], separator: str, place: Place) -> Array:
    """A matrix with these columns, and NaN for a missing count. Any other odd cell is named."""
    counts = np.zeros((len(columns[0]), len(columns)), order="F")
    columns, spelled, missing = list(columns), {}, {}
    for index, column in enumerate(columns):
        if (plain := _plain(column)) is None:
            columns[index], missing[index] = _filled(column)
            plain = _plain(columns[index])
        if plain is None:
            spelled[index] = _Spelled.of(columns[index], separator)
        else:
            counts[:, index] = plain
    marks = set[str]().union(*(column.marks for column in spelled.values()))

    # Where commas may be decimal marks, 1.250 may be more than a thousand.
    if "," in marks or separator in (";", "\t"):
        for index, column in enumerate(columns):
            if index not in spelled and _has_only_grouping_points(column):
                spelled[index], counts[:, index] = _Spelled.of(column, separator), 0
    if spelled and (counts % 1).any():
        marks.add(".")
    marks = marks.union(*(column.marks for column in spelled.values()))

    for index, cells in sorted(spelled.items()):
        found = cells.marks or marks  # a column that gives no sign follows the others
        decimal = "." if "." in found else "," if found else ""
        counts[:, index] = np.array([_value(cell, decimal) for cell in cells.distinct])[cells.codes]
        if (
            bad := np.flatnonzero(np.isnan(counts[:, index]) & ~missing.get(index, np.False_))
        ).size:
            cell = columns[index][bad[0]].as_py()
            raise InputError(f"{place(index, bad[0])}: {_complaint(cell, decimal)}")
    for index, rows in missing.items():
        counts[rows, index] = np.nan
    return counts


def _filled(column: pa.Array) -> tuple[pa.Array, Array]:
    """The column with one of its own cells standing in for each missing one, and where they are."""
    missing = pc.is_in(pc.ascii_lower(column), pa.array(list(NO_COUNT)))
    first = pc.index(missing, False).as_py()
    filled = pc.if_else(missing, column[first] if first >= 0 else "0", column)
    return filled, missing.to_numpy(zero_copy_only=False)


@dataclass(frozen=True, eq=False)
class _Spelled:
    """A column that is not plain numbers. Each distinct cell is looked at once."""

    distinct: list[str]
    codes: Array
    marks: set[str]

    @classmethod
    def of(cls, column: pa.Array, separator: str) -> "_Spelled":
        encoded = column.dictionary_encode()
        cells = _without_unit(encoded.dictionary.to_pylist())
        return cls(cells, encoded.indices.to_numpy(), _decimal_marks(cells, separator))


def _plain(column: pa.Array) -> Array | None:
    try:
        values: Array = pc.cast(column, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return values if np.abs(values).max(initial=0) <= MAX_MAGNITUDE else None


def _has_only_grouping_points(column: pa.Array) -> bool:
    dotted = column.filter(pc.match_substring(column, "."))
    return bool(pc.all(pc.match_substring_regex(dotted, f"^{_GROUPED['.']}$")).as_py())


def _tidy(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'").strip()


def _without_unit(cells: list[str]) -> list[str]:
    """Tidy cells, less a currency sign or unit if they all have the same one."""
    cells = [_tidy(cell) for cell in cells]
    first = _WITH_UNIT.fullmatch(cells[0][:60])
    if not first or not (first["before"] or first["after"]):
        return cells
    before, after = first["before"], first["after"]
    if any(looks_numeric(c) and not (c.startswith(before) and c.endswith(after)) for c in cells):
        return cells
    return [cell.removeprefix(before).removesuffix(after).strip() for cell in cells]


def _decimal_marks(cells: list[str], separator: str) -> set[str]:
    """The marks that some cell can only be using as its decimal point."""
    marks = set()
    for cell in cells:
        if (at := max(cell.rfind("."), cell.rfind(","))) >= 0 and looks_numeric(cell):
            mark, other = cell[at], "," if cell[at] == "." else "."
            if not re.fullmatch(_GROUPED[mark], cell):
                marks.add(mark)
            elif cell.count(mark) > 1:
                marks.add(other)
    if not marks and separator == "," and any(map(str.isdecimal, cells)):
        # Beside a bare 105, "1,200" is no decimal: its last zero would have been dropped.
        return {"." for cell in cells if "," in cell and cell.endswith("0")}
    return marks


def _value(cell: str, decimal: str) -> float:
    """The cell's number, or NaN. With no known decimal mark, neither mark is guessed at."""
    if not decimal and ("." in cell or "," in cell):
        return np.nan
    whole, point, fraction = cell.partition(decimal or ".")
    if not whole.isdecimal() and re.fullmatch(_GROUPED["." if decimal == "," else ","], whole):
        whole = re.sub(r"[., ']", "", whole)
    plain = f"{whole}.{fraction}" if point else whole
    value = float(plain) if "." not in whole and _PLAIN.fullmatch(plain) else np.nan
    return value if abs(value) <= MAX_MAGNITUDE else np.nan


def _complaint(cell: str, decimal: str) -> str:
    if not decimal and any(re.fullmatch(p, _tidy(cell)) for p in _GROUPED.values()):
        return (
            f"{quoted(cell)} could have a decimal mark or a thousands separator. "
            "Save the file without thousands separators, or as xlsx."
        )
    if abs(rough_number(cell)) > MAX_MAGNITUDE:
        return f"{quoted(cell)} is beyond the largest count, 1e100."
    if _ACCOUNTING.fullmatch(cell):
        return f"{quoted(cell)} is not a plain number. Write a negative one as -5."
    if looks_numeric(cell):
        return f"{quoted(cell)} is not written like the other numbers. Enter the number alone."
    return f"{quoted(cell)} is not a number. Enter a count or remove the row."

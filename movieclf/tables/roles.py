"""Decide which column is the title, which the genre, and which hold counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from movieclf.core.arrays import Array
from movieclf.core.lazy import lazy
from movieclf.learning.model import MAX_GENRES
from movieclf.tables.layout import Sheet
from movieclf.tables.numerals import looks_numeric, rough_number
from movieclf.tables.vocabulary import GENRE_NAMES, INDEX_NAMES, NO_GENRE, TITLE_NAMES, YEAR_NAMES
from movieclf.text.errors import InputError, quoted
from movieclf.text.names import column_key, genre_key, words
from movieclf.text.notation import listed

SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Choice:
    """The user's word on the columns, by name or by number from 1. None leaves it to us.

    An empty genre or title means that there is no such column.
    """

    counts: Sequence[str] | None = None
    genre: str | None = None
    title: str | None = None

    def within(self, sheet: Sheet) -> "Choice":
        """What carries over from a training file to another: the names that this one has too."""
        genre, title = (
            name if name and _find(sheet, name) is not None else None
            for name in (self.genre, self.title)
        )
        return Choice(None, genre, title)


@dataclass(frozen=True)
class Roles:
    counts: list[int]
    genre: int | None
    title: int | None
    left_out: dict[int, str]  # with the reason

    def as_choice(self, sheet: Sheet) -> Choice:
        genre, title = ("" if i is None else sheet.names[i] for i in (self.genre, self.title))
        return Choice([sheet.names[i] for i in self.counts], genre, title)


@dataclass(frozen=True, eq=False)
class _Column:
    index: int
    name: str  # its words; empty if the file gave it none
    cells: list[str]  # all of them, or an even sample of a long table
    rows: Array  # where those stand

    @lazy
    def known(self) -> list[str]:
        keys = {cell: genre_key(cell) for cell in set(self.cells)}
        return [keys[cell] for cell in self.cells if keys[cell] not in NO_GENRE]

    @lazy
    def distinct(self) -> int:
        return len(set(self.known))

    @lazy
    def numeric(self) -> bool:
        """Mostly numbers, so that one bad cell is reported and does not cost the column."""
        sample = self.known[:: 1 + len(self.known) // 200]
        mostly = 2 * sum(map(looks_numeric, sample)) >= len(sample) > 0
        return mostly or (self.is_scene_count and any(self.cells))

    @lazy
    def values(self) -> Array:
        numbers = {cell: rough_number(cell) for cell in set(self.cells)}
        return np.array([numbers[cell] for cell in self.cells])

    @property
    def is_scene_count(self) -> bool:
        return column_key(self.name) in ("fight", "kiss")


def find_roles(
    sheet: Sheet, choice: Choice, model_columns: Sequence[str] = (), width: int = 0
) -> Roles:
    """`model_columns` and `width` describe the model that the table is for, if there is one."""
    columns = _sampled(sheet)
    genre, title = (_chosen(sheet, name) if name else None for name in (choice.genre, choice.title))
    counts = None if choice.counts is None else [_chosen(sheet, name) for name in choice.counts]
    if counts is None and model_columns and sheet.named:
        counts = [_matching(sheet, name, model_columns) for name in model_columns]
    given = [index for index in (genre, title, *(counts or ())) if index is not None]
    if twice := [index for index in given if given.count(index) > 1]:
        raise InputError(f"The column {quoted(sheet.names[twice[0]])} can have only one role.")

    free = [column for column in columns if column.index not in given]
    left_out = {c.index: why for c in free if (why := _why_not_data(c, sheet))}
    free = [column for column in free if column.index not in left_out]
    if choice.title is None:
        title = next((c.index for c in free if c.name in TITLE_NAMES), None)
    free = [column for column in free if column.index != title]
    if choice.genre is None:
        all_needed = counts is None and sum(c.numeric for c in free) == width
        genre = _genre(free, sheet, title is not None, all_needed, must_know=not width)
    free = [column for column in free if column.index != genre]
    if choice.title is None and title is None:
        texts = (c for c in free if not c.numeric and 5 * c.distinct >= 3 * len(c.cells))
        title = next((column.index for column in texts), None)
    free = [column for column in free if column.index != title]

    if counts is None:
        numeric = [column for column in free if column.numeric]
        left_out |= dict.fromkeys(_working(numeric, genre), "a calculation beyond the genre")
        counts = [column.index for column in numeric if column.index not in left_out]
    for column in free:
        if column.index not in counts:
            kind = "not used" if column.numeric else "text" if column.known else "empty"
            left_out.setdefault(column.index, kind)
    return Roles(counts, genre, title, dict(sorted(left_out.items())))


def _sampled(sheet: Sheet) -> list[_Column]:
    """Rows spread evenly over the table, and the first entries of any column that those miss."""
    rows = np.unique(np.linspace(0, len(sheet) - 1, min(len(sheet), SAMPLE_ROWS)).astype(int))
    for cells in sheet.columns if len(sheet) > SAMPLE_ROWS else ():
        if pc.not_equal(cells.take(rows), "").true_count < 10:
            rows = np.union1d(rows, np.flatnonzero(pc.binary_length(cells))[:10])
    columns = []
    for index, (name, cells) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        spoken = "" if name == f"column {index + 1}" else " ".join(words(name)) or name
        columns.append(_Column(index, spoken, cells.take(rows).to_pylist(), rows))
    return columns


def _find(sheet: Sheet, name: str) -> int | None:
    for key in str, str.casefold, lambda text: "".join(words(text)) or text, column_key:
        found = [i for i, other in enumerate(sheet.names) if key(other) == key(name.strip())]
        if len(found) == 1:
            return found[0]
    return None


def _chosen(sheet: Sheet, name: str) -> int:
    if (index := _find(sheet, name)) is not None:
        return index
    if re.fullmatch(r"[0-9]{1,4}", name.strip()) and 1 <= int(name) <= len(sheet.names):
        return int(name) - 1
    raise InputError(f"There is no column {quoted(name)}. The file has {_all(sheet.names)}.")


def _matching(sheet: Sheet, name: str, wanted: Sequence[str]) -> int:
    if (index := _find(sheet, name)) is None:
        raise InputError(
            f"The model needs a column {quoted(name)}, and the file has {_all(sheet.names)}. "
            f"Rename the columns, or choose as counts those that stand for {_all(wanted)}."
        )
    return index


def _why_not_data(column: _Column, sheet: Sheet) -> str:
    name, numbers = column.name, column.numeric and not column.is_scene_count
    if name in INDEX_NAMES or name == "#" or name.endswith(" id"):
        return "an index"
    if name in YEAR_NAMES:
        return "a year"
    if "predicted" in sheet.names and re.match("predicted$|p_", sheet.names[column.index]):
        return "an earlier result"
    if not numbers or name in TITLE_NAMES or any(name in names for names in GENRE_NAMES):
        return ""
    values, steps = column.values, column.values - column.rows
    at_edge = column.index in (0, len(sheet.names) - 1)
    if (steps == steps[0]).all() and len(values) >= (5 if at_edge else 10):
        return "an index"
    if sheet.named and not name and column.index == 0 and column.distinct == len(values):
        return "an index"  # pandas leaves it unnamed, and it need not be in order
    known = values[~np.isnan(values)]
    years = known.size and ((known >= 1880) & (known <= 2050) & (known % 1 == 0)).all()
    return "a year" if years else ""


def _genre(
    free: list[_Column], sheet: Sheet, titled: bool, all_needed: bool, must_know: bool
) -> int | None:
    for names in GENRE_NAMES:
        if named := [c for c in free if c.name in names]:
            return named[0].index
    for names in GENRE_NAMES:
        if named := [c for c in free if names & set(c.name.split()) and not c.numeric]:
            return named[0].index
    if asked := [c for c in free if "?" in c.cells and not c.known]:
        return asked[-1].index

    numeric = [column for column in free if column.numeric]
    likely = _genre_like(free, sheet.named, titled)
    if len(likely) > 1 and numeric:  # the one that stands alone on its side of the counts
        sides = ([c for c in likely if (c.index > numeric[0].index) == after] for after in (0, 1))
        likely = [side[0] for side in sides if len(side) == 1] or likely
    if len(likely) > 1 and must_know:
        names_found = _all([sheet.names[column.index] for column in likely])
        raise InputError(f"{names_found} could each be the genre. Choose the genre column.")
    if likely:
        return likely[0].index if len(likely) == 1 else None
    return None if all_needed else _numbered_genre(numeric)


def _genre_like(free: list[_Column], named: bool, titled: bool) -> list[_Column]:
    """Columns of text whose values repeat."""
    texts = [column for column in free if column.known and not column.numeric]
    repeating = [c for c in texts if 2 <= c.distinct <= min(MAX_GENRES, 0.6 * len(c.cells))]
    if repeating or not texts:
        return repeating
    # With too few films for a genre to repeat, it is the text that follows the counts.
    last, first_count = texts[-1], next((c.index for c in free if c.numeric), 0)
    most = 6 if titled or len(texts) > 1 else 4
    return [last] if last.index > first_count and int(named) < last.distinct <= most else []


def _numbered_genre(numeric: list[_Column]) -> int | None:
    """A column of class numbers, at either end of columns that are nothing like it."""

    def is_classes(column: _Column) -> bool:
        values = set(column.values[~np.isnan(column.values)])
        plain = set(range(len(values))), set(range(1, len(values) + 1)), {-1, 1}
        return values in plain and 2 <= len(values) <= min(20, len(column.known) / 2)

    def is_small_counts(column: _Column) -> bool:
        return bool(((column.values % 1 == 0) & (np.abs(column.values) <= 20)).all())

    for column in numeric[-1:] + numeric[:1]:
        others = [other for other in numeric if other is not column]
        if not others or column.is_scene_count or not is_classes(column):
            continue
        unlike = len(others) > 1 and not any(map(is_small_counts, others))
        if unlike or re.match("y$|is ", column.name) or "?" in column.cells:
            return column.index
    return None


def _working(numeric: list[_Column], genre: int | None) -> list[int]:
    """A worked exercise keeps a distance and its rank beside the table, past the genre."""
    if genre is None:
        return []
    before, after = ([c for c in numeric if (c.index > genre) == side] for side in (False, True))
    for side, other in (after, before), (before, after):
        for rank in side if other and len(side[:1] and side[0].cells) >= 5 else []:
            order = np.argsort(rank.values)
            if np.array_equal(rank.values[order], np.arange(1, len(order) + 1)):
                moves = [np.diff(column.values[order]) for column in side if column is not rank]
                if any((move >= 0).all() or (move <= 0).all() for move in moves):
                    return [column.index for column in side]
    return []


def _all(names: Sequence[str]) -> str:
    return listed([quoted(name) for name in names])

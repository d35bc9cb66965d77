"""A file of films to a checked table."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from unicodedata import is_normalized, normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from movieclf.core.arrays import Array
from movieclf.core.lazy import lazy
from movieclf.learning.labels import Labelled, labelled
from movieclf.learning.model import MAX_COLUMNS, MAX_GENRES, Model
from movieclf.tables.arff import is_arff, read_arff
from movieclf.tables.cells import NO_LIMITS, Limits
from movieclf.tables.delimited import read_delimited
from movieclf.tables.layout import Sheet, find_sheet
from movieclf.tables.numerals import to_numbers
from movieclf.tables.roles import Choice, Roles, find_roles
from movieclf.tables.vocabulary import no_genre_among
from movieclf.tables.workbooks import is_workbook, read_workbook
from movieclf.text.errors import InputError, quoted
from movieclf.text.files import decoded, read_bytes
from movieclf.text.names import genre_key
from movieclf.text.notation import counted, listed, row_list


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The films of a sheet. A row with a missing count is no film here."""

    sheet: Sheet
    roles: Roles
    counts: Array
    rows: Array  # each film's place in the sheet

    @property
    def columns(self) -> list[str]:
        """The names of the count columns."""
        return [self.sheet.names[index] for index in self.roles.counts]

    @lazy
    def row_numbers(self) -> Array:
        numbers: Array = self.sheet.row_numbers[self.rows]
        return numbers

    @property
    def skipped(self) -> Array:
        """The numbers of the rows that lack a count."""
        return np.delete(self.sheet.row_numbers, self.rows)

    @lazy
    def titles(self) -> list[str]:
        if self.roles.title is None:
            return [self.title(film) for film in range(len(self.rows))]
        return list(self.cells(self.roles.title).to_pylist())

    def title(self, film: int) -> str:
        """A film's title or, for want of one, its row in the file."""
        column = self.roles.title
        given = column is not None and self.sheet.columns[column][self.rows[film]].as_py()
        return given or f"Row {self.row_numbers[film]}"

    def cells(self, column: int) -> pa.Array:
        cells = self.sheet.columns[column]
        return cells if len(self.rows) == len(cells) else cells.take(self.rows)

    def search(self, text: str) -> list[int]:
        """The films whose title holds `text`, the shortest titles first. Or that row number."""
        if self.roles.title is None:
            digits = text.casefold().removeprefix("row").strip()
            return list(np.flatnonzero(self.row_numbers.astype(str) == digits).tolist())
        titles = self.cells(self.roles.title)
        found = np.flatnonzero(pc.match_substring(titles, text.strip(), ignore_case=True))
        lengths = pc.utf8_length(titles.take(found)).to_numpy()
        return list(found[np.argsort(lengths, kind="stable")].tolist())

    @property
    def genres(self) -> list[str | None]:
        """Each film's genre in its commonest spelling, or None."""
        return self._genres_and_marks[0]

    @lazy
    def _genres_and_marks(self) -> tuple[list[str | None], list[str]]:
        if self.roles.genre is None:
            return [None] * len(self.rows), []
        return _genres(self.cells(self.roles.genre))

    @lazy
    def has_genre(self) -> Array:
        return np.array([genre is not None for genre in self.genres])

    @lazy
    def genre_sizes(self) -> Counter[str]:
        sizes = Counter(self.genres)
        return Counter({genre: size for genre, size in sizes.items() if genre is not None})

    @property
    def first_unlabelled(self) -> int:
        """The first film that has no genre or, failing that, the first film."""
        return int(self.has_genre.argmin())

    def labelled(self) -> Labelled:
        if self.roles.genre is None:
            raise InputError("No genre column was found, so there is nothing to learn. Choose one.")
        if len(self.genre_sizes) > MAX_GENRES:
            raise InputError(
                f"The column {quoted(self.sheet.names[self.roles.genre])} has "
                f"{len(self.genre_sizes):,} different values, and a model takes up to "
                f"{MAX_GENRES} genres. Choose the genre column."
            )
        return labelled(self.counts, self.genres)

    @property
    def model_columns(self) -> list[str]:
        """The names by which another file's columns are matched: none, if this file had none."""
        return self.columns if self.sheet.named else []

    @property
    def reading(self) -> list[str]:
        """How the file was read, in a few lines."""
        names, roles = self.sheet.names, self.roles
        title, genre = ("none" if i is None else names[i] for i in (roles.title, roles.genre))
        if sizes := sorted(self.genre_sizes.items()):
            genre += f" ({listed([f'{name} {size:,}' for name, size in sizes], 6)})"
        if roles.because:
            genre += f", because {roles.because}"
        left_out = [f"{names[index]} ({why})" for index, why in roles.left_out.items()]
        header = "" if self.sheet.named else ", no header"
        lines = [
            f"{counted(len(self.sheet), 'row')}, {self.genre_sizes.total():,} with a genre{header}",
            f"Title: {title}",
            f"Counts: {listed(self.columns, 20)}",
            f"Genre: {genre}",
            f"Left out: {listed(left_out, 20) or 'no column'}",
        ]
        if marks := self._genres_and_marks[1]:
            lines.append(f"Taken to mean no genre: {listed([*map(quoted, marks)])}")
        return [*lines, *self.gaps, *self.sheet.notes]

    @property
    def gaps(self) -> list[str]:
        """A line on the rows that were skipped, if any were."""
        if not (rows := self.skipped).size:
            return []
        return [f"{counted(len(rows), 'row')} skipped for a missing count: {row_list(rows)}."]

    def __repr__(self) -> str:
        return f"Table({'; '.join(self.reading)})"


def read_table(
    path: str | os.PathLike[str],
    *,
    counts: Sequence[str] | None = None,
    genre: str | None = None,
    title: str | None = None,
    model: Model | None = None,
) -> Table:
    """Read CSV, TSV, text, ARFF, xlsx, xls or ods. Print the result to see how it was understood.

    `counts`, `genre` and `title` name columns, where the guess is wrong. With `model`, the counts
    are the model's columns in the model's order.
    """
    return interpret(read_sheet(read_bytes(path)), Choice(counts, genre, title), model)


def read_sheet(data: bytes, limits: Limits = NO_LIMITS) -> Sheet:
    if is_workbook(data):
        return find_sheet(*read_workbook(data, limits))
    text = decoded(data)
    return read_arff(text, limits) if is_arff(text) else find_sheet(read_delimited(text, limits))


def interpret(sheet: Sheet, choice: Choice, model: Model | None = None) -> Table:
    roles = find_roles(sheet, choice, model)
    found = len(roles.counts)
    if not found:
        raise InputError("No column of counts was found. Choose the count columns.")
    if found > MAX_COLUMNS:
        raise InputError(f"The table has {found} count columns, and the limit is {MAX_COLUMNS}.")
    if model and found != (width := len(model.logged)):
        raise InputError(
            f"The model takes {counted(width, 'count column')}, and the file has {found}: "
            f"{listed([quoted(sheet.names[i]) for i in roles.counts])}. Choose the count columns."
        )
    if model and (note := _matching([sheet.names[i] for i in roles.counts], model)):
        in_order = choice.counts is None and not (model.columns and sheet.named)
        start = "With no names to match, the columns were taken in order" if in_order else "Matched"
        sheet = replace(sheet, notes=(*sheet.notes, f"{start}: {note}."))

    def place(column: int, row: int) -> str:
        name = sheet.names[roles.counts[column]]
        return f"Row {sheet.row_numbers[row]}, " + (
            f"column {quoted(name)}" if sheet.named else name
        )

    cells = [sheet.columns[index] for index in roles.counts]
    counts = to_numbers(cells, sheet.separator, place)
    rows = np.flatnonzero(~np.isnan(counts.sum(1)))
    if not rows.size:
        emptiest = sheet.names[roles.counts[np.isnan(counts).sum(0).argmax()]]
        raise InputError(
            f"Every row lacks a count, most often in the column {quoted(emptiest)}. "
            "Fill them in, or choose the count columns."
        )
    return Table(sheet, roles, counts if len(rows) == len(counts) else counts[rows], rows)


def _matching(columns: list[str], model: Model) -> str:
    """Which column stands for which of the model's, where the names differ."""
    pairs = zip(columns, model.column_labels, strict=True)
    return listed([f"{ours} for {theirs}" for ours, theirs in pairs if ours != theirs], 20)


def _genres(column: pa.Array) -> tuple[list[str | None], list[str]]:
    """Each cell's genre, and the marks that were taken to mean none."""
    encoded = pc.dictionary_encode(column)
    spellings, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    keys = [genre_key(spelling) for spelling in spellings]
    usual: dict[str, str | None] = dict.fromkeys(no_genre_among(keys))
    sizes = np.bincount(codes).tolist()

    def preference(index: int) -> tuple[object, ...]:
        text = spellings[index]
        odd = not is_normalized("NFKC", text), text.islower(), text.isupper(), len(text)
        return -sizes[index], *odd, text

    for index in sorted(range(len(keys)), key=preference):
        key, spelling = keys[index], normalize("NFC", " ".join(spellings[index].split()))
        usual.setdefault(key, key if key.lstrip("-").isdecimal() else spelling)
    genres: list[str | None] = np.array([usual[key] for key in keys], dtype=object)[codes].tolist()
    marks = [text for text, key in zip(spellings, keys, strict=True) if text and not usual[key]]
    return genres, sorted(marks)

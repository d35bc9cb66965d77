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
from movieclf.tables.cells import NO_LIMITS, Limits
from movieclf.tables.delimited import read_delimited
from movieclf.tables.layout import Sheet, find_sheet
from movieclf.tables.numerals import to_numbers
from movieclf.tables.roles import Choice, Roles, find_roles
from movieclf.tables.vocabulary import NO_GENRE
from movieclf.tables.workbooks import is_workbook, read_workbook
from movieclf.text.errors import InputError, quoted
from movieclf.text.files import decoded, read_bytes
from movieclf.text.names import genre_key
from movieclf.text.notation import counted, listed


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    sheet: Sheet
    roles: Roles
    counts: Array

    @property
    def columns(self) -> list[str]:
        """The names of the count columns."""
        return [self.sheet.names[index] for index in self.roles.counts]

    @lazy
    def titles(self) -> list[str]:
        if self.roles.title is None:
            return [self.title(row) for row in range(len(self.sheet))]
        return list(self.sheet.columns[self.roles.title].to_pylist())

    def title(self, row: int) -> str:
        """A film's title or, for want of one, its row in the file."""
        given = self.roles.title is not None and self.sheet.columns[self.roles.title][row].as_py()
        return given or f"Row {self.sheet.row_numbers[row]}"

    @lazy
    def genres(self) -> list[str | None]:
        """Each film's genre in its commonest spelling, or None."""
        if self.roles.genre is None:
            return [None] * len(self.sheet)
        return _genres(self.sheet.columns[self.roles.genre])

    @lazy
    def genre_sizes(self) -> Counter[str]:
        sizes = Counter(self.genres)
        return Counter({genre: size for genre, size in sizes.items() if genre is not None})

    @lazy
    def first_unlabelled(self) -> int:
        """The first film that has no genre or, failing that, the first film."""
        return self.genres.index(None) if None in self.genres else 0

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
        left_out = [f"{names[index]} ({why})" for index, why in roles.left_out.items()]
        return [
            f"{counted(len(self.sheet), 'row')}, {self.genre_sizes.total():,} with a genre"
            + ", no header" * (not self.sheet.named),
            f"Title: {title}",
            f"Counts: {listed(self.columns, 20)}",
            f"Genre: {genre}",
            f"Left out: {listed(left_out, 20) or 'no column'}",
            *self.sheet.notes,
        ]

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
    """Read CSV, TSV, text, xlsx, xls or ods. Print the result to see how it was understood.

    `counts`, `genre` and `title` name columns, where the guess is wrong. With `model`, the counts
    are the model's columns in the model's order.
    """
    return interpret(read_sheet(read_bytes(path)), Choice(counts, genre, title), model)


def read_sheet(data: bytes, limits: Limits = NO_LIMITS) -> Sheet:
    if is_workbook(data):
        return find_sheet(*read_workbook(data, limits))
    return find_sheet(read_delimited(decoded(data), limits))


def interpret(sheet: Sheet, choice: Choice, model: Model | None = None) -> Table:
    if not len(sheet):
        raise InputError("The table has no films. Add a row.")
    names, width = (model.columns, len(model.logged)) if model else ([], 0)
    roles = find_roles(sheet, choice, names, width)
    found = len(roles.counts)
    if not found:
        raise InputError("No column of counts was found. Choose the count columns.")
    if found > MAX_COLUMNS:
        raise InputError(f"The table has {found} count columns, and the limit is {MAX_COLUMNS}.")
    if model and found != width:
        raise InputError(
            f"The model takes {counted(width, 'count column')}, and the file has {found}: "
            f"{listed([quoted(sheet.names[i]) for i in roles.counts])}. Choose the count columns."
        )
    if model and not (names and sheet.named) and choice.counts is None:
        note = "With no names to match, the count columns were taken in order."
        sheet = replace(sheet, notes=(*sheet.notes, note))

    def place(column: int, row: int) -> str:
        name = sheet.names[roles.counts[column]]
        return f"Row {sheet.row_numbers[row]}, " + (
            f"column {quoted(name)}" if sheet.named else name
        )

    cells = [sheet.columns[index] for index in roles.counts]
    return Table(sheet, roles, to_numbers(cells, sheet.separator, place))


def _genres(column: pa.Array) -> list[str | None]:
    encoded = pc.dictionary_encode(column)
    spellings, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    keys = [genre_key(spelling) for spelling in spellings]
    usual: dict[str, str | None] = dict.fromkeys(NO_GENRE)
    sizes = np.bincount(codes).tolist()

    def preference(index: int) -> tuple[object, ...]:
        text = spellings[index]
        odd = not is_normalized("NFKC", text), text.islower(), text.isupper(), len(text)
        return -sizes[index], *odd, text

    for index in sorted(range(len(keys)), key=preference):
        key, spelling = keys[index], normalize("NFC", " ".join(spellings[index].split()))
        usual.setdefault(key, key if key.lstrip("-").isdecimal() else spelling)
    genres: list[str | None] = np.array([usual[key] for key in keys], dtype=object)[codes].tolist()
    return genres

"""Which column is the title, which the genre, and which hold counts: as chosen, or as guessed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from movieclf.learning.model import Model
from movieclf.tables.columns import Column, sampled
from movieclf.tables.guess import NOT_DATA, genre_candidates, narrowed
from movieclf.tables.layout import Sheet
from movieclf.tables.vocabulary import GENRE_NAMES, KIND_NAMES, TITLE_NAMES
from movieclf.text.errors import InputError, quoted
from movieclf.text.names import find_column
from movieclf.text.notation import listed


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
            name if name and find_column(name, sheet.names) is not None else None
            for name in (self.genre, self.title)
        )
        return Choice(None, genre, title)


@dataclass(frozen=True)
class Roles:
    counts: list[int]
    genre: int | None
    title: int | None
    left_out: dict[int, str]  # with the reason
    because: str = ""  # why this genre, where there were rivals

    def as_choice(self, sheet: Sheet) -> Choice:
        genre, title = ("" if i is None else sheet.names[i] for i in (self.genre, self.title))
        return Choice([sheet.names[i] for i in self.counts], genre, title)


class GenreInDoubt(InputError):
    def __init__(self, candidates: list[str]) -> None:
        names = listed([quoted(name) for name in candidates], len(candidates), last="or")
        super().__init__(f"The genre could be {names}. Choose the genre column.")
        self.candidates = candidates


def find_roles(sheet: Sheet, choice: Choice, model: Model | None = None) -> Roles:
    """With a `model`, the counts are its columns, in its order."""
    if not len(sheet):
        raise InputError("The table has no films. Add a row.")
    genre, title = (_chosen(sheet, name) if name else None for name in (choice.genre, choice.title))
    counts = None if choice.counts is None else [_chosen(sheet, name) for name in choice.counts]
    if counts is None and model and model.columns and sheet.named:
        counts = model.matched(sheet.names)
    given = [index for index in (genre, title, *(counts or ())) if index is not None]
    if twice := [index for index in given if given.count(index) > 1]:
        raise InputError(f"The column {quoted(sheet.names[twice[0]])} can have only one role.")

    columns, because = sampled(sheet), ""
    free = [column for column in columns if column.index not in given]
    left_out = {c.index: r.reason for r in NOT_DATA[::-1] for c in free if r.holds(c, columns)}
    free = [column for column in free if column.index not in left_out]
    if choice.genre is None:
        spare = not model or counts is not None or sum(c.numeric for c in free) > len(model.logged)
        genre, because = _genre(sheet, columns, free, spare, must_know=not model)
    free = [column for column in free if column.index != genre]
    if choice.title is None:
        titles = [c for c in free if c.name in TITLE_NAMES]
        titles += [c for c in free if not c.numeric and len(c.distinct) >= 0.6 * len(c.cells)]
        title = titles[0].index if titles else None
    free = [column for column in free if column.index != title]

    if counts is None:
        counts = [column.index for column in free if column.numeric]
        twins = [c.index for c in free if genre is not None and c.numbers(columns[genre])]
        if len(twins) == 1 < len(counts):
            counts.remove(twins[0])
            left_out[twins[0]] = "the genre again, as a number"
    for column in free:
        if column.index not in counts:
            kind = "not used" if column.numeric else "text" if column.known else "empty"
            left_out.setdefault(column.index, kind)
    return Roles(counts, genre, title, dict(sorted(left_out.items())), because)


def _genre(
    sheet: Sheet, columns: list[Column], free: list[Column], spare: bool, must_know: bool
) -> tuple[int | None, str]:
    found, because = narrowed(genre_candidates(free, spare), columns)
    # A lone 0/1 column amid the counts is as likely to be one of them.
    amid = [c for c in free[1:-1] if c.numeric and not c.is_called(GENRE_NAMES | KIND_NAMES)]
    if len(found) == 1 and (because or found[0] not in amid):
        return found[0].index, because
    if found and must_know:
        raise GenreInDoubt([sheet.names[column.index] for column in found])
    return None, ""


def _chosen(sheet: Sheet, name: str) -> int:
    if (index := find_column(name, sheet.names)) is not None:
        return index
    if re.fullmatch(r"[0-9]{1,4}", name.strip()) and 1 <= int(name) <= len(sheet.names):
        return int(name) - 1
    has = listed([quoted(other) for other in sheet.names])
    raise InputError(f"There is no column {quoted(name)}. The file has {has}.")

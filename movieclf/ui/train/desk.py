"""A viewer's table and what is learned from it. No Streamlit calls."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa

from movieclf.core.lazy import lazy
from movieclf.learning.model import Model
from movieclf.learning.replay import Replay, Snapshot
from movieclf.learning.training import fit
from movieclf.learning.validation import Validation, cross_validate
from movieclf.tables.cells import PAGE_LIMITS
from movieclf.tables.layout import Sheet
from movieclf.tables.results import Results
from movieclf.tables.roles import Choice, Roles, find_roles
from movieclf.tables.samples import SAMPLES
from movieclf.tables.table import Table, interpret
from movieclf.text.errors import InputError
from movieclf.text.names import unique_names
from movieclf.text.notation import exact

EDITABLE_CELLS = 6000
EVERY_STEP_UNTIL = 40  # later steps are kept for the replay one in twenty


@dataclass(eq=False)
class Desk:
    """An edit makes a new desk, so what one has worked out never goes stale."""

    sheet: Sheet
    choice: Choice = field(default_factory=Choice)
    name: str = ""  # of the uploaded file
    # Not cached properties: those share one lock, and a long training would hold up every viewer.
    steps: dict[int, Snapshot] = field(default_factory=dict, init=False)
    _validation: Validation | None = field(default=None, init=False)
    _results: Results | None = field(default=None, init=False)

    @lazy
    def table(self) -> Table:
        return interpret(self.sheet, self.choice)

    @lazy
    def roles(self) -> Roles:
        """The columns' roles, even of a table that has a bad cell."""
        for choice in (
            (self.choice, Choice(genre="")) if len(self.sheet) else ()
        ):  # the genre may be what is in doubt
            with suppress(InputError):
                return find_roles(self.sheet, choice)
        return Roles([], None, None, {})

    @property
    def firm_choice(self) -> Choice:
        """The roles spelled out, so that an edit cannot change the guess."""
        return self.roles.as_choice(self.sheet) if len(self.sheet) else self.choice

    @property
    def is_editable(self) -> bool:
        return len(self.sheet) * len(self.sheet.names) <= EDITABLE_CELLS

    def train(self, progress: Callable[[int], None] = lambda _: None) -> Results:
        if self._results is None:
            films, steps = self.table.labelled(), Replay()
            check_size(self.sheet, len(films.genres))

            def watch(model: Model, loss: float) -> None:
                steps.add(model, loss)
                progress(steps.last)

            model = fit(films, self.table.model_columns, watch)
            self.steps, self._results = steps.snapshots, Results(self.table, model)
        return self._results

    def validate(self, progress: Callable[[float], None]) -> Validation:
        if self._validation is None:
            self._validation = cross_validate(self.table.labelled(), self.table.columns, progress)
        return self._validation

    def edited(self, edits: Mapping[str, Any]) -> "Desk":
        """With st.data_editor's edits applied. Its columns are named by their index."""
        sheet = self.sheet
        rows = [list(row) for row in zip(*(c.to_pylist() for c in sheet.columns), strict=True)]
        rows += [[""] * len(sheet.names) for _ in edits["added_rows"]]
        added = enumerate(edits["added_rows"], len(sheet))
        for row, cells in [*edits["edited_rows"].items(), *added]:
            for column, value in cells.items():
                if column.isdecimal():
                    rows[int(row)][int(column)] = "" if value is None else str(value).strip()
        last = sheet.row_numbers.max(initial=1)
        numbers = np.append(sheet.row_numbers, last + 1 + np.arange(len(edits["added_rows"])))
        kept = [i for i, row in enumerate(rows) if i not in edits["deleted_rows"] and any(row)]
        new = _sheet(
            sheet.names, [rows[i] for i in kept], numbers[kept], sheet.named, sheet.separator
        )
        return Desk(new, self.firm_choice, self.name)

    @lazy
    def as_text(self) -> str | None:
        """For a link: the title, counts and genre as CSV. None if that would be far too long."""
        if not self.is_editable:
            return None
        roles, names = self.roles, self.sheet.names
        columns = [
            [""] * (len(self.sheet) + 1)
            if i is None
            else [names[i], *self.sheet.columns[i].to_pylist()]
            for i in (roles.title, *roles.counts, roles.genre)
        ]
        with suppress(InputError):  # a bad cell travels as it was typed
            for column, values in zip(columns[1:-1], self.table.counts.T, strict=True):
                column[1:] = map(exact, values)
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(zip(*columns, strict=True))
        return out.getvalue().removesuffix("\n")

    @classmethod
    def from_text(cls, text: str) -> "Desk":
        """The reverse of `as_text`. An unnamed first or last column is no title or no genre."""
        try:
            header, *rows = filter(None, csv.reader(io.StringIO(text, newline="")))
        except (csv.Error, ValueError):
            raise InputError("is not a table") from None
        if len(header) < 3 or any(len(row) != len(header) for row in rows):
            raise InputError("needs a title, counts and a genre in every row")
        if len(header) * len(rows) > 2 * EDITABLE_CELLS:
            raise InputError("is too large for a link")
        kept = slice(0 if header[0] else 1, None if header[-1] else -1)
        names = unique_names(header[kept])
        named = not all(re.fullmatch(r"column \d+", name) for name in names)
        sheet = _sheet(names, [row[kept] for row in rows], np.arange(len(rows)) + 2, named)
        title, genre = header[0] and names[0], header[-1] and names[-1]
        return cls(sheet, Choice([n for n in names if n not in (title, genre)], genre, title))


@cache
def sample_desk(name: str) -> Desk:
    return Desk.from_text(SAMPLES[name].csv)


def classify(sheet: Sheet, choice: Choice, model: Model) -> Results:
    check_size(sheet, len(model.genres))
    return Results(interpret(sheet, choice, model), model)


def check_size(sheet: Sheet, genres: int) -> None:
    if len(sheet) * genres > PAGE_LIMITS.cells:
        raise InputError(
            f"{len(sheet):,} films in {genres} genres make more than the {PAGE_LIMITS.cells:,} "
            "probabilities that the page takes. The command movieclf classify takes any number."
        )


def _sheet(
    names: list[str], rows: list[list[str]], numbers: Any, named: bool, separator: str = ","
) -> Sheet:
    columns = [pa.array([row[i] for row in rows], pa.string()) for i in range(len(names))]
    return Sheet(names, columns, numbers, named, separator)

"""A sheet, the user's word on its columns, and what is learned from it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from movieclf.core.lazy import lazy
from movieclf.learning.model import Model
from movieclf.learning.replay import Replay
from movieclf.learning.training import fit
from movieclf.learning.validation import Validation, cross_validate
from movieclf.tables.cells import PAGE_LIMITS
from movieclf.tables.layout import Sheet
from movieclf.tables.results import Results
from movieclf.tables.roles import Choice, Roles, find_roles
from movieclf.tables.samples import SAMPLES
from movieclf.tables.table import Table, interpret, read_sheet
from movieclf.text.errors import InputError
from movieclf.text.notation import exact

EDITABLE_CELLS = 6000


@dataclass(eq=False)
class Study:
    """An edit makes a new study, so what one has worked out never goes stale."""

    sheet: Sheet
    choice: Choice = field(default_factory=Choice)
    name: str = ""  # of the file
    model: Model | None = None  # one to apply, in place of training
    replay: Replay = field(default_factory=Replay, init=False)
    _results: Results | None = field(default=None, init=False)
    _validation: Validation | None = field(default=None, init=False)

    @classmethod
    def of_model(cls, model: Model, name: str) -> "Study":
        """A saved model, with one film from the middle of its training range to start from."""
        counts = model.column_labels
        title = "title" if "title" not in counts else "title of the film"
        middle = [exact(float(f"{value:.3g}")) for value in (model.low + model.high) / 2]
        sheet = Sheet.of([title, *counts], [["New film", *middle]])
        return cls(sheet, Choice(counts, "", title), name, model)

    @lazy
    def table(self) -> Table:
        return interpret(self.sheet, self.choice, self.model)

    @lazy
    def roles(self) -> Roles:
        """The columns' roles, even where a cell is bad or the genre is in doubt."""
        for choice in self.choice, replace(self.choice, genre=""):
            with suppress(InputError):
                return find_roles(self.sheet, choice, self.model)
        return Roles([], None, None, {})

    @property
    def firm_choice(self) -> Choice:
        """The roles spelled out, so that an edit cannot change the guess."""
        return self.roles.as_choice(self.sheet) if self.roles.counts else self.choice

    @property
    def is_editable(self) -> bool:
        return len(self.sheet) * len(self.sheet.names) <= EDITABLE_CELLS

    @property
    def is_learned(self) -> bool:
        return self._results is not None

    def unlearn(self) -> None:
        self._results = None

    def results(self, progress: Callable[[int], None] = lambda _: None) -> Results:
        """Every film classified. `progress` is told each step of the training."""
        if self._results is None:
            PAGE_LIMITS.check_results(
                len(self.sheet), len(self.model.genres if self.model else self.table.genre_sizes)
            )
            self._results = Results(self.table, self.model or self._trained(progress))
        return self._results

    def validation(self, progress: Callable[[float], None]) -> Validation:
        if self._validation is None:
            self._validation = cross_validate(self.table.labelled(), self.table.columns, progress)
        return self._validation

    def with_rows(self, rows: Sequence[Sequence[str]], numbers: Sequence[int]) -> "Study":
        """The same columns and roles, with these cells. Rows that are empty are dropped."""
        kept = [i for i, row in enumerate(rows) if any(cell.strip() for cell in row)]
        columns = Sheet.of(self.sheet.names, [rows[i] for i in kept]).columns
        sheet = replace(self.sheet, columns=columns, row_numbers=np.array(numbers, int)[kept])
        return replace(self, sheet=sheet, choice=self.firm_choice)

    def with_role(self, role: str, value: Any) -> "Study":
        """A column that is given one role loses any other. Counts keep the file's order."""
        before, taken = self.firm_choice, value if role == "counts" else [value]
        counts = value if role == "counts" else set(before.counts or ()) - {value}
        genre, title = ("" if name in taken else name for name in (before.genre, before.title))
        choice = replace(Choice(None, genre, title), **{role: value})
        ordered = [name for name in self.sheet.names if name in counts]
        return replace(self, choice=replace(choice, counts=ordered))

    def _trained(self, progress: Callable[[int], None]) -> Model:
        replay = Replay()

        def watch(model: Model, loss: float) -> None:
            replay.add(model, loss)
            progress(replay.last)

        model = fit(self.table.labelled(), self.table.model_columns, watch)
        self.replay = replay
        return model


@cache
def sample_study(name: str) -> Study:
    return Study(read_sheet(SAMPLES[name].csv.encode()))

"""The rules by which columns are left out and the genre is found, in the order they apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from movieclf.tables.columns import Column
from movieclf.tables.vocabulary import GENRE_NAMES, INDEX_NAMES, KIND_NAMES, TITLE_NAMES, YEAR_NAMES

TOO_FEW_TO_REPEAT = 6  # films with a genre


@dataclass(frozen=True)
class Rule:
    reason: str
    holds: Callable[[Column, Sequence[Column]], object]  # of a column, among all of them


def _is_row_number(column: Column, columns: Sequence[Column]) -> bool:
    if column.index == 0 and not column.name and columns[-1].name:
        return column.numeric and len(column.distinct) == len(column.cells)  # pandas's index
    enough = 5 if column.index == 0 else 10  # rows, for it to be no accident
    return len(column.cells) >= enough and not column.is_scene_count and column.counts_up


def _ends_alone(column: Column, columns: Sequence[Column]) -> bool:
    after_counts = column is columns[-1] and len(columns) > 1 and columns[-2].numeric
    return after_counts and not any(other.classes == [0, 1] for other in columns)


NOT_DATA = (
    Rule("an index", lambda c, _: c.name in INDEX_NAMES or "id" in c.name.split()),
    Rule("a year", lambda c, _: c.name in YEAR_NAMES),
    Rule(
        "an earlier result",
        lambda c, every: (
            (c.name == "predicted" or c.name.startswith("p "))
            and any(other.name == "predicted" for other in every[: c.index + 1])
        ),
    ),
    Rule("the row number", lambda c, every: c.name not in GENRE_NAMES and _is_row_number(c, every)),
)

# Each clue narrows the candidates to those of which it holds, if there are any.
CLUES = (
    Rule("its values repeat", lambda c, _: len(c.distinct) < len(c.cells)),
    Rule("of its name", lambda c, _: c.is_called(GENRE_NAMES)),
    Rule("it is also given as a number", lambda c, every: any(o.numbers(c) for o in every)),
    Rule(
        "it alone has blanks",
        lambda c, every: [o for o in every if o.has_blanks and any(o.cells)] == [c],
    ),
    Rule("of its name", lambda c, _: c.is_called(KIND_NAMES)),
    Rule("it alone follows the counts", _ends_alone),
)


def genre_candidates(free: Sequence[Column], numbers_too: bool) -> list[Column]:
    """Columns named like a genre, and text that repeats. Then 0/1 columns and class numbers."""
    named = [c for c in free if c.is_called(GENRE_NAMES | KIND_NAMES)]
    texts = [c for c in free if not c.numeric and (c.repeats or set(c.cells) == {"?"})]
    found = {*named, *texts}
    if not found:
        after = next((c.index for c in free if c.numeric), 0)
        late = (c for c in free if c.index > after and not c.numeric and c.name not in TITLE_NAMES)
        found = {c for c in late if 2 <= len(c.distinct) <= len(c.known) <= TOO_FEW_TO_REPEAT}
    if numbers_too and not any(
        len(c.distinct) < max(len(c.cells), TOO_FEW_TO_REPEAT) for c in named
    ):
        numeric = [c for c in free if c.numeric]
        edges = [c for c in numeric[-1:] + numeric[:1] if c.classes and len(numeric) > 1]
        found |= {*([] if found else edges[:1]), *(c for c in free if c.classes == [0, 1])}
    twins = {c for c in found if any(c.numbers(other) for other in found if not other.numeric)}
    return [c for c in free if c in found - twins]


def narrowed(candidates: list[Column], columns: Sequence[Column]) -> tuple[list[Column], str]:
    """The candidates that the clues leave, and the last clue that told any apart."""
    reason = ""
    for clue in CLUES:
        if 0 < len(left := [c for c in candidates if clue.holds(c, columns)]) < len(candidates):
            candidates, reason = left, clue.reason
    return candidates, reason

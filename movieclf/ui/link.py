"""State ⇄ query parameters. No Streamlit calls."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlencode, urlsplit

from movieclf.core.formats import FORMATS
from movieclf.scores.pasted import parse_scores, scores_as_text
from movieclf.tables.samples import SAMPLES
from movieclf.tables.study import Study
from movieclf.teaching.examples import EXAMPLES
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import exact, listed
from movieclf.ui import packing
from movieclf.ui.packing import PACKED, ScoreFile, TooLarge
from movieclf.ui.state import MAX_NAMES, MAX_SCENES, TABS, UPLOAD, State

# In characters. Each leaves a hundred for the address itself.
MAX_ADDRESS = 1900
MAX_SHARED = 5900
LONGEST_TRIED = 20_000  # a longer paste is not even shortened to see if it fits
# What a link gives up when it is too long.
BULKY = {
    "x": "the numbers",
    "films": "the table",
    "answer": "the answer",
    "names": "the class names",
    "at": "the spot",
}


@dataclass(frozen=True)
class Parameter:
    read: Callable[[str], Any]  # raises InputError, whose message follows the value
    write: Callable[[Any], str] = str  # may raise TooLarge


@dataclass(frozen=True)
class Opened:
    state: State
    problems: list[str]


Texts = dict[str, str | None]  # None for what is too large to write


def decode(query: Mapping[str, str]) -> Opened:
    """A bad parameter is named and skipped; the others still apply."""
    values, problems = {}, []
    for name, text in query.items():
        try:
            if name in PARAMETERS:
                values[name] = PARAMETERS[name].read(text)
            elif meant := get_close_matches(name.lower()[:20], PARAMETERS, 1, 0.75):
                raise InputError(f"is not a parameter of this app, though {meant[0]} is")
        except InputError as error:
            problems.append(f"In the link, {quoted(f'{name}={text}')} {error}, so it was ignored.")
    start = _start(values.get("example"), "x" in values or "x" in omitted(query))
    return Opened(replace(start, **values).settled(), problems)


def omitted(query: Mapping[str, str]) -> list[str]:
    """The parameters that a link says it left out."""
    return [name for name in query.get("omitted", "").split(",") if name in BULKY]


def written(state: State, write: Callable[[str, Any], str | None] | None = None) -> Texts:
    """The text of each parameter that the link needs. `write` may remember long ones."""
    start = replace(_start(state.example, False), example=None)
    changed = {name for name in PARAMETERS if getattr(state, name) != getattr(start, name)}
    if "x" in changed:  # which by itself would open the Vector tab
        changed.add("tab")
    return {n: (write or text_of)(n, getattr(state, n)) for n in PARAMETERS if n in changed}


def text_of(name: str, value: Any) -> str | None:
    try:
        return PARAMETERS[name].write(value)
    except TooLarge:
        return None


def fitted(texts: Texts, limit: int, private: Collection[str] = ()) -> dict[str, str]:
    """The parameters, less the private ones and then the longest until the rest fits."""
    query = {
        name: text
        for name, text in texts.items()
        if text is not None and len(text) <= limit and name not in private
    }
    while len(urlencode(query, safe=",")) > limit:
        del query[max(BULKY, key=lambda name: len(urlencode({"": query.get(name, "")})))]
    left_out = [name for name in texts if name not in query]
    return query | {"omitted": ",".join(left_out)} if left_out else query


def address(base: str, query: Mapping[str, str]) -> str:
    parts = urlsplit(base)
    # A chat program would take a final comma or full stop for punctuation.
    text = re.sub(r"[,.]$", lambda end: f"%{ord(end[0]):X}", urlencode(query, safe=","))
    return parts._replace(path=parts.path or "/", query=text).geturl()


def _start(example: str | None, has_numbers: bool) -> State:
    if example:
        return State().with_example(example)
    return State(tab="vector") if has_numbers else State()


def _one_of(options: Collection[str]) -> Parameter:
    def read(text: str) -> str:
        if text.strip().lower() not in options:
            raise InputError(f"is not {listed(list(options), last='or')}")
        return text.strip().lower()

    return Parameter(read)


def _number(what: str, low: float, high: float, whole: bool = False) -> Parameter:
    def read(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high or (whole and value % 1):
            raise InputError(f"is not {what}")
        return int(value) if whole else value + 0.0

    return Parameter(read, str if whole else exact)


def index_below(size: int) -> Parameter:
    return _number(f"a whole number from 0 to {size - 1:,}", 0, size - 1, whole=True)


def _several(one: Parameter) -> Parameter:
    return Parameter(
        lambda text: tuple(map(one.read, text.split(","))),
        lambda values: ",".join(map(one.write, values)),
    )


def _read_x(text: str) -> str | ScoreFile:
    """Bad numbers stay as they are: the Vector tab names the fault, and they can be corrected."""
    if PACKED.fullmatch(text):
        return packing.unpack_scores(text)
    if len(text) <= LONGEST_TRIED and text == _respaced(text, ","):
        return _respaced(text, ", ")
    return text


def _write_x(x: str | ScoreFile) -> str:
    if isinstance(x, ScoreFile):
        return packing.pack_scores(x)
    if len(x) > packing.MAX_UNPACKED:
        raise TooLarge
    return _respaced(x, ",") if len(x) <= LONGEST_TRIED else x


def _respaced(text: str, separator: str) -> str:
    """The numbers and their format, without what was around them."""
    try:
        scores = parse_scores(text)
    except InputError:
        return text
    return scores_as_text(scores.values, separator, scores.format)


def _read_films(text: str) -> Study:
    return packing.unpack_study(text) if PACKED.fullmatch(text) else packing.study_from_csv(text)


def _read_names(text: str) -> str:
    if len(text) > MAX_NAMES:
        raise InputError(f"is longer than {MAX_NAMES:,} characters")
    return text


_SWITCH = Parameter(lambda text: _one_of(("0", "1")).read(text) == "1", lambda _: "1")
_SCENES = index_below(MAX_SCENES + 1)
_INDEX = _number("a whole number, 0 or more", 0, 10**9, whole=True)
COUNT = _number("a number from -1e100 to 1e100", -1e100, 1e100)

PARAMETERS = {
    "tab": _one_of(TABS),
    "fights": _SCENES,
    "kisses": _SCENES,
    "x": Parameter(_read_x, _write_x),
    "dtype": _one_of(FORMATS),
    "t": _number("a finite number, 0 or more", 0, 1e308),
    "sum": _one_of(("once", "stepwise")),
    "names": Parameter(_read_names),
    "row": _INDEX,
    "true_class": _INDEX,
    "b": _number("a finite number", -1e308, 1e308),
    "answer": Parameter(str),
    "example": _one_of(EXAMPLES),
    "reveal": _SWITCH,
    "table": _one_of([*SAMPLES, UPLOAD]),
    "films": Parameter(_read_films, packing.pack_study),
    "film": _INDEX,
    "at": _several(COUNT),
    "axes": _several(_INDEX),
    "step": _INDEX,
    "present": _SWITCH,
}

"""State ⇄ query parameters. No Streamlit calls."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode, urlsplit

from movieclf.core.formats import FORMATS
from movieclf.scores.pasted import parse_scores, scores_as_text
from movieclf.tables.samples import SAMPLES
from movieclf.teaching.examples import EXAMPLES
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import exact, listed
from movieclf.ui.state import MAX_NAMES, MAX_SCENES, TABS, UPLOAD, ScoreFile, State
from movieclf.ui.train.desk import Desk

MAX_QUERY = 1900  # characters, which leaves a hundred for the address
LONGEST_TRIED = 20_000  # a longer paste is not even shortened to see if it fits
# What a link gives up when it is too long.
BULKY = {
    "x": "the numbers",
    "films": "the table",
    "answer": "the answer",
    "names": "the class names",
    "at": "the spot",
}
_NOT_OURS = ("embed", "embed_options", "fbclid", "gclid")


@dataclass(frozen=True)
class Parameter:
    read: Callable[[str], Any]  # raises InputError, whose message follows the value
    write: Callable[[Any], str] = str


@dataclass(frozen=True)
class Opened:
    state: State
    problems: list[str]
    omitted: list[str]  # parameters that the link says it left out


def decode(query: Mapping[str, str]) -> Opened:
    """A bad parameter is named and skipped; the others still apply."""
    values, problems = {}, []
    for name, text in query.items():
        try:
            if name in PARAMETERS:
                values[name] = PARAMETERS[name].read(text)
            elif name not in ("omitted", *_NOT_OURS) and not name.startswith("utm_"):
                raise InputError("is not a parameter of this app")
        except InputError as error:
            problems.append(f"In the link, {quoted(f'{name}={text}')} {error}, so it was ignored.")
    start = example_state(State(), values["example"]) if "example" in values else State()
    if "x" in values:
        start = replace(start, tab="vector")
    omitted = [name for name in query.get("omitted", "").split(",") if name in BULKY]
    return Opened(without_stale_example(replace(start, **values)), problems, omitted)


def encode(state: State) -> dict[str, str]:
    """The parameters that differ from the defaults, less any that would make the link too long."""
    default, query, omitted = State(), {}, []
    for name, parameter in PARAMETERS.items():
        if (value := getattr(state, name)) != getattr(default, name):
            try:
                query[name] = parameter.write(value)
            except _TooLong:
                omitted.append(name)
    if "x" in query:
        query = {"tab": state.tab, **query}
        if state.dtype is None and (named := _named_format(state.x)):
            query["dtype"] = named
    while len(urlencode(query)) > MAX_QUERY:
        omitted.append(max(BULKY, key=lambda name: len(urlencode({"": query.get(name, "")}))))
        del query[omitted[-1]]
    return query | ({"omitted": ",".join(omitted)} if omitted else {})


def address(base: str, query: Mapping[str, str]) -> str:
    parts = urlsplit(base)
    # A chat program would take a final comma or full stop for punctuation.
    text = re.sub(r"[,.]$", lambda end: f"%{ord(end[0]):X}", urlencode(query, safe=","))
    return parts._replace(path=parts.path or "/", query=text).geturl()


def example_state(state: State, name: str) -> State:
    example = EXAMPLES[name]
    blank = replace(state, names="", sum="once", row=None, true_class=None, b=None, reveal=False)
    return replace(
        blank, tab="vector", example=name, x=example.x, dtype=example.dtype, t=example.temperature
    )


def without_stale_example(state: State) -> State:
    """An example's question and answer hold only for its own numbers."""
    if state.example is None:
        return state
    example = EXAMPLES[state.example]
    if (state.x, state.dtype, state.t) == (example.x, example.dtype, example.temperature):
        return state
    return replace(state, example=None, reveal=False)


class _TooLong(Exception):
    pass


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

    return Parameter(read, exact)


def _several(one: Parameter) -> Parameter:
    return Parameter(
        lambda text: tuple(map(one.read, text.split(","))),
        lambda values: ",".join(map(one.write, values)),
    )


def _read_x(text: str) -> str:
    """Bad numbers stay as they are: the Vector tab names the fault, and they can be corrected."""
    try:
        values = parse_scores(text).values
    except InputError:
        return text
    return scores_as_text(values) if text == scores_as_text(values, ",") else text


def _write_x(x: str | ScoreFile) -> str:
    if isinstance(x, ScoreFile) or len(x) > LONGEST_TRIED:
        raise _TooLong
    try:
        return scores_as_text(parse_scores(x).values, ",")
    except InputError:
        return x


def _named_format(x: str | ScoreFile) -> str | None:
    try:
        named = (x.scores if isinstance(x, ScoreFile) else parse_scores(x)).format
    except InputError:
        return None
    return named.name if named else None


def _write_films(desk: Desk) -> str:
    if desk.as_text is None:
        raise _TooLong
    return desk.as_text


def _read_names(text: str) -> str:
    if len(text) > MAX_NAMES:
        raise InputError(f"is longer than {MAX_NAMES:,} characters")
    return text


_SWITCH = Parameter(lambda text: _one_of(("0", "1")).read(text) == "1", lambda _: "1")
_SCENES = Parameter(_number(f"a whole number from 0 to {MAX_SCENES:,}", 0, MAX_SCENES, True).read)
_INDEX = Parameter(_number("a whole number, 0 or more", 0, 10**9, True).read)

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
    "films": Parameter(Desk.from_text, _write_films),
    "film": _INDEX,
    "at": _several(_number("a list of counts", -1e100, 1e100)),
    "axes": _several(_INDEX),
    "step": _INDEX,
    "present": _SWITCH,
}

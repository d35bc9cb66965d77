"""The Vector tab: any numbers in, the comparison and the diagnosis out."""

import csv
from dataclasses import replace
from functools import partial

import streamlit as st

from movieclf.core.formats import DEFAULT_FORMAT
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.scores.npy import read_scores
from movieclf.scores.pasted import Scores, parse_scores
from movieclf.teaching.examples import EXAMPLES, Example
from movieclf.text.errors import InputError
from movieclf.text.names import unique_names
from movieclf.text.notation import counted
from movieclf.ui import (
    capacity,
    comparison,
    findings,
    history,
    lessons,
    link,
    markup,
    session,
    wiring,
)
from movieclf.ui.packing import ScoreFile
from movieclf.ui.picture import Painter, failures
from movieclf.ui.state import MAX_NAMES, State
from movieclf.ui.widgets import (
    Layout,
    drawer,
    explaining_errors,
    fitted,
    format_picker,
    layout,
    number_box,
    refusals,
    uploader,
)

PRESETS = ("1000, 5000, 10000", "0.2, 3, 10", "1000, 1001, 1002")
MAX_FILE_VALUES = 1_000_000
BYTES_PER_SCORE = 120  # with the steps of both formulas, for one long row


def show(state: State) -> None:
    parts, scores = layout(), None
    with parts.inputs:
        _input(state)
    with parts.picture, explaining_errors():
        if not refusals("x", "t", "b"):
            scores = _scores(state.x)
            if state.example and not state.reveal:
                _question(EXAMPLES[state.example])
            else:
                _result(state, scores, parts)
    with parts.settings:
        _settings(state, scores)


def _scores(x: str | ScoreFile) -> Scores:
    if isinstance(x, ScoreFile):
        return x.scores
    return session.memo("scores", x, lambda: _held(parse_scores(x)))


def _held(scores: Scores) -> Scores:
    size = scores.values.nbytes + BYTES_PER_SCORE * scores.values.shape[-1]
    capacity.hold(scores, size, session.current())
    return scores


def _enter(x: str | ScoreFile | None) -> None:
    """The row and the true class stay wherever the new numbers have them."""
    mine = session.current()
    try:
        values = _scores(mine.state.x if x is None else x).values  # None: a preset, clicked again
    except InputError as error:
        return session.refuse("x", x, str(error))
    mine.refused.pop("x", None)
    limits = {"row": values.size // values.shape[-1], "true_class": values.shape[-1]}
    beyond = [name for name, limit in limits.items() if (getattr(mine.state, name) or 0) >= limit]
    return session.update(x=mine.state.x if x is None else x, **dict.fromkeys(beyond))


def _open(name: str, data: bytes) -> None:
    _enter(ScoreFile(name, _held(read_scores(data, MAX_FILE_VALUES))))


def _clear() -> None:
    _enter(State.x)
    session.current().held.pop("x", None)
    session.current().memos.clear()
    capacity.release()


def _input(state: State) -> None:
    if isinstance(state.x, ScoreFile):
        st.html(markup.prose(state.x.name) + markup.note(f"Shape {state.x.scores.values.shape}"))
        st.button("Clear the file", on_click=_clear)
    else:
        st.text_area("Input vector", height=100, **wiring.showing("x", state.x, _enter))


def _settings(state: State, scores: Scores | None) -> None:
    if not state.present:
        hint = "Paste a list, a printed tensor or spreadsheet cells, then press Ctrl+Enter."
        lost = "" if history.survives_a_reload("x") else "These numbers will not survive a reload."
        st.html(markup.note(hint, lost))
        preset = wiring.showing("preset", state.x if state.x in PRESETS else None, _enter)
        st.pills("Try", PRESETS, size="small", **preset)
    named = scores.format if scores else None
    format_picker(state.dtype or (named or DEFAULT_FORMAT).name)
    if named and state.dtype not in (None, named.name):
        st.button(f"Use the input's own {named}", on_click=session.update, kwargs={"dtype": None})
    with st.container(key="counts", horizontal=True):
        number_box("Temperature", "t", state.t, step=0.1)
        number_box("Shift b", "b", state.b)
    if state.present:
        return
    uploader("Or open a .npy or text file", "score file", _open)
    if more := drawer("Class names and summing", "options", state.sum != "once"):
        more.text_input(
            "Class names",
            max_chars=MAX_NAMES,
            placeholder="cat, dog, bird",
            **wiring.bound("names"),
        )
        when = {"once": "once, at the end", "stepwise": "at every addition"}
        more.radio("Round the sum", list(when), format_func=when.__getitem__, **wiring.bound("sum"))


def _question(example: Example) -> None:
    """The result stays hidden until it is asked for."""
    st.container()  # as in _result, so that the question takes the last verdict's own place
    st.html(markup.headline("Predict first") + markup.question("", example.question))
    st.button("Show the answer", type="primary", on_click=session.update, kwargs={"reveal": True})


def _result(state: State, scores: Scores, parts: Layout) -> None:
    settings = state.dtype, state.t, state.sum
    whole = session.memo(
        "report", (scores, *settings, state.b), lambda: Report.of(scores, *settings, b=state.b)
    )
    rows, classes = whole.rows.shape
    fits = {"row": (state.row or 0) < rows, "true_class": (state.true_class or 0) < classes}
    if "x" not in link.omitted(session.current().query or {}) or state.x != State.x:
        state = fitted(state, fits, f"{counted(rows, 'row')} of {counted(classes, 'score')}")
    else:  # they are meant for the numbers that the link left out
        state = replace(state, row=None, true_class=None)
    index = whole.focus if state.row is None else state.row
    row = session.memo(
        "row", (whole, index, state.names), lambda: whole.row(index, _names(state.names))
    )
    example = EXAMPLES.get(state.example or "")

    with st.container():
        if rows > 1 and findings.batch(whole, index, state.present):
            return
    _picture(row, f"{whole.place(index)}. " if rows > 1 else "", example)
    if example:
        st.html(markup.question(example.question, example.answer))
    elif state.present:
        st.html(markup.prose(row.story))
    with parts.details:
        if state.present:
            comparison.on_request(row)
        else:
            _details(state, whole.looking_at(index, state.true_class), row)


def _picture(row: Row, place: str, example: Example | None) -> None:
    by_sum = bool(example and example.by_sum)
    painter = Painter(row, partial(failures, place=place), by_sum=by_sum)
    comparison.picture(session.memo("picture", (row, by_sum), painter.picture))


def _details(state: State, report: Report, row: Row) -> None:
    if not (state.example and EXAMPLES[state.example].by_sum):
        note = "" if state.example else report.note
        st.html(comparison.story(row, note, report.advice))
    findings.fixes(report.fixes)
    st.html(markup.section("The steps") + comparison.steps(row) + findings.formats(report))
    st.html(markup.section("Go further"))
    findings.loss(report, row)
    lessons.show(state, report, row)


def _names(text: str) -> list[str]:
    cells = next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    return unique_names([name.strip() or f"x{index}" for index, name in enumerate(cells)])

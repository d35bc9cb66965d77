"""The Vector tab: any numbers in, the comparison and the diagnosis out."""

import csv

import streamlit as st

from movieclf.core.formats import DEFAULT_FORMAT
from movieclf.diagnosis.report import Report
from movieclf.scores.npy import read_scores
from movieclf.scores.pasted import Scores, parse_scores, scores_as_text
from movieclf.teaching.examples import EXAMPLES
from movieclf.text.errors import InputError
from movieclf.text.names import unique_names
from movieclf.text.notation import counted
from movieclf.ui import comparison, findings, lessons, markup, session
from movieclf.ui.state import MAX_NAMES, ScoreFile, State
from movieclf.ui.widgets import download, drawer, fitted, format_picker, layout, safe, uploader

PRESETS = ("1000, 5000, 10000", "0.2, 3, 10", "1000, 1001, 1002")
MAX_FILE_VALUES = 1_000_000
MOST_TYPED = 60  # a file of up to this many values goes into the box, and so into the link


def show(state: State) -> None:
    scores = _scores(state.x)
    controls, result, extras = layout()
    with controls:
        _controls(state, scores)
    with result:
        if isinstance(scores, str):
            st.error(safe(scores))
        elif not state.example or _example(state, state.example):
            _result(state, scores)
    if not state.present:
        with extras:
            _extras(state)


def _scores(x: str | ScoreFile) -> Scores | str:
    """The numbers, or what is wrong with them."""

    def parse() -> Scores | str:
        try:
            return x.scores if isinstance(x, ScoreFile) else parse_scores(x)
        except InputError as error:
            return str(error)

    return session.memo("scores", x, parse)


def _enter(x: str | ScoreFile | None) -> None:
    state = session.current().state
    if x is None:  # the active preset was clicked again
        return session.update()
    scores = _scores(x)
    # An example's format was not the viewer's choice, so one named in a paste replaces it.
    follow = state.example and isinstance(scores, Scores) and scores.format
    return session.update(
        x=x, row=None, true_class=None, b=None, dtype=None if follow else state.dtype
    )


def _open(name: str, data: bytes) -> None:
    scores = read_scores(data, MAX_FILE_VALUES)
    if scores.values.size > MOST_TYPED:
        return _enter(ScoreFile(name, scores))
    text = scores_as_text(scores.values.astype(float))
    text = f"[{text}]" if scores.values.ndim == 1 else text
    return _enter(f"array({text}, dtype={scores.format})" if scores.format else text)


def _controls(state: State, scores: Scores | str) -> None:
    named = scores.format if isinstance(scores, Scores) else None
    if isinstance(state.x, ScoreFile):
        st.html(markup.prose(state.x.name) + markup.note(f"Shape {state.x.scores.values.shape}"))
        st.button("Clear the file", on_click=_enter, args=(State.x,))
    else:
        st.text_area("Input vector", height=110, **session.showing("x", state.x, _enter))
    if not state.present:
        hint = "Paste a list, a printed tensor or spreadsheet cells, then press Ctrl+Enter."
        st.html(markup.note(hint))
        preset = session.showing("preset", state.x if state.x in PRESETS else None, _enter)
        st.pills("Try", PRESETS, size="small", **preset)
    format_picker(state.dtype or (named or DEFAULT_FORMAT).name)
    if named and state.dtype not in (None, named.name):
        st.button(f"Use the input's own {named}", on_click=session.update, kwargs={"dtype": None})
    st.number_input("Temperature", 0.0, step=0.1, format="%g", **session.bound("t"))


def _extras(state: State) -> None:
    uploader(
        "Or open a .npy or text file", "score file", ["npy", "txt", "csv", "tsv", "json"], _open
    )
    if more := drawer(
        "Class names and summing", "options", bool(state.names or state.sum != "once")
    ):
        more.text_input(
            "Class names",
            max_chars=MAX_NAMES,
            placeholder="cat, dog, bird",
            **session.bound("names"),
        )
        when = {"once": "once, at the end", "stepwise": "at every addition"}
        more.radio(
            "Round the sum", list(when), format_func=when.__getitem__, **session.bound("sum")
        )
    if "x" in session.omitted() and isinstance(state.x, str):
        st.html(markup.note("These numbers are too many for a link, so the link leaves them out."))
        download("Download the numbers", "scores.txt", lambda: str(state.x))


def _example(state: State, name: str) -> bool:
    """The question and, once asked for, the answer. Until then the result stays hidden."""
    example = EXAMPLES[name]
    if state.reveal:
        st.html(markup.question(example.question, example.answer))
        return True
    st.html(markup.verdict("Predict first"))
    st.html(markup.question("", example.question))
    st.button("Show the answer", type="primary", on_click=session.update, kwargs={"reveal": True})
    return False


def _result(state: State, scores: Scores) -> None:
    def diagnose() -> Report:
        return Report.of(scores, state.dtype, state.t, state.sum)

    report = session.memo("report", (scores, state.dtype, state.t, state.sum), diagnose)
    rows, classes = report.rows.shape
    fits = {"row": (state.row or 0) < rows, "true_class": (state.true_class or 0) < classes}
    state = fitted(state, fits, f"{counted(rows, 'row')} of {counted(classes, 'score')}")
    index = report.focus if state.row is None else state.row
    row = session.memo(
        "row", (report, index, state.names), lambda: report.row(index, _names(state.names))
    )

    if rows > 1:
        findings.batch(report, index, state.present)
    st.html(markup.verdict(f"{report.place(index)}. {row.headline}" if rows > 1 else row.headline))
    comparison.cards(row, state.present)
    if state.present:
        st.html(markup.prose("" if state.example else row.story))
        return
    notes = markup.note(f"{comparison.outline_note(row)} {scores.note}".strip())
    st.html(markup.prose(row.story) + notes + comparison.steps(row))
    findings.formats(report)
    findings.fixes(report.fixes)
    st.html(markup.section("Go further"))
    findings.loss(row, state.true_class)
    lessons.show(state, report, row)


def _names(text: str) -> list[str]:
    names = [
        name.strip()
        for name in next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    ]
    return unique_names([name or f"x{index}" for index, name in enumerate(names)])

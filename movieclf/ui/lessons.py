"""The drawers under a comparison: sweeps, a checked answer, and the worked solution."""

from dataclasses import replace

import streamlit as st

from movieclf.checking.answers import check_answer
from movieclf.diagnosis.judge import Method
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.teaching import worked
from movieclf.teaching.sweeps import Sweep, shift_sweep, sigmoid_note, temperature_sweep
from movieclf.ui import comparison, markup, session
from movieclf.ui.charts.sweep import sweep_chart
from movieclf.ui.state import State
from movieclf.ui.widgets import download, draw, drawer, explaining_errors, safe


def show(state: State, report: Report, row: Row) -> None:
    if box := drawer("Sweep the shift b", "shift sweep", state.b is not None):
        with box, explaining_errors():
            _shift(row, state.b)
    if box := drawer("Sweep the temperature", "temperature sweep"):
        with box, explaining_errors():
            _temperature(row)
    if box := drawer("Check my answer", "check", bool(state.answer)):
        with box, explaining_errors():
            _check(report, state.answer)
    if box := drawer("Download the worked solution", "worked"):
        with box, st.container(horizontal=True):
            download("Markdown with LaTeX", "softmax.md", lambda: worked.as_markdown(row, state.b))
            download("CSV", "softmax.csv", lambda: worked.as_csv(row))
            st.html(markup.note("To save a chart as an image, use the toolbar above it."))


def _shift(row: Row, b: float | None) -> None:
    _draw(row, session.memo("shift sweep", (row, b), lambda: shift_sweep(row, b)))
    st.number_input(
        "Your own shift b", value=None, step=1.0, format="%g", width=240, **session.bound("b")
    )
    if b is not None:
        attempt = Row(row.scores, replace(row.setup, b=b), row.names).attempts["naive"]
        outcome = attempt.sentence or "With this shift the result is right."
        st.html(comparison.step_markup(row, attempt, "With your b") + markup.prose(outcome))


def _temperature(row: Row) -> None:
    methods: list[Method] = ["stable", "naive"]
    method = st.radio("Formula", methods, format_func=str.capitalize, horizontal=True)
    sweep = session.memo("temperature sweep", (row, method), lambda: temperature_sweep(row, method))
    _draw(row, sweep, sigmoid_note(row))


def _draw(row: Row, sweep: Sweep, remark: str = "") -> None:
    names = [row.name(i) for i in sweep.classes]
    colours = [comparison.class_colour(row, i) for i in sweep.classes]
    draw(sweep_chart(sweep, names, colours), key=f"sweep {sweep.symbol}")
    st.html(markup.prose(sweep.summary) + markup.note(remark, "A line stops where it is NaN."))


def _check(report: Report, answer: str) -> None:
    st.text_area("What your code printed for these scores", **session.bound("answer"))
    if not answer.strip():
        return
    scores, temperature = report.scores, report.setup.temperature
    check = session.memo(
        "check", (report, answer), lambda: check_answer(scores, answer, temperature)
    )
    (st.success if check.verdict == "correct" else st.warning)(safe(check.message))
    if check.corrected:
        st.code(check.corrected, wrap_lines=True)

"""The drawers under a comparison: a checked answer, and the downloads."""

import streamlit as st

from movieclf.checking.answers import check_answer, harder_scores
from movieclf.diagnosis.outline import outline
from movieclf.diagnosis.plain_text import laid_out
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.teaching import worked
from movieclf.ui import markup, session, wiring
from movieclf.ui.state import State
from movieclf.ui.widgets import download, drawer, explaining_errors, safe


def show(state: State, report: Report, row: Row) -> None:
    if box := drawer("Check my answer", "check", bool(state.answer)):
        with box, explaining_errors():
            _check(report, state.answer)
    if box := drawer("Download the worked solution or the report", "worked"):
        with box:
            with st.container(horizontal=True):
                download(
                    "Markdown with LaTeX", "softmax.md", lambda: worked.as_markdown(report, row)
                )
                download("CSV", "softmax.csv", lambda: worked.as_csv(report, row))
                download(
                    "Whole report", "report.txt", lambda: laid_out(outline(report, row)) + "\n"
                )
            st.html(markup.note("To save the chart as an image, use the toolbar above it."))


def _check(report: Report, answer: str) -> None:
    st.text_area("What your code printed for these scores", **wiring.bound("answer"))
    if not answer.strip():
        return
    check = check_answer(report.scores, answer, report.setup.temperature)
    (st.success if check.verdict == "correct" else st.warning)(safe(check.message))
    if check.corrected:
        st.code(check.corrected, wrap_lines=True)
    if check.hidden:
        st.html(markup.prose(check.caveat))
        st.button("Load harder numbers", on_click=_harder, args=(report.setup.temperature,))


def _harder(temperature: float) -> None:
    session.open_tab("vector")
    fresh = {"row": None, "true_class": None, "b": 0.0, "answer": ""}
    session.update(x=harder_scores(temperature), t=temperature, **fresh)

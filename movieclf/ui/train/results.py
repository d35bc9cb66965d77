"""Below the map: how good the model is, every film's result, and a second file to classify."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import streamlit as st

from movieclf.learning.validation import FOLDS, Validation
from movieclf.tables.cells import PAGE_LIMITS
from movieclf.tables.layout import Sheet
from movieclf.tables.results import Results, sheet_as_csv
from movieclf.tables.roles import Choice
from movieclf.tables.table import read_sheet
from movieclf.text.errors import InputError
from movieclf.text.notation import counted, number, percent
from movieclf.ui import markup, session
from movieclf.ui.train.desk import Desk, classify
from movieclf.ui.train.source import FILE_TYPES, role_pickers
from movieclf.ui.widgets import download, drawer, explaining_errors, progress, uploader

MOST_ROWS = 500
MOST_IN_TABLE = 6  # genres; a larger confusion matrix gets a grid that scrolls


@dataclass(frozen=True, eq=False)
class _Second:
    name: str
    sheet: Sheet
    choice: Choice


def show(desk: Desk, results: Results) -> None:
    if box := drawer("How good is it?", "validation"):
        with box:
            _validation(desk, [str(genre) for genre in results.model.genres])
    if box := drawer("Every film's result", "results"):
        with box:
            _predictions(results, "Download these results")
    if box := drawer("Classify a second file", "second file", "second" in st.session_state):
        with box:
            _second(results)


def downloads(desk: Desk, results: Results) -> None:
    if "films" in session.omitted():
        st.html(markup.note("This table is too large for a link, so the link leaves it out."))
    with st.container(horizontal=True):
        download("Results CSV", "results.csv", results.for_excel)
        download("Table CSV", "table.csv", lambda: sheet_as_csv(desk.sheet))
        download("Model JSON", "model.json", results.model.to_json)


def _validation(desk: Desk, genres: list[str]) -> None:
    try:
        with progress() as report:
            found = desk.validate(lambda done: report(done, "Cross-validating"))
    except InputError as too_few:
        st.html(markup.prose(str(too_few)))
        return
    lines = [[s.name, f"{s.accuracy:.1%}", number(s.log_loss, 3)] for s in found.methods]
    method = f"{FOLDS}-fold cross-validation on {counted(found.films, 'film')}."
    ties = [
        f"{s.name}: a tie on {counted(s.ties, 'film')}, each scored as a fair guess."
        for s in found.methods
        if s.ties
    ]
    st.html(
        markup.table(["Method", "Accuracy", "Log loss (lower is better)"], lines)
        + markup.note(method, *ties)
    )
    _confusion(found, genres)


def _confusion(found: Validation, genres: list[str]) -> None:
    caption = "Confusion matrix: true genre down, predicted across"
    if len(genres) > MOST_IN_TABLE:
        st.html(markup.note(caption))
        st.dataframe(pd.DataFrame(found.confusion, genres, genres), alt=caption)
        return
    lines = [[g, *(f"{n:,}" for n in row)] for g, row in zip(genres, found.confusion, strict=True)]
    st.html(markup.table(["True genre", *genres], lines, caption))


def _predictions(results: Results, label: str) -> None:
    """The films without a genre first: they are the ones that were asked about."""
    table = results.table
    rows = np.argsort([g is not None for g in table.genres], kind="stable")[:MOST_ROWS].tolist()
    p = results.probabilities[rows]
    shown = {
        "title": [table.title(row) for row in rows],
        "given": [table.genres[row] or "" for row in rows],
        "predicted": [str(results.model.genres[i]) for i in p.argmax(1)],
        "probability": [percent(value) for value in p.max(1)],
        "note": ["; ".join(d for d, films in results.doubts.items() if films[row]) for row in rows],
    }
    st.dataframe(pd.DataFrame(shown), hide_index=True, alt="Each film's predicted genre")
    cut = f"{MOST_ROWS} films are shown; the download has all." * (len(table.counts) > MOST_ROWS)
    st.html(markup.note(cut, *results.summary))
    download(label, "results.csv", results.for_excel)


def _second(results: Results) -> None:
    def keep(second: _Second | None) -> None:
        st.session_state["second"] = second
        session.current().memos.pop("second", None)
        session.update()

    def read(name: str, data: bytes) -> None:
        keep(_Second(name, read_sheet(data, PAGE_LIMITS), Choice()))

    uploader("A table with the same count columns, in any order", "second upload", FILE_TYPES, read)
    if not (second := st.session_state.get("second")):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.prose(second.name))
        st.button("Clear", key="clear second", on_click=keep, args=(None,))
    choice = Choice(
        second.choice.counts or [], second.choice.genre or "", second.choice.title or ""
    )
    with explaining_errors():
        model = results.model
        found = session.memo(
            "second", (second, model), lambda: classify(second.sheet, second.choice, model)
        )
        choice = found.table.roles.as_choice(second.sheet)
        st.html(markup.note(*found.table.reading))
        _predictions(found, "Download the second file's results")
    role_pickers(
        "second", second.sheet.names, choice, lambda new: keep(replace(second, choice=new))
    )

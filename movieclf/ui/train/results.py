"""Below the map: how good the model is, every film's result, and a second file to classify."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from movieclf.learning.model import Model
from movieclf.learning.validation import FOLDS, Validation
from movieclf.tables.results import Results, sheet_as_csv
from movieclf.tables.roles import Choice
from movieclf.tables.study import Study
from movieclf.text.errors import InputError
from movieclf.text.names import find_column
from movieclf.text.notation import counted, number
from movieclf.ui import capacity, markup, session, wiring
from movieclf.ui.train import files
from movieclf.ui.widgets import download, drawer, explaining_errors, progress, safe, uploader

MOST_ROWS = 500
MOST_IN_TABLE = 6  # genres; a larger confusion matrix gets a grid that scrolls


def show(study: Study) -> None:
    results = study.results()
    if not study.model and (box := drawer("How good is it?", "validation")):
        with box:
            _validation(study, [str(genre) for genre in results.model.genres])
    if box := drawer("Every film's result", "results"):
        with box:
            _predictions(study, "Download these results")
    if box := drawer("Classify a second file", "second file", bool(session.current().batch)):
        with box:
            _batch(results.model)


def downloads(study: Study, trained: bool) -> None:
    with explaining_errors(), st.container(horizontal=True):
        download("Table CSV", "table.csv", lambda: sheet_as_csv(study.sheet))
        if trained:
            download("Results CSV", "results.csv", lambda: _results_file(study))
            download("Model JSON", "model.json", study.results().model.to_json)


def _results_file(study: Study) -> bytes:
    with files.room_for(study):
        return study.results().for_excel()


def _validation(study: Study, genres: list[str]) -> None:
    try:
        with progress() as report:
            found = study.validation(lambda done: report(done, "Cross-validating"))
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


def _predictions(study: Study, label: str) -> None:
    results: Results = study.results()
    st.dataframe(
        pd.DataFrame(results.overview(MOST_ROWS)),
        hide_index=True,
        alt="Each film's predicted genre",
    )
    cut = (
        f"{MOST_ROWS} films are shown; the download has all."
        if len(study.sheet) > MOST_ROWS
        else ""
    )
    st.html(markup.note(cut, *results.summary))
    with explaining_errors():
        download(label, "results.csv", lambda: _results_file(study))


def _batch(model: Model) -> None:
    uploader("A table with the same count columns, in any order", "second upload", _open_batch)
    if not (batch := session.current().batch):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.prose(batch.name))
        st.button("Clear", key="clear second", on_click=_keep, args=(None,))
    labels, names = model.column_labels, batch.sheet.names
    own = (
        len(batch.choice.counts or ()) == len(labels)
        and batch.model
        and batch.model.column_labels == labels
    )
    choice = batch.choice if own else Choice()  # columns chosen for another model's do not apply
    study = session.memo(
        "batch", (batch, model), lambda: replace(batch, model=model, choice=choice)
    )
    found = (find_column(label, names) for label in labels)
    matched = list(choice.counts or ("" if i is None else names[i] for i in found))
    with explaining_errors():
        if choice.counts and not all(choice.counts):
            raise InputError("Choose a column of the file for each of the model's.")
        files.learn(study)
        matched = study.table.columns
        st.html(markup.note(*study.table.reading))
        _predictions(study, "Download the second file's results")
    with st.container(horizontal=True):
        for i, label in enumerate(labels):
            chosen = wiring.showing(f"match {i}", matched[i], partial(_match, model, matched, i))
            st.selectbox(safe(f"For {label}"), ["", *names], width=180, **chosen)


def _open_batch(name: str, data: bytes) -> None:
    study = files.opened(name, data)
    if study.model:
        raise InputError("It is a saved model. Open it with the uploader beside the table.")
    _keep(study)


def _match(model: Model, matched: list[str], place: int, name: str) -> None:
    """If the column already stood for another, the two change places."""
    if batch := session.current().batch:
        counts = [matched[place] if other == name else other for other in matched]
        counts[place] = name
        _keep(replace(batch, choice=Choice(counts), model=model))


def _keep(batch: Study | None) -> None:
    session.current().batch = batch
    session.current().memos.pop("batch", None)
    session.update()
    capacity.release()

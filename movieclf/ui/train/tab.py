"""The Train tab: a table of films in; a model, its map and its verdicts out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from movieclf.core.arrays import Array
from movieclf.learning import reasons as verdict
from movieclf.learning.maps import probability_map
from movieclf.learning.model import MAX_MAGNITUDE, Model
from movieclf.tables.results import Results
from movieclf.tables.table import Table
from movieclf.text.notation import number
from movieclf.ui import markup, session
from movieclf.ui.charts import colour
from movieclf.ui.charts.bars import Bar, bar_chart
from movieclf.ui.charts.training import MOST_FILMS, loss_chart, map_chart
from movieclf.ui.state import State
from movieclf.ui.train import results as train_results
from movieclf.ui.train import source as train_table
from movieclf.ui.train.desk import Desk
from movieclf.ui.widgets import draw, drawer, explaining_errors, fitted, layout, progress, safe

MOST_LISTED = 300
MOST_BARS = 6


@dataclass(frozen=True, eq=False)
class _View:
    """What the viewer is looking at."""

    table: Table
    model: Model  # as it was at `step`
    step: int
    axes: tuple[int, int]
    row: int | None  # None for a spot that is no film of the table
    film: Array


def show(state: State) -> None:
    desk = train_table.desk_of(state)
    controls, result, extras = layout("layout" if state.present else "layout-table")
    if not state.present:
        with controls:
            train_table.show(state, desk)
        with extras:
            train_table.upload()
    with result, explaining_errors():
        if not (results := _trained(desk)):
            train_table.reading(desk, failed=True)  # the remedy is often here, so keep it in sight
            return
        view = _view(state, desk)
        doubts = " and ".join(verdict.doubts(view.model, view.film))
        name = "This spot" if view.row is None else view.table.title(view.row)
        st.html(
            markup.verdict(f"{name}: {verdict.headline(view.model, view.film)}")
            + markup.prose(f"It is {doubts}." if doubts else "\xa0")
        )
        _map(view, state.present)
        if state.present:
            with controls:
                _film_picker(view)
            return
        if box := drawer("Replay the training", "replay", state.step is not None):
            with box:
                _replay(desk, view.step)
        with st.container(horizontal=True):
            _film_picker(view)
        _film(view)
        train_results.show(desk, results)
        with extras:
            train_table.reading(desk)
            train_results.downloads(desk, results)


def _trained(desk: Desk) -> Results | None:
    with explaining_errors(), progress() as report:
        return desk.train(lambda step: report(step / (step + 15), f"Training, step {step}"))
    return None


def _view(state: State, desk: Desk) -> _View:
    table = desk.table
    rows, width = table.counts.shape
    fits = {
        "film": state.film is None or state.film < rows,
        "at": state.at is None or len(state.at) == width,
        "axes": state.axes is None or (len(state.axes) == 2 and max(state.axes) < width),
        "step": state.step is None or state.step in desk.steps,
    }
    state = fitted(state, fits, "this table")
    step = max(desk.steps) if state.step is None else state.step
    across, up = state.axes or (0, min(1, width - 1))
    row = table.first_unlabelled if state.film is None else state.film
    film = table.counts[row] if state.at is None else np.array(state.at)
    return _View(table, desk.steps[step].model, step, (across, up), None if state.at else row, film)


def _move(view: _View, counts: dict[int, float]) -> None:
    """Choose the spot with these counts, and the chosen film's in the other columns."""
    spot = [float(counts.get(i, value)) for i, value in enumerate(view.film)]
    session.update(at=tuple(np.clip(spot, -MAX_MAGNITUDE, MAX_MAGNITUDE).tolist()), film=None)


def _map(view: _View, large: bool) -> None:
    table, (across, up) = view.table, view.axes

    def clicked() -> None:
        picked = st.session_state["map"]["selection"]
        for point in picked.get("dot") or ():
            if "row" in point and point["row"] < len(table.counts):
                return session.update(film=int(point["row"]), at=None)
        for point in picked.get("spot") or ():
            if "x" in point:
                return _move(view, {up: point["y"], across: point["x"]})
        return session.update()

    field = probability_map(view.model, table.counts, view.axes, view.film)
    genres = [str(genre) for genre in view.model.genres]
    draw(map_chart(field, table, genres, view.axes, view.film, large), "map", on_select=clicked)
    if large:
        return
    notes = "Click a spot to classify it. Deeper colour is surer; diamonds have no genre."
    notes += " The other columns are held at the ringed film's counts." * (len(view.film) > 2)
    notes += " An even sample of the films is drawn." * (len(table.counts) > MOST_FILMS)
    st.html(markup.note(notes))
    if len(view.film) > 2:
        with st.container(horizontal=True):
            for side, label in enumerate(("Across", "Up")):

                def turn(column: int, side: int = side) -> None:
                    axes = list(view.axes[::-1] if column == view.axes[1 - side] else view.axes)
                    axes[side] = column
                    session.update(axes=tuple(axes))

                chosen = session.showing(
                    f"{label} {hash(tuple(table.columns))}", view.axes[side], turn
                )
                st.selectbox(
                    label, range(len(view.film)), format_func=table.columns.__getitem__, **chosen
                )


def _film_picker(view: _View) -> None:
    """The keyboard's way to what a click on the map does."""
    table = view.table
    rows = sorted({*range(min(len(table.counts), MOST_LISTED)), view.row or 0})
    labels = {f"{table.title(row)} (row {table.sheet.row_numbers[row]})": row for row in rows}
    label = next((text for text, row in labels.items() if row == view.row), None)
    chosen = session.showing(
        "film", label, lambda text: session.update(film=labels.get(text), at=None)
    )
    st.selectbox("Film", list(labels), index=None, placeholder="A spot on the map", **chosen)
    for side, axis in enumerate(dict.fromkeys(view.axes)):

        def typed(count: Any, axis: int = axis) -> None:
            _move(view, {axis: count})

        shown = session.showing(f"count {side}", float(view.film[axis]), typed)
        st.number_input(safe(table.columns[axis]), step=1.0, format="%g", **shown)


def _film(view: _View) -> None:
    model, film = view.model, view.film
    p, genres = model.predict_proba(film), verdict.likeliest(model, film, MOST_BARS)
    bars = [Bar(str(model.genres[i]), p[i], colour(i)) for i in genres]
    draw(bar_chart("Probabilities of the chosen film", bars), "film bars")
    if box := drawer("The scores, worked out", "working"):
        genres = verdict.likeliest(model, film, 4)
        header = ["Term", "Feature", *(str(model.genres[i]) for i in genres)]
        box.html(
            markup.table(
                header, verdict.working(model, film, view.table.columns, genres), words=True
            )
        )


def _replay(desk: Desk, step: int) -> None:
    last = max(desk.steps)
    slider, curve = st.columns(2, vertical_alignment="center", gap="medium")
    if last:
        chosen = session.showing(
            f"step {last}", step, lambda n: session.update(step=None if n == last else n)
        )
        slider.select_slider("Training step", list(desk.steps), **chosen)
    loss = number(desk.steps[step].loss)
    slider.html(markup.note(f"Loss {loss}, penalty included. The map shows this step."))
    with curve:
        draw(loss_chart({n: s.loss for n, s in desk.steps.items()}, step), "loss curve")

"""The Train tab: a table of films in; a model, its map and its reasons out."""

from functools import partial
from typing import Any

import streamlit as st

from movieclf.learning import reasons
from movieclf.tables.study import Study
from movieclf.ui import components, link, markup, session, wiring
from movieclf.ui.charts.training import MOST_FILMS
from movieclf.ui.state import State
from movieclf.ui.train import files, results, source
from movieclf.ui.train.scene import Scene
from movieclf.ui.widgets import (
    draw,
    drawer,
    explaining_errors,
    fitted,
    layout,
    number_box,
    refusals,
)

MOST_LISTED = 300
MOST_BOXES = 12  # more counts than this wait in a drawer


def show(state: State) -> None:
    study, parts = source.study_of(state), layout("layout" if state.present else "layout-table")
    with parts.inputs:
        source.chooser(state)
    scene = None
    with parts.picture:
        with st.container():
            source.question()
        with explaining_errors():
            files.learn(study)
            scene = _scene(study, fitted(state, Scene.fits(study, state), "this table"))
            _picture(scene)
    with parts.settings:
        if not state.present:
            source.table(state, study, failed=scene is None)
            results.downloads(study, trained=scene is not None)
        elif scene:
            _film_picker(scene)
            _count_boxes(scene)
    if scene and not state.present:
        with parts.details:
            _details(scene)
            results.show(study)


def _scene(study: Study, state: State) -> Scene:
    key = study, state.film, state.at, state.axes, state.step, state.present
    return session.memo("scene", key, lambda: Scene(study, state))


def _current() -> Scene | None:
    """For callbacks, which must not hold a table themselves."""
    scene: Scene | None = session.current().memos.get("scene", (None, None))[1]
    return scene


def _picture(scene: Scene) -> None:
    if refusals(*(f"count {i}" for i in range(len(scene.counts)))):
        return
    components.mount("player", scene.player, _clicked)
    draw(scene.map, "map")
    if scene.step is not None:
        draw(scene.losses, "losses")
    with st.container(horizontal=True, vertical_alignment="center"):
        if not scene.state.present:
            notes = ["Click a spot to classify it. Deeper colour is surer; diamonds have no genre."]
            if len(scene.counts) > 2:
                notes.append("The other columns are held at the ringed film's counts.")
            if len(scene.table.counts) > MOST_FILMS:
                notes.append("An even sample of the films is drawn.")
            st.html(markup.note(" ".join(notes)))
        if scene.step is None and scene.study.replay.snapshots:
            st.button("Replay the training", on_click=session.update, kwargs={"step": 0})


def _clicked(message: dict[str, Any]) -> None:
    if "step" in message or not (scene := _current()):
        step = message.get("step")
        session.update(step=None if step is None else abs(int(step)))
    elif "film" in message:
        _choose(abs(int(message["film"])))
    else:
        shares = reversed(list(zip(scene.sides, message["spot"], strict=True)))
        at = scene.moved({side.column: side.value_at(share) for side, share in shares})
        session.update(at=at, film=None)


def _choose(film: int | None) -> None:
    session.current().refused.clear()
    session.update(film=film, at=None)


def _details(scene: Scene) -> None:
    with st.container(horizontal=True):
        _film_picker(scene)
        if len(scene.counts) > 2:
            _axis_pickers(scene)
    _count_boxes(scene)
    if session.current().refused:
        return
    probabilities, pushes = st.columns(2, gap="medium")
    with probabilities:
        st.html(markup.section("Probabilities"))
        draw(scene.probabilities, "genres")
    with pushes, st.container(key="pushes"):
        title, chart = scene.pushes
        st.html(markup.section(title))
        draw(chart, "push bars")
    st.html(markup.prose(scene.similar))
    if box := drawer("The scores, worked out", "working"):
        genres = reasons.likeliest(scene.model, scene.counts, 4)
        lines = reasons.working(scene.model, scene.counts, scene.table.columns, genres)
        header = ["Term", "Feature", *(scene.genres[i] for i in genres)]
        box.html(markup.table(header, lines, words=True))


def _film_picker(scene: Scene) -> None:
    """The keyboard's way to what a click on the map does."""
    table = scene.table
    films = list(range(min(len(table.counts), MOST_LISTED)))
    if len(table.counts) > MOST_LISTED:
        wanted = st.text_input("Find a film by title", key="search", on_change=_found)
        films = table.search(wanted)[:MOST_LISTED] if wanted.strip() else films
        if not films:
            st.html(markup.note("No title has that in it."))
    current = None if scene.state.at else scene.film
    films += [] if current in (None, *films) else [current or 0]
    labels = {f"{table.title(film)} (row {table.row_numbers[film]})": film for film in films}
    label = next((text for text, film in labels.items() if film == current), None)
    chosen = wiring.showing("film", label, lambda text: _choose(labels.get(text)))
    st.selectbox("Film", list(labels), index=None, placeholder="Counts of your own", **chosen)


def _found() -> None:
    scene, wanted = _current(), st.session_state["search"].strip()
    films = scene.table.search(wanted) if scene and wanted else []
    return _choose(films[0]) if films else session.update()


def _axis_pickers(scene: Scene) -> None:
    names, axes = scene.table.columns, [side.column for side in scene.sides]

    def turn(side: int, name: str) -> None:
        turned = axes[::-1] if names.index(name) == axes[1 - side] else [*axes]
        turned[side] = names.index(name)
        session.update(axes=tuple(turned))

    for side, label in enumerate(("Across", "Up")):
        st.selectbox(label, names, **wiring.showing(label, names[axes[side]], partial(turn, side)))


def _count_boxes(scene: Scene) -> None:
    many = len(scene.counts) > MOST_BOXES
    if box := drawer("Change this film's counts", "counts drawer") if many else st.container():
        with box, st.container(key="counts", horizontal=True):
            for i, name in enumerate(scene.table.columns):
                number_box(name, f"count {i}", scene.counts[i], link.COUNT, partial(_changed, i))


def _changed(column: int, count: float) -> None:
    if scene := _current():
        state = session.current().state  # another box may have changed since the scene was made
        others = dict(enumerate(state.at)) if state.at else {}
        session.update(at=scene.moved(others | {column: count}), film=scene.film)

"""The Film tab: scene counts in, a genre out."""

import streamlit as st

from movieclf.core.formats import DEFAULT_FORMAT
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.exercise import GENRES
from movieclf.teaching.films import EXAMPLE_FILMS, TEST_FILMS, Film, film_headline
from movieclf.teaching.frames import Frames
from movieclf.text.notation import mark
from movieclf.ui import comparison, lessons, markup, session, wiring
from movieclf.ui.picture import Painter, Picture
from movieclf.ui.state import MAX_SCENES, State
from movieclf.ui.widgets import drawer, format_picker, layout, number_box, refusals

FILMS = {f"{f.title}: {f.fights} fights, {f.kisses} kisses": f for f in EXAMPLE_FILMS + TEST_FILMS}
COUNTS = {"fights": MAX_SCENES, "kisses": MAX_SCENES}


def worked_out(state: State) -> tuple[Report, Row, Picture]:
    def work() -> tuple[Report, Row, Picture]:
        report = Report.of(Film(state.fights, state.kisses).counts, dtype, b=state.b)
        row = report.row(names=GENRES)
        return report, row, Painter(row, _headlines, COUNTS).picture()

    dtype = state.dtype or DEFAULT_FORMAT.name
    return session.memo("film", (state.fights, state.kisses, dtype, state.b), work)


def show(state: State) -> None:
    (report, row, picture), parts = worked_out(state), layout()
    with parts.inputs, st.container(key="counts", horizontal=True):
        number_box("Fight scenes", "fights", state.fights)
        number_box("Kiss scenes", "kisses", state.kisses)
    with parts.picture:
        if not (refused := refusals("fights", "kisses", "b")):
            comparison.picture(picture)
            st.html(markup.prose(row.story) if state.present else comparison.story(row))
    with parts.settings:
        _settings(state, report.dtype)
    if refused:
        return None
    with parts.details:
        if state.present:
            return comparison.on_request(row)
        st.html(markup.section("The steps") + comparison.steps(row))
        if box := drawer("Why the shift is allowed", "derivation"):
            with box:
                comparison.derivation()
        return lessons.show(state, report, row)


def _headlines(frames: Frames) -> list[str]:
    return list(map(film_headline, *frames.scores.T.tolist(), frames.truth.max(1).tolist()))


def _settings(state: State, dtype: str) -> None:
    def load(label: str | None) -> None:
        film = FILMS.get(label or "", state)
        session.update(fights=film.fights, kisses=film.kisses)

    counts = state.fights, state.kisses
    loaded = next((label for label, f in FILMS.items() if (f.fights, f.kisses) == counts), None)
    chosen = wiring.showing("known film", loaded, load)
    st.selectbox("A film from the exercise", list(FILMS), None, placeholder="Choose one", **chosen)
    format_picker(dtype)
    if not state.present:
        number_box("Shift b, added to both scores", "b", state.b)
        st.html(_TEST_RESULTS)


_TEST_RESULTS = markup.table(
    ["Film", "Scenes", "Result"],
    [
        [f.title, f"{f.fights}, {f.kisses}", f"{mark(f.predicted == f.genre)} {f.headline}"]
        for f in TEST_FILMS
    ],
    "The six test films",
    words=True,
)

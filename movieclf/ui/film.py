"""The Film tab: scene counts in, a genre out."""

import streamlit as st

from movieclf.diagnosis.report import Report
from movieclf.exercise import GENRES
from movieclf.learning.reasons import verdict
from movieclf.tables.samples import example_model
from movieclf.teaching.films import EXAMPLE_FILMS, TEST_FILMS, Film
from movieclf.teaching.worked import CONCLUSION, DERIVATION
from movieclf.ui import comparison, lessons, markup, session
from movieclf.ui.state import MAX_SCENES, State
from movieclf.ui.widgets import format_picker, layout


def show(state: State) -> None:
    film = Film(state.fights, state.kisses)
    report = Report.of(film.counts, state.dtype or "float32")
    row = report.row(names=GENRES)
    controls, result, extras = layout()
    with controls:
        st.number_input("Fight scenes", 0, MAX_SCENES, **session.bound("fights"))
        st.number_input("Kiss scenes", 0, MAX_SCENES, **session.bound("kisses"))
        format_picker(report.dtype)
    if not state.present:
        with extras:
            st.html(markup.note("The two counts are the scores for Action and Love story."))
            _films("Example films", EXAMPLE_FILMS)
            _films("Test films", TEST_FILMS)
    with result:
        st.html(markup.verdict(film.headline))
        comparison.cards(row, state.present)
        if state.present:
            st.html(markup.prose(row.story))
            return
        trained = (
            f"A model trained on the example films says: {verdict(example_model(), film.counts)}."
        )
        notes = markup.note(f"{comparison.outline_note(row)} {trained}")
        st.html(markup.prose(row.story) + notes + comparison.steps(row))
        st.html(markup.section("Why the shift is allowed") + markup.prose(CONCLUSION))
        st.latex(DERIVATION)
        lessons.show(state, report, row)


def _films(label: str, films: tuple[Film, ...]) -> None:
    """Each film with the count rule's result, one click from being loaded."""
    state = session.current().state
    loaded = next((f for f in films if (f.fights, f.kisses) == (state.fights, state.kisses)), None)

    def load(film: Film | None) -> None:
        session.update(**({"fights": film.fights, "kisses": film.kisses} if film else {}))

    def caption(film: Film) -> str:
        mark = "✓" if film.predicted == film.genre else "✗"
        return f"({film.fights}, {film.kisses}) {film.headline} {mark}"

    st.pills(label, films, format_func=caption, **session.showing(label, loaded, load))

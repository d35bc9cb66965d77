"""The page: its top row, and whichever tab is open."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from movieclf.teaching.examples import EXAMPLES
from movieclf.text.notation import listed
from movieclf.ui import components, film, history, link, markup, session, vector, wiring
from movieclf.ui.state import TABS, State
from movieclf.ui.train import tab as train
from movieclf.ui.widgets import safe

VIEWS = {"film": film.show, "vector": vector.show, "train": train.show}


def main() -> None:
    wiring.begin()
    state, mine = history.begin(), session.current()
    if state.tab == "film":  # first, as a pause between elements makes the browser draw twice
        film.worked_out(state)
    if not mine.touched:  # the browser keeps it, and would lay the page out again to take it anew
        st.set_page_config("movieclf: see softmax break", _asset("icon.svg"), "wide")
    sheets = ["style.css", "picture.css", *(["present.css"] if state.present else [])]
    st.html(f"<style>{''.join(map(_asset, sheets))}</style>")
    _top_row(state)
    with st.container():  # always there, so that a message does not move the tabs to a new place
        for problem in mine.problems[:8]:
            st.warning(safe(problem))
    # Tabs report nothing until they are clicked, and sending their value again could undo a click.
    chosen = wiring.showing("tab", TABS[state.tab], _open_tab, loads_late=False)
    tabs = dict(zip(TABS, st.tabs(list(TABS.values()), **chosen), strict=True))
    history.keep()
    with tabs[state.tab]:
        if mine.awaited:
            st.html(markup.note("Restoring your work…"))
        else:
            VIEWS[state.tab](state)
    history.finish()


def _open_tab(label: str) -> None:
    session.open_tab(label.lower())


def _top_row(state: State) -> None:
    mine, query = session.current(), history.shared(state)
    if state.slide is not None:
        mine.slide = state.slide
    # After other numbers were tried, Previous returns to the last slide and Next goes on from it.
    resume = [-1, 0] if mine.slide is None else [mine.slide, mine.slide + 1]
    data = {
        "titles": [example.title for example in EXAMPLES.values()],
        "slide": state.slide,
        "resume": resume,
        "present": state.present,
        "link": link.address(st.context.url or "", query),
        "note": _share_note(state, link.omitted(query)),
    }
    components.mount("header", data, _pressed)


def _pressed(message: dict[str, Any]) -> None:
    if message.get("slide") in range(2 * len(EXAMPLES)):
        session.open_tab("vector")
        session.current().refused.clear()
        session.become(session.current().state.at_slide(message["slide"]))
    else:
        session.update(present=bool(message.get("present")))


def _share_note(state: State, omitted: list[str]) -> str:
    mine, left_out = session.current(), [link.BULKY[name] for name in omitted]
    if state.tab == "train" and mine.batch:
        left_out.append("the second file")
    if mine.refused:
        left_out.append("the value that was refused")
    if left_out:
        return f"The link leaves out {listed(left_out)}. Send that separately."
    if state.private:
        return "The link carries your file: anyone who opens it sees what you see."
    return "Anyone who opens this link sees what you see."


@cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")

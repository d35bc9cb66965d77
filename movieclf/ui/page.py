"""The page: its top row, and whichever tab is open."""

from functools import cache
from pathlib import Path

import streamlit as st

from movieclf.teaching.examples import EXAMPLES
from movieclf.text.notation import listed
from movieclf.ui import film, link, markup, session, vector
from movieclf.ui.state import TABS, State
from movieclf.ui.train import tab as train
from movieclf.ui.widgets import safe

VIEWS = {"film": film.show, "vector": vector.show, "train": train.show}
BRAND = '<div class="brand"><h1>movieclf</h1><span>softmax, and why it needs the shift</span></div>'


def main() -> None:
    st.set_page_config("movieclf: see softmax break", _asset("icon.svg"), "wide")
    state = session.begin()
    st.html(f"<style>{_asset('style.css')}{_asset('present.css') * state.present}</style>")
    _top_row(state)
    with st.container():  # always there, so that a message does not move the tabs to a new place
        for problem in session.current().problems[:8]:
            st.warning(safe(problem))
    chosen = session.showing(
        "tab", TABS[state.tab], lambda label: session.update(tab=label.lower())
    )
    tabs = dict(zip(TABS, st.tabs(list(TABS.values()), **chosen), strict=True))
    with tabs[state.tab]:
        VIEWS[state.tab](state)
    session.finish()


def _top_row(state: State) -> None:
    with st.container(key="top", horizontal=True, vertical_alignment="center"):
        st.html(BRAND)
        examples = st.popover("Examples", key="examples", on_change=session.update)
        if examples.open:
            with examples:
                _examples()
        label = "Stop presenting" if state.present else "Present"
        st.button(
            label, key="present", on_click=session.update, kwargs={"present": not state.present}
        )
        if not state.present:
            with st.popover("Share link", type="primary"):
                _share(state)


def _examples() -> None:
    def load(name: str) -> None:
        st.session_state["examples"] = False
        session.become(link.example_state(session.current().state, name))

    st.html(markup.note("Each asks a question first, and has its own link."))
    for name, example in EXAMPLES.items():
        st.button(example.title, on_click=load, args=(name,), width="stretch")


def _share(state: State) -> None:
    query = session.memo("link", state, lambda: link.encode(state))
    st.code(link.address(st.context.url or "", query), language=None, wrap_lines=True)
    note = "Anyone who opens this link sees what you see."
    if omitted := [link.BULKY[name] for name in session.omitted()]:
        note = f"The link leaves out {listed(omitted)}, for length. Send that as a file."
    st.html(markup.note(note))


@cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")

"""The address bar: read the state from it, and write it back, so that reload and Back work.

An upload never enters the address, and a long paste does not fit. The address holds a random
token for each, and the text is kept in the browser tab's own storage.
"""

import secrets
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from movieclf.text.errors import InputError
from movieclf.text.notation import listed
from movieclf.ui import components, link, session
from movieclf.ui.session import Held
from movieclf.ui.state import State


def begin() -> State:
    """The state for this run: from the address, unless the viewer has used a widget since."""
    mine, query = session.current(), st.query_params.to_dict()
    # The address differs for a new viewer and after Back, but also when an edit overtakes our
    # last write. After a Back, a widget that the browser has yet to reset looks used too.
    went_back = (context := get_script_run_ctx()) and context.is_history_navigation
    if query != mine.query and (went_back or mine.query is None or not mine.touched):
        _read(query)
    elif mine.changed:
        mine.query, mine.problems, mine.awaited = _query(mine.state), [], {}
    return mine.state


def keep() -> None:
    """Hand the browser what the address leaves out, so that it is kept before its result shows.

    For that, the script must be loaded already on the tabs that take files.
    """
    mine = session.current()
    held = [(name, mine.held[name]) for name in link.omitted(mine.query or {}) if name in mine.held]
    texts = {one.token: text for name, one in held if (text := _text(name, one.value))}
    if texts or mine.awaited or mine.state.tab != "film":
        data = {"keep": texts, "want": list(mine.awaited.values())}
        key = "finder" if mine.awaited else "keeper"  # or every rerun would carry the answer again
        components.mount("keeper", data, _found, key)


def finish() -> None:
    """Write the address. It comes last, as the browser would hold up the result for it."""
    mine = session.current()
    query = mine.query or {}
    if mine.changed and query != st.query_params.to_dict():
        st.query_params.from_dict(query)  # one entry in the browser's history
    mine.touched = mine.changed = False


def shared(state: State) -> dict[str, str]:
    """The query of a link for others, which carries uploads too where they fit."""
    return link.fitted(link.written(state, _text), link.MAX_SHARED)


def survives_a_reload(name: str) -> bool:
    return _text(name, getattr(session.current().state, name)) is not None


def _read(query: dict[str, str]) -> None:
    mine, opened = session.current(), link.decode(query)
    mine.state, mine.problems, mine.query = opened.state, opened.problems, query
    mine.changed = False
    mine.refused, mine.awaited, mine.pending = {}, {}, None
    tokens = dict(zip(link.omitted(query), query.get("held", "").split(","), strict=False))
    lost = []
    for name in link.omitted(query):
        if name in mine.held and mine.held[name].token == tokens.get(name):
            mine.state = replace(mine.state, **{name: mine.held[name].value})
        elif tokens.get(name):
            mine.awaited[name] = tokens[name]
        else:
            lost.append(name)
    _report(lost)


def _found(texts: dict[str, Any]) -> None:
    """The browser's answer: the text that it has for each token."""
    mine, lost = session.current(), []
    for name, token in mine.awaited.items():
        try:
            value = link.PARAMETERS[name].read(str(texts[token]))
        except (KeyError, InputError):
            lost.append(name)
        else:
            mine.state, mine.held[name] = replace(mine.state, **{name: value}), Held(token, value)
    mine.awaited = {}
    _report(lost)


def _report(lost: list[str]) -> None:
    if lost:
        session.current().problems.append(
            f"This link does not carry {listed([link.BULKY[name] for name in lost])}, so you see "
            "the default instead. Paste or upload the original."
        )


def _query(state: State) -> dict[str, str]:
    held = session.current().held
    query = link.fitted(link.written(state, _text), link.MAX_ADDRESS, state.private)
    for name in (left_out := link.omitted(query)):
        if name not in held or held[name].value != getattr(state, name):
            held[name] = Held(secrets.token_hex(4), getattr(state, name))
    return query | {"held": ",".join(held[name].token for name in left_out)} if left_out else query


def _text(name: str, value: Any) -> str | None:
    return session.memo(f"text of {name}", value, lambda: link.text_of(name, value))

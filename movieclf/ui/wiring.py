"""Ties widgets and components to the session, even when requests and answers cross."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.common import user_key_from_element_id

from movieclf.ui.session import Listener, current, update


def begin() -> None:
    """Take in what the browser sent. The run that was asked for it may have been stopped."""
    if (context := get_script_run_ctx()) and (sent := context.session_state.get_widget_states()):
        current().drawn = {user_key_from_element_id(widget.id) for widget in sent}
        if any(widget.trigger_value for widget in sent):  # a button, with or without a callback
            current().touched = True
    if not _browser_is_behind():
        current().echoes.clear()
    read_messages()


def _browser_is_behind() -> bool:
    """Whether it sent this request before it heard the last answer, with its new address."""
    return st.query_params.to_dict() != current().query


def listen(key: str, read: Callable[[Any], None]) -> int:
    """Gives the last turn read. What was sent to an earlier session is in the address by now."""
    sent = max((message["turn"] for message in _outbox(key)), default=0)
    return current().listeners.setdefault(key, Listener(read, sent)).turn


def read_messages() -> None:
    for key, listener in list(current().listeners.items()):
        for message in _outbox(key):
            if message["turn"] > listener.turn:
                listener.read(message["body"])
                listener.turn = message["turn"]


def after_messages(callback: Callable[..., None]) -> Callable[..., None]:
    """For a callback that replaces the table, whose last edits must reach it first."""

    def call(*arguments: Any) -> None:
        read_messages()
        callback(*arguments)

    return call


def _outbox(key: str) -> list[dict[str, Any]]:
    return st.session_state.get(key, {}).get("outbox") or []


def showing(
    key: str, value: Any, on_change: Callable[[Any], None], loads_late: bool = True
) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and report what the viewer changes it to.

    Until its script has loaded, a widget is sent its value at every run, or it would start empty.
    Streamlit keeps a callback after its widget has gone, so none may hold a viewer's table.
    """

    def changed() -> None:
        sent = st.session_state[key]
        if _browser_is_behind() and sent in current().echoes.get(key, []):
            return update()  # the viewer did not touch it: it has yet to hear of its new value
        current().echoes.pop(key, None)
        return on_change(sent)

    if refusal := current().refused.get(key):
        value = refusal.value
    if (before := st.session_state.get(key, value)) != value:
        current().echoes.setdefault(key, []).extend([before, value])
    unseen = loads_late and key not in current().drawn
    if unseen or key not in st.session_state or before != value:
        st.session_state[key] = value
    return {"key": key, "on_change": changed}


def bound(name: str) -> dict[str, Any]:
    """Arguments that tie a widget to one field of the state."""
    return showing(name, getattr(current().state, name), lambda value: update(**{name: value}))

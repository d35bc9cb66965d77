"""One viewer's session: the state, and all that the page remembers beside it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.common import user_key_from_element_id

from movieclf.tables.study import Study
from movieclf.ui.state import State

T = TypeVar("T")


@dataclass(frozen=True)
class Refusal:
    """A value that stays in its box, with the reason, while the state stays as it was."""

    value: Any
    reason: str


@dataclass(frozen=True)
class Held:
    """A field that the address leaves out. The address has only the token."""

    token: str
    value: Any


@dataclass(frozen=True)
class Pending:
    """An upload that cannot be used until a question is answered, or it is mended."""

    study: Study
    reason: str
    candidates: list[str]  # for the genre column


@dataclass(eq=False)
class Listener:
    """What to do with a component's messages."""

    read: Callable[[Any], None]
    turn: int  # the last one read


@dataclass(eq=False)
class Session:
    state: State = field(default_factory=State)
    # The address
    query: dict[str, str] | None = None  # as last read or written
    problems: list[str] = field(default_factory=list)  # in it
    touched: bool = False  # a widget was used since then
    changed: bool = False  # and it changed the state
    held: dict[str, Held] = field(default_factory=dict)  # by field
    awaited: dict[str, str] = field(default_factory=dict)  # fields asked of the browser: tokens
    # Beside the state
    refused: dict[str, Refusal] = field(default_factory=dict)  # by widget
    parked: dict[str, dict[str, Any]] = field(default_factory=dict)  # a closed tab's own fields
    shelf: dict[str, Study] = field(default_factory=dict)  # tables kept while another is in use
    pending: Pending | None = None
    batch: Study | None = None  # a second file to classify
    slide: int | None = None  # the last one shown
    uploads: int = 0  # an uploader is emptied by giving it a new key
    drawn: set[str | None] = field(default_factory=set)  # the widgets that the browser reports
    echoes: dict[str, list[Any]] = field(default_factory=dict)  # what a lagging widget may show
    listeners: dict[str, Listener] = field(default_factory=dict)  # by component
    memos: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)

    def forget(self) -> None:
        """Let go of everything. A viewer who comes back is restored from the address."""
        vars(self).update(vars(Session(uploads=self.uploads, listeners=self.listeners)))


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


def current() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    session: Session = st.session_state["session"]
    return session


def update(**changes: Any) -> None:
    """For a widget's callback: change some fields of the state."""
    become(replace(current().state, **changes))


def become(state: State) -> None:
    """A field that changes, by whatever means, loses the value that its box was refused."""
    session = current()
    before, state = session.state, state.settled()
    for name in vars(state):
        if getattr(state, name) != getattr(before, name):
            session.changed = True
            session.refused.pop(name, None)
    session.state, session.touched = state, True


def open_tab(tab: str) -> None:
    """The shift and the answer belong to the numbers of one tab, and wait there."""
    session = current()
    own = {"b": session.state.b, "answer": session.state.answer}
    blank = own if session.state.tab == "train" else {"b": State.b, "answer": State.answer}
    session.parked[session.state.tab] = own
    update(tab=tab, **session.parked.get(tab, blank))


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


def refuse(key: str, value: Any, reason: str) -> None:
    current().refused[key] = Refusal(value, reason)
    update()


def memo(name: str, key: Hashable, compute: Callable[[], T]) -> T:
    """The latest result of that name, for this viewer alone, kept while `key` stays the same."""
    memos = current().memos
    if name not in memos or memos[name][0] != key:
        memos.pop(name, None)  # so that two large results are never held at once
        memos[name] = key, compute()
    result: T = memos[name][1]
    return result

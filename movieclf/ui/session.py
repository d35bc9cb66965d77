"""One viewer's session: the state, and all that the page remembers beside it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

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

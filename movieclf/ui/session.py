"""One viewer's state: read from the address, changed by widgets, and written back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import streamlit as st

from movieclf.text.notation import listed
from movieclf.ui import link
from movieclf.ui.state import State

T = TypeVar("T")


@dataclass
class Session:
    state: State = field(default_factory=State)
    query: dict[str, str] | None = None  # the address as last read or written
    wrote: bool = False  # which of the two
    problems: list[str] = field(default_factory=list)  # in that address
    touched: bool = False  # a widget was used since then
    changed: bool = False  # and it changed the state
    too_long: dict[str, Any] = field(default_factory=dict)  # what the address left out
    memos: dict[str, tuple[Hashable, Any]] = field(default_factory=dict)


def current() -> Session:
    session: Session = st.session_state.setdefault("session", Session())
    return session


def begin() -> State:
    """The state for this run: from the address, unless the viewer has used a widget since."""
    session, query = current(), st.query_params.to_dict()
    # The address differs for a new viewer and after Back, but also when an edit overtakes our
    # last write. Only the last comes with a widget's use after a write: after a Back, a widget
    # that the browser has yet to reset looks used too.
    if query != session.query and not (session.touched and session.wrote):
        session.changed = session.wrote = False
        opened = link.decode(query)
        kept = {name: session.too_long[name] for name in opened.omitted if name in session.too_long}
        session.state, session.query = replace(opened.state, **kept), query
        session.problems = opened.problems
        if lost := [link.BULKY[name] for name in opened.omitted if name not in kept]:
            session.problems += [
                f"This link was too long to carry {listed(lost)}, so you see the default instead. "
                "Paste or upload the original."
            ]
    elif session.changed:
        session.query, session.problems, session.wrote = link.encode(session.state), [], True
        session.too_long |= {name: getattr(session.state, name) for name in omitted()}
    return session.state


def finish() -> None:
    """Write the address. It comes last, as the browser would hold up the result for it."""
    session = current()
    if session.changed and session.query != st.query_params.to_dict():
        st.query_params.from_dict(session.query or {})  # one entry in the browser's history
    session.touched = session.changed = False


def omitted() -> list[str]:
    """The parts of the state that are too long for the address."""
    session = current()
    names = (session.query or {}).get("omitted", "").split(",")
    return [n for n in names if n in link.BULKY and getattr(session.state, n) != getattr(State, n)]


def update(**changes: Any) -> None:
    """For a widget's callback: change some fields of the state."""
    become(replace(current().state, **changes))


def become(state: State) -> None:
    session, state = current(), link.without_stale_example(state)
    session.changed |= state != session.state
    session.state, session.touched = state, True


def showing(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and report what the viewer changes it to."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def bound(name: str) -> dict[str, Any]:
    """Arguments that tie a widget to one field of the state."""
    return showing(name, getattr(current().state, name), lambda value: update(**{name: value}))


def memo(name: str, key: Hashable, compute: Callable[[], T]) -> T:
    """The latest result of that name, for this viewer alone, kept while `key` stays the same."""
    memos = current().memos
    if name not in memos or memos[name][0] != key:
        memos.pop(name, None)  # so that two large results are never held at once
        memos[name] = key, compute()
    result: T = memos[name][1]
    return result

"""The Train tab's table: choose it, upload it, edit it, and say what its columns are."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from movieclf.tables.cells import PAGE_LIMITS
from movieclf.tables.roles import Choice
from movieclf.tables.samples import SAMPLES
from movieclf.tables.table import read_sheet
from movieclf.text.errors import InputError
from movieclf.text.notation import counted
from movieclf.ui import markup, session
from movieclf.ui.state import UPLOAD, State
from movieclf.ui.train.desk import Desk, sample_desk
from movieclf.ui.widgets import drawer, uploader

FILE_TYPES = ["csv", "tsv", "txt", "xlsx", "xls", "ods"]
PREVIEW_CELLS = 3000


@dataclass
class _Editing:
    """st.data_editor reports every edit since it was given its data, so that data must stay put."""

    base: Desk
    latest: Desk
    turn: int


def desk_of(state: State) -> Desk:
    return state.films or sample_desk(_table_in_use(state))


def _table_in_use(state: State) -> str:
    """A link may name an upload that it does not carry."""
    return state.table if state.films or state.table in SAMPLES else State.table


def show(state: State, desk: Desk) -> None:
    _chooser(state)
    (_editor if desk.is_editable else _preview)(desk)
    if state.films and state.table != UPLOAD:
        st.button("Undo all edits", on_click=_discard)


def upload() -> None:
    uploader("Or train on your own table", "table file", FILE_TYPES, _open)


def reading(desk: Desk, failed: bool = False) -> None:
    expanded = failed or bool(desk.name)
    if box := drawer("How the table was read", f"reading {expanded}", expanded):
        with box:
            _roles(desk)


def _shelf() -> dict[str, Desk]:
    """The viewer's upload and edited tables, kept while another is in use."""
    shelf: dict[str, Desk] = st.session_state.setdefault("shelf", {})
    return shelf


def _use(table: str, desk: Desk | None) -> None:
    state = session.current().state
    if state.films and state.table != table:
        _shelf()[state.table] = state.films
    _shelf().pop(table, None)
    session.update(table=table, films=desk, film=None, at=None, axes=None, step=None)


def _open(name: str, data: bytes) -> None:
    _use(UPLOAD, Desk(read_sheet(data, PAGE_LIMITS), name=name))


def _discard() -> None:
    table = session.current().state.table
    session.update(films=None)
    session.current().too_long.pop("films", None)
    _use(*((State.table, _shelf().get(State.table)) if table == UPLOAD else (table, None)))


def _chooser(state: State) -> None:
    titles = {name: sample.title for name, sample in SAMPLES.items()}
    if own := state.films if state.table == UPLOAD else _shelf().get(UPLOAD):
        titles[UPLOAD] = own.name or "The table from the link"
    table = _table_in_use(state)
    chosen = session.showing(
        f"table {titles.get(UPLOAD)}", table, lambda name: _use(name, _shelf().get(name))
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("Table", list(titles), format_func=titles.__getitem__, **chosen)
        if table == UPLOAD:
            st.button("Clear", on_click=_discard)
    source = (
        SAMPLES[table].source
        if table in SAMPLES
        else "Rows with a genre train; the rest are classified."
    )
    st.html(markup.note(source + " Edit any cell." * desk_of(state).is_editable))


def _frame(desk: Desk, rows: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Cells as text under fixed keys, so that the reader alone judges what is typed."""
    cells = {str(i): column[:rows].to_pylist() for i, column in enumerate(desk.sheet.columns)}
    frame = pd.DataFrame({"row": desk.sheet.row_numbers[:rows].astype(str), **cells}, dtype=object)
    config = {"row": st.column_config.TextColumn("row", disabled=True, width=44)}
    for i, name in enumerate(desk.sheet.names):
        count = i in desk.roles.counts
        config[str(i)] = st.column_config.TextColumn(
            name, default="0" if count else "", alignment="right" if count else "left"
        )
    return frame, config


def _editor(desk: Desk) -> None:
    editing = st.session_state.setdefault("editing", _Editing(desk, desk, 0))
    if editing.latest is not desk or f"editor {editing.turn}" not in st.session_state:
        editing = st.session_state["editing"] = _Editing(desk, desk, editing.turn + 1)
    key = f"editor {editing.turn}"

    def edit() -> None:
        state, new = session.current().state, editing.base.edited(st.session_state[key])
        film = state.film if len(new.sheet) >= len(editing.latest.sheet) else None
        editing.latest = new
        session.update(table=_table_in_use(state), films=new, film=film, step=None)

    frame, config = session.memo(
        "frame", editing.base, lambda: _frame(editing.base, len(editing.base.sheet))
    )
    st.data_editor(
        frame,
        column_config=config,
        num_rows="dynamic",
        hide_index=True,
        height=352,
        placeholder="",
        key=key,
        on_change=edit,
        alt="The films: counts and genres, editable",
    )


def _preview(desk: Desk) -> None:
    rows = PREVIEW_CELLS // len(desk.sheet.names)
    frame, config = session.memo("frame", desk, lambda: _frame(desk, rows))
    st.dataframe(frame, column_config=config, hide_index=True, height=352, alt="The first films")
    size = counted(len(desk.sheet), "row")
    st.html(markup.note(f"The first {rows:,} of {size}. A table this large is edited in its file."))


def _roles(desk: Desk) -> None:
    def choose(choice: Choice) -> None:
        _use(session.current().state.table, Desk(desk.sheet, choice, desk.name))

    try:
        st.html(markup.note(*desk.table.reading))
    except InputError:  # the message is shown in place of the result
        st.html(markup.note(*desk.sheet.notes))
    role_pickers("table", desk.sheet.names, desk.firm_choice, choose)


def role_pickers(
    key: str, names: list[str], choice: Choice, choose: Callable[[Choice], None]
) -> None:
    """A column that is given one role loses any other."""

    def pick(role: str) -> Callable[[Any], None]:
        def picked(value: Any) -> None:
            taken = value if role == "counts" else [value]
            counts = [name for name in choice.counts or () if name not in taken]
            genre, title = ("" if name in taken else name for name in (choice.genre, choice.title))
            choose(replace(Choice(counts, genre, title), **{role: value}))

        return picked

    key = f"{key} {hash(tuple(names))}"
    counts = session.showing(f"{key} counts", list(choice.counts or ()), pick("counts"))
    st.multiselect("Count columns", names, **counts)
    for role in "genre", "title":
        chosen = session.showing(f"{key} {role}", getattr(choice, role), pick(role))
        st.selectbox(
            f"{role.capitalize()} column",
            ["", *names],
            format_func=lambda n: n or "(none)",
            **chosen,
        )

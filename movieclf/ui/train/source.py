"""The Train tab's table: choose it, upload it, edit it, and say what its columns are."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from movieclf.tables.roles import Choice, GenreInDoubt
from movieclf.tables.samples import SAMPLES
from movieclf.tables.study import Study, sample_study
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import counted
from movieclf.ui import capacity, components, history, markup, session, wiring
from movieclf.ui.state import UPLOAD, State
from movieclf.ui.train import files
from movieclf.ui.widgets import drawer, safe, uploader

PREVIEW_CELLS = 1000
MOST_BUTTONS = 24


def study_of(state: State) -> Study:
    return state.films or sample_study(_table_in_use(state))


def _table_in_use(state: State) -> str:
    """A link may name an upload that it does not carry."""
    return state.table if state.films or state.table in SAMPLES else State.table


def chooser(state: State) -> None:
    titles = {name: sample.title for name, sample in SAMPLES.items()}
    if own := state.films if state.table == UPLOAD else session.current().shelf.get(UPLOAD):
        titles[UPLOAD] = own.name or "The table from the link"
    table = _table_in_use(state)
    chosen = wiring.showing(f"table {titles.get(UPLOAD)}", table, _take_from_the_shelf)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("Table", list(titles), format_func=titles.__getitem__, **chosen)
        if state.films and not state.present:
            st.button("Clear" if table == UPLOAD else "Undo all edits", on_click=_discard)
    if not state.present:
        uploader("Or open your own table, or a saved model", "table file", _open)


def table(state: State, study: Study, failed: bool) -> None:
    sheet, name = study.sheet, _table_in_use(state)
    notes = [
        SAMPLES[name].source
        if name in SAMPLES
        else "Rows with a genre train; the rest are classified."
    ]
    if study.model:
        notes = ["A saved model classifies these rows. Add films, or classify a second file."]
    rows = len(sheet) if study.is_editable else max(1, PREVIEW_CELLS // len(sheet.names))
    cells = [column[:rows].to_pylist() for column in sheet.columns]
    numbers = sheet.row_numbers[:rows].tolist()
    if study.is_editable:
        data = {"names": sheet.names, "counts": study.roles.counts, "numbers": numbers}
        components.mount("sheet", data | {"rows": list(zip(*cells, strict=True))}, _edited)
    else:
        lines = list(zip(map(str, numbers), *cells, strict=True))
        st.html(
            f'<div class="preview">{markup.table(["row", *sheet.names], lines, words=True)}</div>'
        )
        notes.append(f"The first {rows:,} of {counted(len(sheet), 'row')}: edit it in its file.")
    if state.films and not history.survives_a_reload("films"):
        notes.append("A table this large has to be uploaded again after a reload.")
    st.html(markup.note(*notes, *([] if failed else study.table.gaps)))
    expanded = failed or bool(study.name and not study.model)
    if box := drawer("How the table was read", f"reading {expanded}", expanded):
        with box:
            st.html(markup.note(*(sheet.notes if failed else study.table.reading)))
            _role_pickers(study)


def question() -> None:
    """An upload that cannot be trained on as it is waits here, and replaces nothing."""
    if not (pending := session.current().pending):
        return
    study, problem = pending.study, f"{quoted(pending.study.name)} was not opened. {pending.reason}"
    (st.warning if pending.candidates else st.error)(safe(problem))
    with st.container(horizontal=True):
        for name in pending.candidates[:MOST_BUTTONS]:
            st.button(
                safe(name), f"genre is {name}", on_click=_answer, args=(name,), type="primary"
            )
        fixing = "edit it or choose its columns" if study.is_editable else "choose its columns"
        st.button(f"Open it anyway, to {fixing}", on_click=_answer, args=(None,))
        st.button("Dismiss", on_click=_dismiss)


def _open(name: str, data: bytes) -> None:
    session.current().pending = None
    _try(files.opened(name, data))


def _try(study: Study) -> None:
    try:
        files.learn(study)
    except capacity.Full:
        raise
    except InputError as error:
        candidates = error.candidates if isinstance(error, GenreInDoubt) else []
        session.current().pending = session.Pending(study, str(error), candidates)
    else:
        _use(UPLOAD, study)


@wiring.after_messages
def _answer(genre: str | None) -> None:
    mine = session.current()
    if pending := mine.pending:
        study = replace(pending.study, choice=Choice(genre=genre))
        try:
            _try(study) if genre else _use(UPLOAD, study)
        except capacity.Full as full:
            mine.pending = replace(pending, reason=str(full))
    session.update()


def _dismiss() -> None:
    session.current().pending = None
    session.update()


@wiring.after_messages
def _take_from_the_shelf(name: str) -> None:
    _use(name, session.current().shelf.get(name))


def _use(table: str, study: Study | None) -> None:
    mine = session.current()
    if mine.state.films and mine.state.table != table:
        mine.shelf[mine.state.table] = mine.state.films
    mine.shelf.pop(table, None)
    mine.pending, mine.refused = None, {}
    session.update(table=table, films=study, film=None, at=None, axes=None, step=None)


@wiring.after_messages
def _discard() -> None:
    mine = session.current()
    table = State.table if mine.state.table == UPLOAD else mine.state.table
    session.update(films=None)
    _use(table, mine.shelf.get(table))
    mine.held.pop("films", None)
    mine.memos.clear()
    capacity.release()


def _edited(message: dict[str, Any]) -> None:
    state = session.current().state
    before = study_of(state)
    after = before.with_rows(message["rows"], message["numbers"])
    film = state.film if len(after.sheet) >= len(before.sheet) else None
    session.update(table=_table_in_use(state), films=after, film=film, step=None)


def _role_pickers(study: Study) -> None:
    if study.model:
        return
    names, choice = study.sheet.names, study.firm_choice
    key = hash(tuple(names))
    counts = wiring.showing(f"counts {key}", list(choice.counts or ()), partial(_pick, "counts"))
    st.multiselect("Count columns", names, **counts)
    for role in "genre", "title":
        chosen = wiring.showing(f"{role} {key}", getattr(choice, role), partial(_pick, role))
        label = f"{role.capitalize()} column"
        st.selectbox(label, ["", *names], format_func=lambda name: name or "(none)", **chosen)


def _pick(role: str, value: Any) -> None:
    state = session.current().state
    _use(_table_in_use(state), study_of(state).with_role(role, value))

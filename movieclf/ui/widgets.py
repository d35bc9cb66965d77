"""Pieces that several views use."""

import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from movieclf.core.formats import FORMATS
from movieclf.text.errors import InputError, quoted
from movieclf.text.markdown import markdown_text
from movieclf.text.notation import exact
from movieclf.ui import components, link, session, wiring
from movieclf.ui.charts import Chart
from movieclf.ui.state import State

MAX_UPLOAD = 25 * 2**20


@dataclass(frozen=True)
class Layout:
    """A phone shows these in order. A wide screen has inputs and settings on the left.

    The style sheet places them by their order, so only the last ones may stay empty.
    """

    inputs: DeltaGenerator
    picture: DeltaGenerator
    settings: DeltaGenerator
    details: DeltaGenerator


def layout(name: str = "layout") -> Layout:
    grid = st.container(key=name)
    return Layout(*(grid.container(key=part) for part in Layout.__annotations__))


def safe(message: str) -> str:
    """A message as Markdown that shows it literally. Quoted values become code, so never links."""

    def prose(part: str) -> str:
        return re.sub(r"\S(?:.*\S)?", lambda words: markdown_text(words[0]), part, flags=re.DOTALL)

    parts = re.split(r'"([^"`]+)"', message)
    return "".join(f"`{part}`" if index % 2 else prose(part) for index, part in enumerate(parts))


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Bad input ends the block with its message."""
    try:
        yield
    except InputError as error:
        st.error(safe(str(error)))


def refusals(*keys: str) -> bool:
    """Say why any of these boxes' values was refused. If one was, no result should be shown."""
    found = [refusal for key in keys if (refusal := session.current().refused.get(key))]
    for refusal in found:
        st.error(safe(refusal.reason))
    return bool(found)


def fitted(state: State, fits: Mapping[str, bool], data: str) -> State:
    """The state without the parts of a link that do not fit the data, each of which is named."""
    misfits: dict[str, Any] = {name: None for name, fit in fits.items() if not fit}
    for name in misfits:
        given = quoted(f"{name}={link.text_of(name, getattr(state, name))}")
        st.warning(safe(f"In the link, {given} does not fit {data}, so it was ignored."))
    return replace(state, **misfits)


def number_box(
    label: str,
    key: str,
    value: float | None,
    rule: link.Parameter | None = None,
    accept: Callable[[Any], None] | None = None,
    optional: bool = False,
    step: float = 1.0,
    **options: Any,
) -> None:
    """A number for the field `key`. It is judged here, as Streamlit gives its reasons on hover."""

    def typed(number: float | None) -> None:
        try:
            read = (rule or link.PARAMETERS[key]).read
            value = None if optional and number is None else read(_text(number))
        except InputError as error:
            reason = "the box is empty" if number is None else f"{exact(number)} {error}"
            return session.refuse(key, number, f"{label}: {reason}.")
        session.current().refused.pop(key, None)
        return accept(value) if accept else session.update(**{key: value})

    shown = wiring.showing(key, None if value is None else float(value), typed)
    st.number_input(safe(label), value=None, step=step, format="%g", **shown, **options)


def _text(number: float | None) -> str:
    return "" if number is None else exact(number)


def drawer(label: str, key: str, expanded: bool = False) -> DeltaGenerator | None:
    """An expander that costs nothing while it is closed: then there is nothing to fill."""
    st.session_state.setdefault(key, expanded)
    box = st.expander(label, key=key, on_change=session.update)
    return box if box.open else None


@contextmanager
def progress() -> Iterator[Callable[[float, str], None]]:
    """A progress bar that appears only if the work turns out to be long."""
    slot, start = st.empty(), time.monotonic()

    def report(done: float, text: str) -> None:
        if time.monotonic() - start > 0.3:
            slot.progress(done, text)

    try:
        yield report
    finally:
        slot.empty()


def draw(chart: Chart, key: str, stretch: bool = False) -> None:
    spec = {**chart.spec, "datasets": chart.data}
    height: Any = "stretch" if stretch else chart.height
    box = st.container(key=key)  # by which the style sheet and the scripts find it
    box.vega_lite_chart(spec=spec, key=f"{key} chart", alt=chart.alt, height=height)


def format_picker(shown: str) -> None:
    on_change = wiring.showing("dtype", shown, lambda name: session.update(dtype=name))
    st.segmented_control(
        "Format", list(FORMATS), required=True, width="stretch", size="small", **on_change
    )


def download(label: str, name: str, data: Callable[[], bytes | str]) -> None:
    """The file is made after a rerun, so that it has a value typed just before the click.

    Streamlit's own button fetches its file at once. So a hidden one is drawn then, and pressed.
    """
    if st.button(label, key=f"download {label}", icon=":material/download:"):
        key = f"save-{secrets.token_hex(4)}"
        with st.container(key="saving"):
            st.download_button("Save", data(), name, on_click="ignore", key=key)
            components.mount("saver", {"key": key})


def uploader(label: str, key: str, read: Callable[[str, bytes], None]) -> None:
    """Hand a new file to `read` once, and drop its bytes: Streamlit would keep every upload.

    Any type is let in, as Streamlit gives no reason for refusing one, and the readers do.
    """
    mine = session.current()
    file = st.file_uploader(label, key=f"{key} {mine.uploads}", on_change=session.update)
    if file is None:
        if refusal := mine.refused.pop(key, None):
            st.error(safe(refusal.reason))
        return
    with st.spinner("Reading the file…"):
        try:
            if file.size > MAX_UPLOAD:
                raise InputError("It is larger than 25 MB. The movieclf command takes any size.")
            read(file.name, file.getvalue())
        except InputError as error:
            session.refuse(key, None, f"{quoted(file.name)} was not opened. {error}")
        mine.uploads += 1
        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
        file.close()
    session.update()
    st.rerun()

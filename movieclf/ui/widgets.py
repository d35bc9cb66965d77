"""Pieces that several views use."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from movieclf.core.formats import FORMATS
from movieclf.text.errors import InputError, quoted
from movieclf.text.markdown import markdown_text
from movieclf.ui import link, session
from movieclf.ui.charts import Chart
from movieclf.ui.state import State

MAX_UPLOAD = 25 * 2**20
_ONE_UPLOAD_AT_A_TIME = threading.Lock()  # reading takes several times the file's size in memory


def layout(name: str = "layout") -> tuple[DeltaGenerator, ...]:
    """Controls, result and extras. The extras sit under the controls or, on a phone, last."""
    grid = st.container(key=name)
    return tuple(grid.container(key=part) for part in ("controls", "result", "extras"))


def safe(message: str) -> str:
    """A message as Markdown that shows it literally. Quoted values become code, so never links."""
    parts = re.split(r'("[^"`]+")', message)
    return "".join(
        f"`{part[1:-1]}`"
        if index % 2
        else " " * part.startswith(" ") + markdown_text(part) + " " * part.endswith(" ")
        for index, part in enumerate(parts)
    )


@contextmanager
def explaining_errors() -> Iterator[None]:
    """Bad input ends the block with its message."""
    try:
        yield
    except InputError as error:
        st.error(safe(str(error)))


def fitted(state: State, fits: Mapping[str, bool], data: str) -> State:
    """The state without the parts of a link that do not fit the data, each of which is named."""
    misfits: dict[str, Any] = {name: None for name, fit in fits.items() if not fit}
    for name in misfits:
        given = quoted(f"{name}={link.PARAMETERS[name].write(getattr(state, name))}")
        st.warning(safe(f"In the link, {given} does not fit {data}, so it was ignored."))
    return replace(state, **misfits)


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

    yield report
    slot.empty()


def draw(chart: Chart, key: str, **options: Any) -> None:
    spec = {**chart.spec, "datasets": chart.data}
    st.vega_lite_chart(spec=spec, key=key, alt=chart.alt, height=chart.height, **options)


def format_picker(shown: str) -> None:
    on_change = session.showing("dtype", shown, lambda name: session.update(dtype=name))
    st.segmented_control(
        "Format", list(FORMATS), required=True, width="stretch", size="small", **on_change
    )


def download(label: str, name: str, data: Callable[[], bytes | str]) -> None:
    """The file is made when the button is pressed, and not before."""
    st.download_button(label, data, name, on_click="ignore", key=f"download {label}")


def uploader(label: str, key: str, types: list[str], read: Callable[[str, bytes], None]) -> None:
    """Hand a new file to `read` once, and drop its bytes: Streamlit would keep every upload."""
    turn = st.session_state.setdefault(f"{key} turn", 0)
    file = st.file_uploader(label, types, key=f"{key} {turn}", on_change=session.update)
    if file is None:
        if problem := st.session_state.pop(f"{key} problem", None):
            st.error(safe(problem))
        return
    with st.spinner("Reading the file…"), _ONE_UPLOAD_AT_A_TIME:
        try:
            if file.size > MAX_UPLOAD:
                raise InputError("The file is larger than 25 MB. The command takes any size.")
            read(file.name, file.getvalue())
        except InputError as error:
            st.session_state[f"{key} problem"] = f"{quoted(file.name)} was not opened. {error}"
        st.session_state[f"{key} turn"] += 1
        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    session.update()
    st.rerun()

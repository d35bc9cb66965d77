"""The parts of the page that answer the hand without a round trip. Each is one script here.

A script lays out the data that it is given and reports what the viewer did. It computes no result.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from movieclf.ui import session


def mount(name: str, data: dict[str, Any], on_message: Callable[[Any], None] | None = None) -> None:
    """Messages are numbered, and `turn` tells the script the last one that this data reflects."""

    def received() -> None:
        if message := st.session_state[name].get("message"):
            session.current().turns[name] = message["turn"]
            if on_message:
                on_message(message["body"])

    component = st.components.v2.component(name, js=_script(name), isolate_styles=False)
    turn = session.current().turns.get(name, 0)
    text = json.dumps(data | {"turn": turn}, separators=(",", ":"))  # Streamlit would do it twice
    component(key=name, data=text.encode(), on_message_change=received)


@cache
def _script(name: str) -> str:
    parts = (Path(__file__).with_name(f"{part}.js") for part in ("common", name))
    return "\n".join(part.read_text(encoding="utf-8") for part in parts)

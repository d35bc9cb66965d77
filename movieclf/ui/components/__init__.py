"""The parts of the page that answer the hand without a round trip. Each is one script here.

A script lays out the data that it is given and reports what the viewer did. It computes no result.
"""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from movieclf.ui import wiring


def mount(
    name: str, data: dict[str, Any], on_message: Callable[[Any], None] | None = None, key: str = ""
) -> None:
    """Messages are numbered, and `turn` tells the script the last one that this data reflects."""
    key = key or name
    turn = wiring.listen(key, on_message) if on_message else 0
    component = st.components.v2.component(name, js=_script(name), isolate_styles=False)
    text = json.dumps(data | {"turn": turn}, separators=(",", ":"))  # Streamlit would do it twice
    component(key=key, data=text.encode(), on_outbox_change=wiring.read_messages)


@cache
def _script(name: str) -> str:
    parts = (Path(__file__).with_name(f"{part}.js") for part in ("common", name))
    return "\n".join(part.read_text(encoding="utf-8") for part in parts)

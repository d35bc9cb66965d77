"""Naive and stable softmax side by side, for the Film and Vector tabs."""

from contextlib import suppress
from typing import Any

import numpy as np
import streamlit as st

from movieclf.diagnosis.outline import step_listings
from movieclf.diagnosis.row import Row
from movieclf.teaching.worked import CONCLUSION, DERIVATION
from movieclf.text.errors import InputError
from movieclf.ui import components, link, markup, session
from movieclf.ui.picture import Picture
from movieclf.ui.widgets import draw, drawer

DRAGGED = ("fights", "kisses", "b", "t")


def picture(drawn: Picture) -> None:
    components.mount("ruler", drawn.ruler, _dropped)
    draw(drawn.chart, "bars", stretch=True)


def _dropped(values: dict[str, Any]) -> None:
    with suppress(InputError):
        read = {
            name: link.PARAMETERS[name].read(str(values[name])) for name in DRAGGED & values.keys()
        }
        session.update(**read)


def story(row: Row, *notes: str) -> str:
    outlined = any(a.cause for a in row.attempts.values()) and not np.isnan(row.reference[0])
    outlines = "Dashed outlines show the true probabilities." if outlined else ""
    return markup.prose(row.story) + markup.note(" ".join([outlines, *notes]).strip())


def steps(row: Row) -> str:
    return markup.pair(*map(markup.listing, step_listings(row)))


def derivation() -> None:
    st.html(markup.prose(CONCLUSION))
    st.latex(DERIVATION)


def on_request(row: Row) -> None:
    """The working, for a lecturer to open."""
    if box := drawer("The steps", "steps"):
        box.html(steps(row))
    if box := drawer("Why the shift is allowed", "derivation"):
        with box:
            derivation()

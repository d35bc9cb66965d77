"""Data in, chart out.

Building an Altair chart takes longer than the rest of an edit, so each design is built once,
over named datasets, and only the data changes. Field names are fixed: Vega-Lite would read a
user's "a.b" as a path.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import altair as alt
import pyarrow as pa

from movieclf.exercise import GENRES
from movieclf.text.names import genre_key

# Each is legible on both backgrounds.
PALETTE = (
    *("#3b7dd8", "#dd5f97", "#22a07a", "#d28f12", "#8f6fe0"),
    *("#1fa3b8", "#d9693a", "#7f9c2b", "#a8785f", "#c257cf"),
    *("#d14545", "#5561d6", "#7d8799"),
)


def _themed(light: str, dark: str) -> alt.ExprRef:
    return alt.ExprRef(f"luminance(background) < 0.5 ? '{dark}' : '{light}'")


INK, MUTED = _themed("#1d2230", "#e9ebf0"), _themed("#565c6b", "#a9b0c0")
WRONG, PAPER = _themed("#b01f24", "#ff9d97"), alt.ExprRef("background")


new_epoch = count().__next__  # a frame from an earlier picture must not move this one


@dataclass(frozen=True)
class Chart:
    spec: dict[str, Any]
    data: dict[str, bytes]
    alt: str  # a new one makes the browser rebuild the chart, so numbers go in marks' descriptions
    height: int


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def genre_colours(genres: Sequence[str]) -> tuple[str, ...]:
    """The exercise's two genres have the colours that they have on the Film tab."""
    keys = [genre_key(genre) for genre in genres]
    own = {key: i for i, key in enumerate(map(genre_key, GENRES)) if key in keys}
    others = (i for i in count() if i not in own.values())
    return tuple(colour(own[key] if key in own else next(others)) for key in keys)


def plain_title(text: str) -> str:
    """Vega-Lite pastes titles into its own expressions, where these marks would end the string."""
    return text.translate(str.maketrans('"\\\n\r\u2028\u2029', "”∖    "))


def source(name: str) -> alt.Chart:
    return alt.Chart(alt.NamedData(name=name))


def dataset(**columns: Any) -> bytes:
    """Columns in the form that Streamlit sends, which spares it a trip through pandas."""
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return bytes(sink.getvalue())


def following(name: str) -> dict[str, Any]:
    """A parameter that holds the frame which a script last picked. See components/common.js."""
    events = {"source": "window", "type": f"movieclf-{name}"}
    return {"name": name, "value": None, "on": [{"events": events, "update": "event.detail"}]}


def finished(chart: Any, *parameters: dict[str, Any], font: int = 13) -> dict[str, Any]:
    text = {"labelFontSize": font, "titleFontSize": font, "labelColor": INK, "titleColor": MUTED}
    silent = {"aria": False}  # a screen reader gets only the marks that ask to be read
    spec: dict[str, Any] = chart.to_dict(validate=False)
    config = alt.Config(
        axis=text | silent, legend=text | silent, mark=silent, view={"stroke": None}
    )
    return spec | {
        "config": config.to_dict(validate=False),
        "params": [*spec.get("params", ()), *parameters],
    }

"""Data in, chart out.

Building an Altair chart takes longer than the rest of an edit, so each design is built once,
over named datasets, and only the data changes. Field names are fixed: Vega-Lite would read a
user's "a.b" as a path.
"""

from dataclasses import dataclass
from typing import Any

import altair as alt
import pyarrow as pa

# Each is legible on both backgrounds.
PALETTE = (
    *("#3b7dd8", "#dd5f97", "#22a07a", "#d28f12", "#8f6fe0"),
    *("#1fa3b8", "#d9693a", "#7f9c2b", "#a8785f", "#7d8799"),
)


def _themed(light: str, dark: str) -> alt.ExprRef:
    return alt.ExprRef(f"luminance(background) < 0.5 ? '{dark}' : '{light}'")


INK, MUTED = _themed("#1d2230", "#e9ebf0"), _themed("#565c6b", "#a9b0c0")
WRONG, PAPER = _themed("#b01f24", "#ff9d97"), alt.ExprRef("background")


@dataclass(frozen=True)
class Chart:
    spec: dict[str, Any]
    data: dict[str, bytes]
    alt: str  # a new one makes the browser rebuild the chart, so numbers go in marks' descriptions
    height: int


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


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


def finished(chart: Any, font: int = 13) -> dict[str, Any]:
    text = {"labelFontSize": font, "titleFontSize": font, "labelColor": INK, "titleColor": MUTED}
    silent = {"aria": False}  # a screen reader gets only the marks that ask to be read
    spec: dict[str, Any] = chart.to_dict(validate=False)
    config = alt.Config(axis=text | silent, legend=text | silent, mark=silent)
    return spec | {"config": config.to_dict(validate=False)}

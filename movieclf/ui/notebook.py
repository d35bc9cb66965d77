"""A report as a notebook shows it: the page's own tables and chart. No Streamlit."""

import secrets
from html import escape

import altair as alt
import pyarrow as pa

from movieclf.diagnosis.outline import Listing, Part, outline, summary
from movieclf.diagnosis.report import Report
from movieclf.ui import markup
from movieclf.ui.picture import Painter


def as_html(report: Report) -> str:
    row = report.row()
    parts, opening = list(map(_html, outline(report, row))), len(list(summary(report, row)))
    chart = Painter(row).still_chart()
    data = {
        name: pa.ipc.open_stream(table).read_all().to_pylist() for name, table in chart.data.items()
    }
    spec = chart.spec | {
        "datasets": data,
        "width": 560,
        "height": chart.height,
        "background": "white",
        "params": [{"name": "bars", "value": None}],  # nothing is dragged here
    }
    drawn = alt.LayerChart.from_dict(spec, validate=False).to_html(
        fullhtml=False, requirejs=True, output_div=f"movieclf-{secrets.token_hex(4)}"
    )
    heads = "<p><b>Naive softmax</b> is on the left, and <b>stable softmax</b> on the right.</p>"
    return "".join([*parts[:opening], heads, drawn, *parts[opening:]])


def _html(part: Part) -> str:
    if isinstance(part, str):
        return markup.prose(part)
    if isinstance(part, Listing):
        return markup.listing(part)
    code = escape(f"# numpy\n{part.numpy}\n# PyTorch\n{part.torch}")
    return (
        f"<p><b>{part.mark}: {escape(part.title)}.</b> {escape(part.result)}</p><pre>{code}</pre>"
    )

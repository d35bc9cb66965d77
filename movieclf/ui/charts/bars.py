"""Panels side by side, each with a bar for every class's probability."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import altair as alt

from movieclf.ui.charts import INK, MUTED, WRONG, Chart, dataset, finished, following, source

GAP = 0.05  # between two panels, as a share of the chart's width
ROW = 44  # pixels for a class, where the page does not set the height


@dataclass(frozen=True)
class Bars:
    """Names and colours for each class. The rest has the first panel's classes, then the next's."""

    names: Sequence[str]
    colours: Sequence[str]
    lengths: Sequence[float]  # as shares of a panel's width
    labels: Sequence[str]
    truths: Sequence[float]  # drawn as an outline, where the bar is wrong
    zero: float = 0  # where the bars start


def bar_chart(
    titles: Sequence[str],
    bars: Bars,
    epoch: int = -1,
    alt_text: str = "A bar for each class's probability",
) -> Chart:
    rows, width = len(bars.names), (1 - GAP * (len(titles) - 1)) / len(titles)
    cells = [(panel, row) for panel in range(len(titles)) for row in range(rows)]
    data = dataset(
        index=[float(i) for i in range(len(cells))],
        epoch=[float(epoch)] * len(cells),
        panel=[titles[panel] for panel, _ in cells],
        name=[bars.names[row] for _, row in cells],
        colour=[bars.colours[row] for _, row in cells],
        left=[panel * (width + GAP) for panel, _ in cells],
        room=[width] * len(cells),
        zero=[float(bars.zero)] * len(cells),
        row=[float(row) for _, row in cells],
        rows=[float(rows)] * len(cells),
        share=list(map(float, bars.lengths)),
        label=list(bars.labels),
        truth=list(map(float, bars.truths)),
    )
    return Chart(_design(), {"bars": data}, alt_text, ROW * rows)


@cache
def _design() -> dict[str, Any]:
    """Everything is placed by shares of the chart's size, so that it scales with the screen."""

    def live(key: str, field: str) -> str:
        return f"bars && bars.epoch == datum.epoch ? bars.{key}[datum.index] : datum.{field}"

    def down(share: float) -> alt.ExprRef:
        return alt.ExprRef(f"(datum.row + {share}) * height / datum.rows")

    def across(share: str) -> alt.ExprRef:
        return alt.ExprRef(f"(datum.left + datum.room * ({share})) * width")

    base = source("bars").transform_calculate(
        shown=live("lengths", "share"),
        says=live("labels", "label"),
        outline=live("truths", "truth"),
        reading="datum.panel + ': ' + datum.name + ' ' + datum.says",
    )
    strip: dict[str, Any] = {"y": down(0.52), "y2": down(0.92), "cornerRadius": 3}
    start = across("datum.zero")
    font = alt.ExprRef("min(0.38 * height / datum.rows, datum.room * width / 11)")
    line: dict[str, Any] = {"y": down(0.42), "baseline": "alphabetic", "fontSize": font}
    layers = (
        base.mark_rect(x=across("0"), x2=across("1"), color=MUTED, opacity=0.12, **strip),
        base.mark_rect(x=start, x2=across("datum.zero + datum.shown"), **strip).encode(
            color=alt.Color("colour:N", scale=None)
        ),
        base.mark_rect(
            x=start,
            x2=across("datum.zero + datum.outline"),
            opacity=alt.ExprRef("datum.outline > 0.005 ? 1 : 0"),
            filled=False,
            stroke=MUTED,
            strokeDash=[4, 3],
            strokeWidth=1.5,
            **strip,
        ),
        base.mark_text(
            x=across("0"),
            align="left",
            color=INK,
            limit=alt.ExprRef("0.72 * datum.room * width"),
            **line,
        ).encode(text="name:N"),
        base.mark_text(
            x=across("1"),
            align="right",
            fontWeight=700,
            color=alt.ExprRef(f"test(/✗/, datum.says) ? ({WRONG.expr}) : ({INK.expr})"),
            aria=True,
            **line,
        ).encode(text="says:N", description="reading:N"),
    )
    edges = {"top": 0, "bottom": 1, "left": 1, "right": 1}
    chart = alt.layer(*layers, padding=edges, autosize={"type": "none", "contains": "padding"})
    return finished(chart, following("bars"))

"""Probabilities against the shift or the temperature, over bands where the result is wrong."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import altair as alt

from movieclf.teaching.sweeps import Sweep
from movieclf.text.notation import number, percent
from movieclf.ui.charts import INK, MUTED, WRONG, Chart, dataset, finished, plain_title, source


def sweep_chart(sweep: Sweep, names: Sequence[str], colours: Sequence[str]) -> Chart:
    points, bands, place = sweep.points, sweep.bands, sweep.position
    lines = [(point, i, p) for point in points for i, p in enumerate(point.probabilities)]
    readings = {
        f"class{i}": [percent(point.probabilities[i]) for point in points]
        for i in range(len(names))
    }
    data = {
        "lines": dataset(
            x=[place(point.value) for point, _, _ in lines],
            name=[names[i] for _, i, _ in lines],
            p=[min(p, 1.0) if math.isfinite(p) else None for _, _, p in lines],
        ),
        "readings": dataset(
            x=[place(point.value) for point in points],
            value=[number(point.value, 6) for point in points],
            result=[f"✗ {point.failure}" if point.failure else "✓ right" for point in points],
            **readings,
        ),
        "bands": dataset(
            x=[place(start) for start, _, _ in bands],
            x2=[place(end) for _, end, _ in bands],
            right=[not failure for _, _, failure in bands],
            label=[f"✗ {failure}" if failure else "✓ right" for _, _, failure in bands],
        ),
        "marks": dataset(
            x=[place(value) for value in sweep.marks.values()],
            label=list(sweep.marks),
            y=[0.5 - 0.16 * i for i in range(len(sweep.marks))],
        ),
        "ticks": dataset(
            x=[place(value) for value in sweep.ticks],
            label=[number(value, 3) for value in sweep.ticks],
        ),
    }
    alt_text = (
        f"The probabilities against {sweep.symbol}. The text below says where they are right."
    )
    return Chart(_design(sweep.symbol, tuple(names), tuple(colours)), data, alt_text, 330)


@lru_cache(maxsize=32)
def _design(symbol: str, names: tuple[str, ...], colours: tuple[str, ...]) -> dict[str, Any]:
    title = "shift b, added to every score" if symbol == "b" else "temperature T"
    bare = alt.Axis(labels=False, ticks=False, grid=False, titlePadding=26)
    x = alt.X("x:Q", scale=alt.Scale(domain=[0, 1]), axis=bare, title=title)
    heights = alt.Scale(domain=[0, 1.12], nice=False)
    y = alt.Y("p:Q", scale=heights, axis=alt.Axis(values=[0, 0.5, 1]), title="probability")
    tone = alt.condition("datum.right", alt.value("#22a07a"), alt.value("#d9453a"))
    bands = source("bands").mark_rect(opacity=0.14).encode(x=x, x2="x2:Q", color=tone)
    band_names = (
        source("bands")
        .transform_calculate(middle="(datum.x + datum.x2) / 2")
        .mark_text(y=12, fontSize=12, fontWeight=600)
        .encode(
            x="middle:Q",
            # A narrow band has room for its ✓ or ✗ alone.
            text=alt.value(
                alt.ExprRef(
                    "(datum.x2 - datum.x) * width > 6.5 * length(datum.label) ? datum.label : "
                    "(datum.x2 - datum.x) * width > 12 ? slice(datum.label, 0, 1) : ''"
                )
            ),
            color=alt.condition("datum.right", alt.value(INK), alt.value(WRONG)),
        )
    )
    legend = alt.Legend(orient="top", title=None, columns=3, labelLimit=80)
    by_class = alt.Stroke("name:N", scale=alt.Scale(domain=names, range=colours), legend=legend)
    lines = source("lines").mark_line(strokeWidth=2.5, invalid="break-paths-show-domains")
    marks = source("marks").encode(x=x)
    side = alt.ExprRef("datum.x > 0.75 ? 'right' : 'left'")
    gap = alt.ExprRef("datum.x > 0.75 ? -5 : 5")
    ticks = source("ticks").mark_text(y=alt.ExprRef("height + 13"), fontSize=12, color=INK)
    hover = alt.selection_point(
        "hover", on="pointerover", nearest=True, fields=["x"], empty=False, clear="pointerout"
    )
    tips = [alt.Tooltip("value:N", title=symbol), alt.Tooltip("result:N")]
    tips += [
        alt.Tooltip(f"class{i}:N", title=plain_title(name) + " ") for i, name in enumerate(names)
    ]
    reader = (
        source("readings")
        .mark_rule(color=MUTED)
        .encode(x=x, tooltip=tips, opacity=alt.condition(hover, alt.value(1), alt.value(0)))
    )
    return finished(
        alt.layer(
            bands,
            band_names,
            lines.encode(x=x, y=y, stroke=by_class),
            marks.mark_rule(color=INK, strokeDash=[4, 3], y=24, y2=alt.ExprRef("height")),
            marks.mark_text(align=side, dx=gap, fontSize=13, fontWeight=600, color=INK).encode(
                y="y:Q", text="label:N"
            ),
            ticks.encode(x=x, text="label:N"),
            reader.add_params(hover),
        )
    )

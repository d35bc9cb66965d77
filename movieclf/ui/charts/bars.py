"""One bar for each class's probability."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import altair as alt

from movieclf.text.notation import percent
from movieclf.ui.charts import INK, MUTED, WRONG, Chart, dataset, finished, source


@dataclass(frozen=True)
class Bar:
    name: str
    probability: float
    colour: str
    certain: bool = False
    truth: float = math.nan  # drawn as an outline, where the bar is wrong

    @property
    def length(self) -> float:
        return min(self.probability, 1.0) if self.probability > 0 else 0.0

    @property
    def label_at(self) -> float:
        """The bar's end, or the outline's where that would strike through the label."""
        return (
            self.truth
            if 0.005 < self.truth - self.length < 0.25 and self.label != "0"
            else self.length
        )

    @property
    def label(self) -> str:
        mark = "" if math.isfinite(self.probability) else "✗ "
        return mark + percent(self.probability, self.certain)


def bar_chart(title: str, bars: Sequence[Bar], large: bool = False) -> Chart:
    data = dataset(
        name=[bar.name for bar in bars],
        order=[float(i) for i in range(len(bars))],
        reading=[f"{bar.name} {bar.label}" for bar in bars],
        colour=[bar.colour for bar in bars],
        label=[bar.label for bar in bars],
        length=[bar.length for bar in bars],
        label_at=[bar.label_at for bar in bars],
        finite=[math.isfinite(bar.probability) for bar in bars],
        truth=[bar.truth if bar.truth > 0.005 else math.nan for bar in bars],
    )
    alt_text = f"{title}: a bar for each probability"
    height = max(150, 34 + 28 * len(bars))
    return Chart(_design(large), {"bars": data}, alt_text, height * 3 // 2 if large else height)


@cache
def _design(large: bool) -> dict[str, Any]:
    font = 22 if large else 15
    names = alt.Axis(labelLimit=7 * font, labelPadding=8, ticks=False, domain=False)
    scale = alt.Scale(domain=[0, 1.34], nice=False)  # pinned, with room for a label after 1
    axis = alt.Axis(values=[0, 0.5, 1], format="~g", grid=True, labelFontSize=font - 3)
    base = source("bars").encode(
        y=alt.Y("name:N", sort=alt.EncodingSortField("order", "min"), title=None, axis=names),
        x=alt.X("length:Q", scale=scale, axis=axis, title=None),
    )
    bars = base.mark_bar(cornerRadiusEnd=3, height=alt.RelativeBandSize(0.7)).encode(
        color=alt.Color("colour:N", scale=None)
    )
    truth = base.mark_bar(
        filled=False,
        stroke=MUTED,
        strokeDash=[4, 3],
        strokeWidth=1.5,
        height=alt.RelativeBandSize(0.7),
    ).encode(x="truth:Q")
    labels = base.mark_text(align="left", dx=7, fontSize=font, fontWeight=600, aria=True).encode(
        x="label_at:Q",
        text="label:N",
        description="reading:N",
        color=alt.condition("datum.finite", alt.value(INK), alt.value(WRONG)),
    )
    return finished(alt.layer(bars, truth, labels), font)

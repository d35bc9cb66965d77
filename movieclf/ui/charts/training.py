"""The probability map and the loss curve."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import altair as alt
import numpy as np

from movieclf.core.arrays import Array
from movieclf.learning.maps import ProbabilityMap
from movieclf.tables.table import Table
from movieclf.text.notation import listed, number, percent
from movieclf.ui.charts import (
    INK,
    PALETTE,
    PAPER,
    Chart,
    colour,
    dataset,
    finished,
    plain_title,
    source,
)

MOST_FILMS = 300
NO_GENRE = "no genre"


def map_chart(
    field: ProbabilityMap,
    table: Table,
    genres: Sequence[str],
    axes: tuple[int, int],
    film: Array,
    large: bool = False,
) -> Chart:
    rows = range(0, len(table.counts), -(-len(table.counts) // MOST_FILMS))
    counts, flat = table.counts[rows], axes[0] == axes[1]
    x, y = counts[:, axes[0]], counts[:, axes[1]] * (not flat)
    nudge = _fanned_out(x, y)
    chance = 1 / len(genres)
    data = {
        "cells": dataset(
            x=field.x,
            y=field.y,
            left=field.x - field.across.step / 2,
            right=field.x + field.across.step / 2,
            bottom=field.y - field.up.step / 2,
            top=field.y + field.up.step / 2,
            genre=[genres[i] for i in field.genre],
            says=[percent(p) for p in field.probability.tolist()],
            strength=0.04 + 0.5 * (field.probability - chance) / (1 - chance),
        ),
        "films": dataset(
            x=x,
            y=y,
            drawn_x=x + nudge.real * field.across.step,
            drawn_y=y + nudge.imag * field.up.step,
            row=[float(row) for row in rows],
            title=[table.title(row) for row in rows],
            genre=[table.genres[row] or NO_GENRE for row in rows],
            known=[table.genres[row] is not None for row in rows],
        ),
    }
    across, up = table.columns[axes[0]], "" if flat else table.columns[axes[1]]
    shares = np.bincount(field.genre, minlength=len(genres)) / len(field.genre)
    covers = listed([f"{g} {s:.0%}" for g, s in zip(genres, shares, strict=True) if s], 6)
    data["chosen"] = dataset(
        x=[film[axes[0]]], y=[film[axes[1]] * (not flat)], reading=[f"Share of the map: {covers}"]
    )
    whole = min(field.across.step, field.up.step) >= 1
    alt_text = f"The likeliest genre by {listed([across, up][: 2 - flat])}"
    return Chart(
        _map_design(across, up, tuple(genres), whole, large), data, alt_text, 480 if large else 390
    )


def _fanned_out(x: Array, y: Array) -> Array:
    """Films with the same counts spiral out within their cell, so that none hides another."""
    seen: Counter[tuple[float, float]] = Counter()
    turns = np.zeros(len(x))
    for film, spot in enumerate(zip(x.tolist(), y.tolist(), strict=True)):
        turns[film] = seen[spot]
        seen[spot] += 1
    nudge: Array = 0.42 * np.sqrt(turns / max(4, turns.max())) * np.exp(2.4j * turns)
    return nudge


@lru_cache(maxsize=32)
def _map_design(
    across: str, up: str, genres: tuple[str, ...], whole: bool, large: bool
) -> dict[str, Any]:
    tight = alt.Scale(nice=False, zero=False)
    ticks = alt.Axis(
        grid=False, tickCount=6, tickMinStep=int(whole), labelOverlap=True, titleLimit=280
    )
    x = alt.X("left:Q", scale=tight, axis=ticks, title=plain_title(across))
    y = alt.Y("bottom:Q", scale=tight, axis=ticks if up else None, title=plain_title(up))
    palette = alt.Scale(domain=genres, range=[colour(i) for i in range(len(genres))])
    legend = alt.Legend(
        orient="top",
        title=None,
        columns=3,
        symbolLimit=9,
        symbolOpacity=1,
        symbolStrokeWidth=0,
        symbolType="circle",
        offset=2,
        labelLimit=130 if large else 80,
    )
    fill = alt.Fill("genre:N", scale=palette, legend=legend)
    place = [alt.Tooltip("x:Q", title=plain_title(across) + " ")]
    place += [alt.Tooltip("y:Q", title=plain_title(up) + "  ")] * bool(up)
    cells = (
        source("cells")
        .mark_rect(cursor="crosshair")
        .encode(
            x=x,
            x2="right:Q",
            y=y,
            y2="top:Q",
            fill=fill,
            fillOpacity=alt.FillOpacity("strength:Q", scale=None),
            tooltip=[*place, "genre:N", alt.Tooltip("says:N", title="probability")],
        )
    )
    size = 170 if large else 80
    films = (
        source("films")
        .mark_point(size=size, stroke=INK, strokeWidth=1, opacity=1)
        .encode(
            x="drawn_x:Q",
            y="drawn_y:Q",
            fill=alt.condition("datum.known", fill, alt.value(PAPER)),
            shape=alt.condition("datum.known", alt.value("circle"), alt.value("diamond")),
            tooltip=["title:N", *place, "genre:N"],
        )
    )
    ring = source("chosen").mark_point(
        size=5 * size, color=INK, strokeWidth=2.5, opacity=1, aria=True
    )
    spot = alt.selection_point("spot", fields=["x", "y"], toggle=False)
    dot = alt.selection_point("dot", fields=["row"], toggle=False)
    layers = (
        cells.add_params(spot),
        films.add_params(dot),
        ring.encode(x="x:Q", y="y:Q", description="reading:N"),
    )
    return finished(alt.layer(*layers), 20 if large else 13)


def loss_chart(losses: Mapping[int, float], step: int) -> Chart:
    last = max(losses)
    falls = f"From {number(losses[0], 3)} to {number(losses[last], 3)} in {last} steps"
    data = dataset(
        step=[float(n) for n in losses],
        loss=list(losses.values()),
        now=[n == step for n in losses],
        reading=[falls] * len(losses),
    )
    return Chart(_loss_design(), {"losses": data}, "The loss at each step of training", 170)


@cache
def _loss_design() -> dict[str, Any]:
    base = source("losses").encode(
        x=alt.X("step:Q", axis=alt.Axis(tickMinStep=1, format="d"), scale=alt.Scale(nice=False)),
        y=alt.Y("loss:Q", axis=alt.Axis(tickCount=3)),
        tooltip=["step:Q", alt.Tooltip("loss:Q", format=".4f")],
    )
    now = base.transform_filter("datum.now").mark_circle(size=130, color=INK, opacity=1, aria=True)
    now = now.encode(description="reading:N")
    return finished(alt.layer(base.mark_line(color=PALETTE[0], strokeWidth=2.5), now))

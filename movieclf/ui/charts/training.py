"""The probability map and the loss curve."""

import base64
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import altair as alt
import numpy as np
from PIL import Image, ImageColor

from movieclf.core.arrays import Array
from movieclf.learning.maps import Span
from movieclf.tables.table import Table
from movieclf.text.names import told_apart
from movieclf.text.notation import listed, number
from movieclf.ui.charts import (
    INK,
    PALETTE,
    PAPER,
    Chart,
    dataset,
    finished,
    following,
    genre_colours,
    plain_title,
    source,
)

MOST_FILMS = 300
MOST_TITLED = 40
MOST_IN_LEGEND = 24
NO_GENRE = "no genre"
SHAPES = ("circle", "square", "triangle-up", "cross", "triangle-down")  # a diamond has no genre


def map_image(probabilities: Array, genres: Sequence[str]) -> str:
    """The likeliest genre's colour, deeper where it is surer, as a PNG's data URL."""
    colours = np.array([ImageColor.getrgb(colour) for colour in genre_colours(genres)])
    top, chance = probabilities.max(-1, keepdims=True), 1 / len(genres)
    weights = (probabilities / top) ** 16  # a soft edge where two genres meet
    opacity = 255 * (0.05 + 0.45 * (top - chance) / (1 - chance))
    pixels = np.dstack([weights @ colours / weights.sum(-1, keepdims=True), opacity])
    file = io.BytesIO()
    Image.fromarray(pixels[::-1].round().astype(np.uint8)).save(file, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def map_chart(
    image: str,
    table: Table,
    genres: Sequence[str],
    sides: tuple[Span, Span],
    chosen: int | Array,
    epoch: int,
    large: bool = False,
) -> Chart:
    """`chosen` is a film of the table, or the counts of a spot."""
    across, up = sides
    flat = across.column == up.column
    even = {*range(0, len(table.counts), -(-len(table.counts) // MOST_FILMS))}
    films = sorted(even | {chosen} if isinstance(chosen, int) else even)
    x = table.counts[films, across.column]
    y = np.full(len(films), (up.low + up.high) / 2) if flat else table.counts[films, up.column]
    nudge = _fanned_out(x, y)
    drawn = x + nudge.real * (across.high - across.low), y + nudge.imag * 1.6 * (up.high - up.low)
    if isinstance(chosen, int):
        ring = [place[films.index(chosen)] for place in drawn]
    else:
        ring = [chosen[across.column], y[0] if flat else chosen[up.column]]
    titles = [table.title(film) for film in films]
    titled = len(films) <= MOST_TITLED
    shares = [at / (side.high - side.low) for at, side in zip(drawn, sides, strict=True)]
    aside = _title_sides(shares[0] + 1j * shares[1]) if titled else np.zeros(len(films), complex)
    names = table.columns[across.column], "" if flat else table.columns[up.column]
    labels = dict(zip(genres, _legend_labels(genres), strict=True))
    data = {
        "plane": dataset(
            image=[image],
            epoch=[float(epoch)],
            x=[across.low],
            x2=[across.high],
            y=[up.low],
            y2=[up.high],
        ),
        "films": dataset(
            x=drawn[0],
            y=drawn[1],
            film=[float(film) for film in films],
            title=titles,
            caption=titles if titled else [""] * len(films),
            right=aside.real,
            above=aside.imag,
            counts=[
                ", ".join(f"{n} {number(v, 6)}" for n, v in zip(names, spot, strict=True) if n)
                for spot in zip(x, y, strict=True)
            ],
            genre=[labels.get(table.genres[film] or "", NO_GENRE) for film in films],
            known=[table.genres[film] in labels for film in films],
        ),
        "chosen": dataset(x=ring[:1], y=ring[1:]),
    }
    whole = across.whole and up.whole
    design = _map_design(*names, tuple(labels.values()), genre_colours(genres), whole, large)
    legend_rows = -(-min(len(genres), MOST_IN_LEGEND) // 3)
    alt_text = f"The likeliest genre by {listed([name for name in names if name])}"
    return Chart(design, data, alt_text, (440 if large else 340) + 18 * legend_rows)


def _legend_labels(genres: Sequence[str]) -> list[str]:
    short = told_apart(genres, 18)
    return short if len(set(short)) == len(short) else list(genres)


def _fanned_out(x: Array, y: Array) -> Array:
    """Films with the same counts spiral out, by shares of the map's width, so that none hides."""
    seen: Counter[tuple[float, float]] = Counter()
    turns = np.zeros(len(x))
    for film, spot in enumerate(zip(x.tolist(), y.tolist(), strict=True)):
        turns[film] = seen[spot]
        seen[spot] += 1
    nudge: Array = 0.03 * np.sqrt(turns / max(3, turns.max())) * np.exp(2.4j * turns)
    return nudge


def _title_sides(spots: Array) -> Array:
    """For each film in turn, the side with the most room: 1 is right and 1j above.

    Spots are shares of the map. A title takes about a twelfth of its width and a twentieth of
    its height.
    """
    sides = np.array([1j, 0.6, -0.6, -1j])  # to the middle of the title
    spots = spots.real * 12 + spots.imag * 20j
    taken = spots.copy()
    for spot in spots:
        places = spot + sides
        room = np.abs(places[:, None] - taken).min(1).round(6)
        taken = np.append(taken, places[room.argmax()])
    chosen: Array = (taken[len(spots) :] - spots).round()
    return chosen


@lru_cache(maxsize=32)
def _map_design(
    across: str,
    up: str,
    genres: tuple[str, ...],
    colours: tuple[str, ...],
    whole: bool,
    large: bool,
) -> dict[str, Any]:
    font, size = (20, 170) if large else (13, 80)
    tight = alt.Scale(nice=False, zero=False)
    ticks = alt.Axis(
        grid=False, tickCount=6, tickMinStep=int(whole), labelOverlap=True, titleLimit=280
    )
    plane = (
        source("plane")
        .transform_calculate(shown="map && map.epoch == datum.epoch && map.image || datum.image")
        .mark_image(aspect=False, cursor="crosshair")
        .encode(
            x=alt.X("x:Q", scale=tight, axis=ticks, title=plain_title(across)),
            y=alt.Y("y:Q", scale=tight, axis=ticks if up else None, title=plain_title(up)),
            x2="x2:Q",
            y2="y2:Q",
            url="shown:N",
        )
    )
    legend = alt.Legend(
        orient="bottom",
        title=None,
        columns=alt.ExprRef(f"max(3, floor(containerSize()[0] / {11 * font}))"),
        symbolLimit=MOST_IN_LEGEND,
        symbolSize=size,
        symbolStrokeWidth=0,
        offset=6,
    )
    shapes = [SHAPES[i % len(SHAPES)] for i in range(len(genres))]
    films = source("films").encode(x="x:Q", y="y:Q", tooltip=["title:N", "counts:N", "genre:N"])
    style: dict[str, Any] = {"stroke": INK, "strokeWidth": 1, "opacity": 1, "cursor": "pointer"}
    known = (
        films.transform_filter("datum.known")
        .mark_point(size=size, **style)
        .encode(
            fill=alt.Fill("genre:N", scale=alt.Scale(domain=genres, range=colours), legend=legend),
            shape=alt.Shape("genre:N", scale=alt.Scale(domain=genres, range=shapes), legend=legend),
        )
    )
    unknown = films.transform_filter("!datum.known").mark_point(
        size=1.3 * size, shape="diamond", fill=PAPER, **style
    )
    captions = films.mark_text(
        dx=alt.ExprRef(f"datum.right * {font}"),
        dy=alt.ExprRef(f"datum.above * {-1.3 * font}"),
        align=alt.ExprRef("['right', 'center', 'left'][datum.right + 1]"),
        fontSize=font - 2,
        color=INK,
        limit=7 * font,
        cursor="pointer",
    )
    ring = source("chosen").mark_point(size=5 * size, color=INK, strokeWidth=2.5, opacity=1)
    layers = plane, ring.encode(x="x:Q", y="y:Q"), captions.encode(text="caption:N"), known, unknown
    return finished(alt.layer(*layers), following("map"), font=font)


def loss_chart(losses: Mapping[int, float], step: int, epoch: int) -> Chart:
    last = max(losses)
    falls = f"From {number(losses[0], 3)} to {number(losses[last], 3)} in {last} steps"
    data = dataset(
        step=[float(n) for n in losses],
        loss=list(losses.values()),
        now=[float(step)] * len(losses),
        epoch=[float(epoch)] * len(losses),
        reading=[falls] * len(losses),
    )
    return Chart(_loss_design(), {"losses": data}, "The loss at each step of training", 130)


@cache
def _loss_design() -> dict[str, Any]:
    base = source("losses").encode(
        x=alt.X("step:Q", axis=alt.Axis(tickMinStep=1, format="d"), scale=alt.Scale(nice=False)),
        y=alt.Y("loss:Q", axis=alt.Axis(tickCount=3)),
        tooltip=["step:Q", alt.Tooltip("loss:Q", format=".4f")],
    )
    now = base.transform_filter(
        "datum.step == (loss && loss.epoch == datum.epoch ? loss.step : datum.now)"
    )
    now = now.mark_circle(size=130, color=INK, opacity=1, aria=True).encode(description="reading:N")
    line = base.mark_line(color=PALETTE[0], strokeWidth=2.5)
    return finished(alt.layer(line, now), following("loss"))

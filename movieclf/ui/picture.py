"""The live picture's frames as the ruler's script and the bar chart take them. No Streamlit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.lazy import lazy
from movieclf.diagnosis.causes import CAUSES
from movieclf.diagnosis.row import Row, headline
from movieclf.teaching import frames as core
from movieclf.teaching.frames import NOT_SOFTMAX, Frames, Track
from movieclf.teaching.ruler import Ruler
from movieclf.text.names import told_apart
from movieclf.text.notation import number, percent
from movieclf.ui.charts import PALETTE, Chart, colour, new_epoch
from movieclf.ui.charts.bars import Bars, bar_chart

MOST_LANES = 3  # more classes than this share two lanes, one for each formula
RESULTS = {
    "": "✓ right",
    NOT_SOFTMAX: "✗ not the softmax",
    **{name: f"✗ {cause.label}" for name, cause in CAUSES.items()},
}

Headlines = Callable[[Frames], list[str]]


@dataclass(frozen=True)
class Picture:
    ruler: dict[str, Any]
    chart: Chart


def failures(frames: Frames, place: str = "") -> list[str]:
    """Headlines that say which formula fails."""
    return [
        "x / sum(x) is not the softmax"
        if naive == NOT_SOFTMAX
        else place + headline(CAUSES.get(naive), CAUSES.get(stable))
        for naive, stable in zip(frames.naive.causes, frames.stable.causes, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Painter:
    row: Row
    headlines: Headlines = failures
    counts: Mapping[str, float] | None = None  # fields that the scores come from, and their limit
    by_sum: bool = False

    def picture(self) -> Picture:
        row, ruler, epoch = self.row, self._ruler, new_epoch()
        form = ruler.format
        ticks = form.exp_floor, 0, form.exp_limit
        data = {
            "epoch": epoch,
            "methods": self._methods,
            "zones": ["exp gives 0", f"exp works in {form}", "exp overflows"],
            "ticks": [{"position": float(ruler.position(v)), "text": number(v, 3)} for v in ticks],
            **self._lanes(*self._classes),
            "frames": self._still,
            "tracks": self._tracks(ruler),
            "best": core.best_shift(row),
            "bars": len(row.shown) + bool(row.rest_name),
        }
        return Picture(data, self.still_chart(epoch))

    def still_chart(self, epoch: int = -1) -> Chart:
        (names, colours), still, (low, high) = self._classes, self._still, self._span
        if self.row.rest_name:
            names, colours = [*names, self.row.rest_name], [*colours, PALETTE[-1]]
        values = still["lengths"][0], still["labels"][0], still["truths"][0]
        return bar_chart(self._methods, Bars(names, colours, *values, -low / (high - low)), epoch)

    @lazy
    def _ruler(self) -> Ruler:
        return Ruler.of(self.row)

    @lazy
    def _still(self) -> dict[str, list[Any]]:
        return self._columns(core.still(self.row), self._ruler)

    @property
    def _classes(self) -> tuple[list[str], list[str]]:
        names = told_apart([self.row.name(i) for i in self.row.shown])
        return names, [colour(i) for i in range(len(names))]

    @property
    def _methods(self) -> list[str]:
        return ["Divided by the sum" if self.by_sum else "Naive softmax", "Stable softmax"]

    @property
    def _span(self) -> tuple[float, float]:
        """The values at the two ends of a bar's room."""
        return (-1, 1.5) if self.by_sum else (0, 1)

    def _lanes(self, names: list[str], colours: list[str]) -> dict[str, Any]:
        """The naive formula's dots, which are filled, and then the stable formula's."""
        size, apart = len(names), len(names) <= MOST_LANES
        top = int(self.row.scores[self.row.shown].argmax())
        dots = [
            {
                "lane": i if apart else side,
                "hollow": bool(side),
                "colour": colours[i],
                "labelled": apart or i == top,
                "partner": i + size * (1 - side) if apart else None,
            }
            for side in (0, 1)
            for i in range(size)
        ]
        hint = "Drag any ↔ handle. ● is what naive softmax feeds to exp, ○ what stable does."
        return {"lanes": names if apart else ["Naive", "Stable"], "dots": dots, "hint": hint}

    def _tracks(self, ruler: Ruler) -> list[dict[str, Any]]:
        def described(track: Track, field: str, name: str, value: float) -> dict[str, Any]:
            symbol = {"b": "b = ", "t": "T = "}.get(field, "")
            return {
                "field": field,
                "name": name,
                "title": name.capitalize(),
                "dot": None,
                "value": value,
                "text": symbol + number(value, 6),
                "position": float(np.interp(value, track.values, track.positions)),
                "values": track.values.tolist(),
                "texts": [symbol + number(stop, 6) for stop in track.values.tolist()],
                "positions": track.positions.round(5).tolist(),
                "frames": self._columns(track.frames, ruler),
            }

        row, tracks = self.row, []
        for i, (field, most) in enumerate((self.counts or {}).items()):
            track = core.score_track(row, ruler, i, most)
            tracks.append(described(track, field, row.name(i), row.scores[i]) | {"dot": i})
        if shift := core.shift_track(row, ruler):
            tracks.append(described(shift, "b", "shift", row.setup.b))
        if not self.counts:
            track = core.temperature_track(row)
            tracks.append(described(track, "t", "temperature", row.setup.temperature))
        return tracks

    def _columns(self, frames: Frames, ruler: Ruler) -> dict[str, list[Any]]:
        """For each thing that a frame shows, its value in every frame."""
        frames = frames.by_sum() if self.by_sum else frames
        naive, stable, (low, high) = frames.naive, frames.stable, self._span
        exponents = np.hstack([naive.exponents, stable.exponents])
        p = np.hstack([naive.probabilities, stable.probabilities])
        lengths = np.where(np.isfinite(p), np.clip(p, low, high), 0) / (high - low)
        truths = [np.where((s.causes != "")[:, None], frames.truth, 0) for s in (naive, stable)]
        positions = ruler.position(exponents).round(4)
        sure = self.row.is_certain(int(self.row.scores.argmax()))
        return {
            "headline": self.headlines(frames),
            "formulas": [self._formulas(b) for b in frames.b.tolist()],
            "results": _each(RESULTS.__getitem__, np.column_stack([naive.causes, stable.causes])),
            "positions": np.nan_to_num(positions, nan=-1).tolist(),
            "top": np.fmax.reduce(positions[:, : len(self.row.shown)], 1, initial=0).tolist(),
            "values": _each(lambda value: number(value, 5), exponents),
            "lengths": lengths.round(4).tolist(),
            "labels": _each(lambda value: _label(value, sure), p),
            "truths": (np.nan_to_num(np.hstack(truths)) / (high - low)).round(3).tolist(),
        }

    def _formulas(self, b: float) -> list[str]:
        plain = "(x + b) / sum(x + b)" if b else "x / sum(x)"
        naive = "softmax(x + b)" if b else "softmax(x)"
        return [plain if self.by_sum else naive, "softmax(x − max)"]


def _label(p: float, certain: bool) -> str:
    return percent(p, certain) if np.isfinite(p) else f"✗ {percent(p)}"


def _each(show: Callable[[Any], str], values: Array) -> list[Any]:
    """Frames repeat most values, so each different one is put into words once."""
    distinct, places = np.unique(values, return_inverse=True)
    texts = np.array(list(map(show, distinct.tolist())), dtype=object)
    shown: list[Any] = texts[places.reshape(values.shape)].tolist()
    return shown

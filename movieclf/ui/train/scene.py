"""What the viewer is looking at on the Train tab, and its frames and charts. No Streamlit."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.lazy import lazy
from movieclf.learning import reasons
from movieclf.learning.maps import Span, probability_map
from movieclf.learning.model import MAX_MAGNITUDE, Model
from movieclf.tables.study import Study
from movieclf.tables.table import Table
from movieclf.text.names import told_apart
from movieclf.text.notation import listed, number, percent
from movieclf.ui.charts import Chart, genre_colours, new_epoch
from movieclf.ui.charts.bars import Bars, bar_chart
from movieclf.ui.charts.training import loss_chart, map_chart, map_image
from movieclf.ui.state import State

MOST_BARS = 6
MOST_SIMILAR = 3
FINE, COARSE = (180, 110), (90, 55)  # pixels of the map, at rest and in the replay


@dataclass(frozen=True, eq=False)
class Scene:
    study: Study
    state: State
    epoch: int = field(default_factory=new_epoch)

    @staticmethod
    def fits(study: Study, state: State) -> dict[str, bool]:
        films, width = study.table.counts.shape
        return {
            "film": state.film is None or state.film < films,
            "at": state.at is None or len(state.at) == width,
            "axes": state.axes is None or (len(state.axes) == 2 and max(state.axes) < width),
            "step": state.step is None or bool(study.replay.snapshots),
        }

    @property
    def table(self) -> Table:
        return self.study.table

    @lazy
    def step(self) -> int | None:
        """The step that is replayed: the nearest that was kept."""
        wanted, kept = self.state.step, self.study.replay.snapshots
        return None if wanted is None else min(kept, key=lambda step: abs(step - wanted))

    @property
    def model(self) -> Model:
        if self.step is None:
            return self.study.results().model
        return self.study.replay.snapshots[self.step].model

    @lazy
    def genres(self) -> list[str]:
        return [str(genre) for genre in self.model.genres]

    @property
    def film(self) -> int | None:
        """None for a spot on the map. With a spot too, it is the film whose counts were changed."""
        state = self.state
        return self.table.first_unlabelled if state.film is None and not state.at else state.film

    @lazy
    def counts(self) -> Array:
        return np.array(self.state.at or self.table.counts[self.film])

    @lazy
    def typical(self) -> reasons.Typical:
        trained_on = np.flatnonzero(self.table.has_genre & (self.study.model is None))
        return reasons.Typical.of(self.model, self.table.counts, trained_on)

    @lazy
    def sides(self) -> tuple[Span, Span]:
        model = self.study.results().model
        axes = self.state.axes or reasons.weightiest(model, self.typical)
        known = np.array([model.low, model.high, self.counts])
        across, up = (
            Span.over(axis, np.append(self.table.counts[:, axis], known[:, axis]))
            for axis in (axes[0], axes[-1])
        )
        return across, up

    def moved(self, counts: dict[int, float]) -> tuple[float, ...]:
        """The chosen film's counts, with these columns changed."""
        spot = [counts.get(i, value) for i, value in enumerate(self.counts.tolist())]
        return tuple(np.clip(spot, -MAX_MAGNITUDE, MAX_MAGNITUDE).tolist())

    @lazy
    def player(self) -> dict[str, Any]:
        replay, steps = self.study.replay, [*self.study.replay.snapshots]
        frames = [self._frame(self.model)]
        if self.step is not None:
            frames = [
                self._frame(snapshot.model)
                | {
                    "step": step,
                    "image": self._image(snapshot.model, COARSE),
                    "status": f"Step {step} of {replay.last}, loss {number(snapshot.loss, 3)}",
                }
                for step, snapshot in replay.snapshots.items()
            ]
        index = 0 if self.step is None else steps.index(self.step)
        return {
            "frames": frames,
            "index": index,
            "replaying": self.step is not None,
            "epoch": self.epoch,
        }

    @lazy
    def map(self) -> Chart:
        chosen = self.counts if self.state.at or self.film is None else self.film
        image = self._image(self.model, FINE)
        return map_chart(
            image, self.table, self.genres, self.sides, chosen, self.epoch, self.state.present
        )

    @lazy
    def losses(self) -> Chart:
        losses = {step: snapshot.loss for step, snapshot in self.study.replay.snapshots.items()}
        return loss_chart(losses, self.step or 0, self.epoch)

    @lazy
    def probabilities(self) -> Chart:
        frame, colours = self._frame(self.model), genre_colours(self.genres)
        names = told_apart([self.genres[i] for i in self._listed])
        bars = Bars(
            names,
            [colours[i] for i in self._listed],
            frame["lengths"],
            frame["labels"],
            frame["truths"],
        )
        return bar_chart(["Probability"], bars, self.epoch)

    @lazy
    def pushes(self) -> tuple[str, Chart]:
        """A title, and a bar for each count: right for the winner, and left for its rival."""
        pushes, colours = (
            reasons.Pushes.of(self.model, self.counts, self.typical),
            genre_colours(self.genres),
        )
        columns = pushes.strongest(MOST_BARS)
        sizes, names = (
            pushes.sizes[columns],
            told_apart([self.table.columns[i] for i in columns], 18),
        )
        bars = Bars(
            [f"{name} {number(self.counts[i], 6)}" for name, i in zip(names, columns, strict=True)],
            [colours[pushes.winner if size > 0 else pushes.rival] for size in sizes],
            (sizes / (2 * max(np.abs(sizes).max(), 1))).tolist(),
            [
                f"{'for' if size >= 0 else 'against'} {number(round(abs(size), 2), 3)}"
                for size in sizes.tolist()
            ],
            [0] * len(columns),
            zero=0.5,
        )
        title = f"Pushes for {self.genres[pushes.winner]} over {self.genres[pushes.rival]}"
        return title, bar_chart(
            ["Push"], bars, alt_text="A bar for each count's push, for or against"
        )

    @lazy
    def similar(self) -> str:
        table = self.table
        far = reasons.distances(self.model, self.counts, table.counts, self.typical)
        others = np.flatnonzero(table.has_genre)
        others = others if self.state.at else others[others != self.film]
        nearest = others[np.argsort(far[others], kind="stable")[:MOST_SIMILAR]].tolist()
        films = listed([f"{table.title(film)} ({table.genres[film]})" for film in nearest])
        return f"Most similar: {films}." if films else ""

    @lazy
    def _listed(self) -> list[int]:
        return reasons.likeliest(self.study.results().model, self.counts, MOST_BARS)

    def _frame(self, model: Model) -> dict[str, Any]:
        name = "This spot" if self.film is None else self.table.title(self.film)
        if self.film is not None and self.state.at:
            name += ", changed"
        p = model.predict_proba(self.counts)[self._listed].tolist()
        pushes = reasons.Pushes.of(model, self.counts, self.typical)
        return {
            "headline": f"{name}: {reasons.headline(model, self.counts)}",
            "sentence": reasons.sentence(model, self.counts, self.table.columns, pushes),
            "status": "",
            "lengths": p,
            "labels": list(map(percent, p)),
            "truths": [0] * len(p),
        }

    def _image(self, model: Model, cells: tuple[int, int]) -> str:
        return map_image(probability_map(model, *self.sides, self.counts, cells), self.genres)

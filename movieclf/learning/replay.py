"""The steps of a training, kept to be watched again."""

from dataclasses import dataclass, field

from movieclf.learning.model import Model

EVERY_STEP_UNTIL = 40  # later steps are kept one in twenty, and the last one


@dataclass(frozen=True)
class Snapshot:
    model: Model
    loss: float  # with the penalty


@dataclass
class Replay:
    snapshots: dict[int, Snapshot] = field(default_factory=dict)  # by step

    @property
    def last(self) -> int:
        return max(self.snapshots, default=-1)

    def add(self, model: Model, loss: float) -> None:
        last = self.last
        if last > EVERY_STEP_UNTIL and last % 20:
            del self.snapshots[last]
        self.snapshots[last + 1] = Snapshot(model, loss)

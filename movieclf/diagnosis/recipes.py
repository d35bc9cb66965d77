"""A way to compute softmax, which can be both run and written out as numpy or PyTorch."""

from dataclasses import dataclass

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.formats import BFLOAT16, Format
from movieclf.core.textbook import Shift, rounded, trace
from movieclf.diagnosis.judge import Setup


@dataclass(frozen=True)
class Recipe:
    setup: Setup
    shift: bool = True
    shift_first: bool = False  # before dividing by the temperature
    floor: bool = False  # raise -inf to the format's minimum
    ceiling: bool = False  # lower inf to the format's maximum
    guard: bool = False  # give zeros for a fully masked row
    sum_in: Format | None = None

    def run(self, rows: Array) -> Array:
        form, temperature = self.setup.format, self.setup.temperature
        with np.errstate(all="ignore"):  # a recipe may fail like any other formula
            z = rounded(rows, form.dtype)
            z = np.maximum(z, -form.largest) if self.floor else z
            z = np.minimum(z, form.largest) if self.ceiling else z
            empty = np.isneginf(z).all(-1, keepdims=True)
            if self.shift_first:
                z = z - z.max(-1, keepdims=True)
            if self.shift_first and temperature == 0:
                z, temperature = np.where(z < 0, -np.inf, z), 1
            shift: Shift = "max" if self.shift else None
            steps = trace(z, form.dtype, shift, temperature, self.setup.stepwise)
            p = steps.probabilities
            if self.sum_in:
                total = rounded(steps.weights.sum(-1, keepdims=True), self.sum_in.dtype)
                p = rounded(steps.weights / total, form.dtype)
        return np.where(empty, 0, p) if self.guard else p

    @property
    def numpy(self) -> str:
        """Code that turns the scores `x` into the probabilities `p`."""
        lines = [*self._numpy_scores(), "e = np.exp(z)"]
        if self.sum_in:
            lines += [f"total = e.sum(axis=-1, keepdims=True, dtype=np.{self.sum_in})"]
            lines += ["p = (e / total).astype(e.dtype)"]
        else:
            lines += [f"p = e / {self._numpy_sum()}"]
        if self.guard:
            lines += ["p = np.where(empty, 0, p)"]
        return "\n".join(lines)

    @property
    def torch(self) -> str:
        lines = self._torch_scores()
        if not self.shift:
            lines += ["p = z.exp() / z.exp().sum(dim=-1, keepdim=True)"]
        elif self.sum_in:
            lines += [f"p = torch.softmax(z, dim=-1, dtype=torch.{self.sum_in}).to(z.dtype)"]
        else:
            lines += ["p = torch.softmax(z, dim=-1)  # shifts by the max itself"]
        if self.guard:
            lines += ["p = p.masked_fill(empty, 0)"]
        return "\n".join(lines)

    def log_snippets(self, true_class: int | None = None) -> tuple[str, str]:
        """numpy and PyTorch code for `log_p` and, given the true class, the loss."""
        numpy = [*self._numpy_scores(), "e = np.exp(z)", f"log_p = z - np.log({self._numpy_sum()})"]
        torch = [*self._torch_scores(), "log_p = torch.log_softmax(z, dim=-1)"]
        loss = [] if true_class is None else [f"loss = -log_p[..., {true_class}]"]
        return "\n".join(numpy + loss), "\n".join(torch + loss)

    def _numpy_scores(self) -> list[str]:
        form, temperature = self.setup.format, self.setup.temperature
        home = "ml_dtypes" if form == BFLOAT16 else "np"
        shift = ["z = z - z.max(axis=-1, keepdims=True)"]
        lines = [f"z = x.astype({home}.{form})"]
        if self.floor:
            lines += [f"z = np.maximum(z, {home}.finfo(z.dtype).min)"]
        if self.ceiling:
            lines += [f"z = np.minimum(z, {home}.finfo(z.dtype).max)"]
        if self.guard:
            lines += ["empty = (z == -np.inf).all(axis=-1, keepdims=True)"]
            lines += ["z = np.where(empty, np.zeros_like(z), z)"]
        if self.shift_first:
            lines += shift
        if self.shift_first and temperature == 0:
            lines += ["z[z < 0] = -np.inf  # the limit at T = 0"]
        elif temperature != 1:  # numpy would round a plain float T to the format first
            lines += [f"z = (z / np.float64({temperature!r})).astype(z.dtype)"]
        if self.shift and not self.shift_first:
            lines += shift
        return lines

    def _numpy_sum(self) -> str:
        if self.setup.stepwise:
            return "e.cumsum(axis=-1)[..., -1:]"
        if self.setup.format.dtype.itemsize == 2:
            return "e.sum(axis=-1, keepdims=True, dtype=np.float32).astype(e.dtype)"
        return "e.sum(axis=-1, keepdims=True)"

    def _torch_scores(self) -> list[str]:
        temperature = self.setup.temperature
        lines = [f"z = x.to(torch.{self.setup.format})"]
        if self.floor:
            lines += ["z = z.clamp(min=torch.finfo(z.dtype).min)"]
        if self.ceiling:
            lines += ["z = z.clamp(max=torch.finfo(z.dtype).max)"]
        if self.guard:
            lines += ["empty = z.isneginf().all(dim=-1, keepdim=True)"]
            lines += ["z = z.masked_fill(empty, 0)  # keeps NaN out of the gradient too"]
        if self.shift_first:
            lines += ["z = z - z.amax(dim=-1, keepdim=True)"]
        if self.shift_first and temperature == 0:
            lines += ["z = z.masked_fill(z < 0, -torch.inf)  # the limit at T = 0"]
        elif temperature != 1:
            lines += [f"z = z / {temperature!r}"]
        return lines

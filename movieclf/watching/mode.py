"""Look at the results of a few of PyTorch's operators, wherever they run."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from movieclf.diagnosis.judge import USUAL_MASK
from movieclf.diagnosis.report import Report
from movieclf.watching.attention import scores_of
from movieclf.watching.findings import Watched

MOST_VALUES = 2_000_000  # of a larger tensor, only the first row that fails is explained
REMEMBERED = 4  # softmaxes whose probabilities a later log may take, and copies of each
# Under inference_mode these arrive whole, and are taken apart.
COMPOSITE = {
    *("softmax", "log_softmax", "scaled_dot_product_attention"),
    *("cross_entropy_loss", "nll_loss_nd", "nll_loss"),
}
FUSED = ("flash_attention_for_cpu", "flash_attention", "efficient_attention", "cudnn_attention")


@dataclass(frozen=True, eq=False)
class _Source:
    """A softmax or an exp, with the tensors that hold its results or a selection of them."""

    scores: Any
    dim: int
    result: Any
    copies: deque[Any] = field(default_factory=lambda: deque(maxlen=REMEMBERED))

    def gave(self, tensor: Any) -> bool:
        address = tensor.untyped_storage().data_ptr()
        return any(t.untyped_storage().data_ptr() == address for t in (self.result, *self.copies))


class Watcher(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, watched: Watched) -> None:
        super().__init__()
        self.watched, self.sources = watched, deque[_Source](maxlen=REMEMBERED)
        operators: dict[Callable[..., None], list[str]] = {
            self._softmax: ["_softmax", "_safe_softmax", "_log_softmax"],
            self._exp: ["exp", "exp_"],
            self._divide: ["div", "div_"],
            self._copy: ["index", "gather", "index_select", "_to_copy", "clone"],
            self._log: ["log", "log2"],
            self._loss: ["nll_loss_forward", "nll_loss2d_forward"],
            self._attention: [
                *("_native_multi_head_attention", "_transformer_encoder_layer_fwd"),
                *(f"_scaled_dot_product_{kind}" for kind in FUSED),
            ],
        }
        self.checks = {name: check for check, names in operators.items() for name in names}

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = operator._opname, kwargs or {}
        if name in COMPOSITE:
            with self:
                if (result := operator.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
        if not (check := self.checks.get(name)):
            return operator(*args, **kwargs)
        first = args[0].clone() if name == "exp_" else args[0]
        result = operator(*args, **kwargs)
        # A tensor with no values to look at, such as a meta or sparse one, must not end the pass.
        with suppress(RuntimeError, ValueError, TypeError, AttributeError, IndexError):
            check(
                operator,
                (first, *args[1:]),
                kwargs,
                result[0] if isinstance(result, tuple) else result,
            )
        return result

    def _softmax(self, operator: Any, args: Any, _: Any, result: Any) -> None:
        self.sources.appendleft(source := _Source(args[0], args[1], result))
        if result.sum().isnan():
            name = "log_softmax" if operator._opname == "_log_softmax" else "softmax"
            self._report(f"{name} gave NaN.", source, result.isnan())

    def _exp(self, _: Any, args: Any, __: Any, result: Any) -> None:
        self.sources.appendleft(source := _Source(args[0], -1, result))
        if not result.max().isfinite() and (lost := result.isinf() & args[0].isfinite()).any():
            self._report("exp overflowed.", source, lost)

    def _divide(self, operator: Any, args: Any, kwargs: Any, result: Any) -> None:
        if source := self._source(args[0]):
            source.copies.append(result)
            if result.sum().isnan() and not self.watched.findings:
                self._report("dividing exp by its sum gave NaN.", source, result.isnan())

    def _copy(self, _: Any, args: Any, __: Any, result: Any) -> None:
        if source := self._source(args[0]):
            source.copies.append(result)

    def _log(self, _: Any, args: Any, __: Any, result: Any) -> None:
        if (source := self._source(args[0])) and result.isneginf().any():
            mask = max(USUAL_MASK, torch.finfo(source.scores.dtype).min)
            lost = (source.result.to(result.dtype) == 0) & (source.scores > mask)
            if lost.any():
                self._report("log was given a probability that had rounded to 0.", source, lost)

    def _loss(self, _: Any, args: Any, __: Any, result: Any) -> None:
        if (source := self._source(args[0])) and result.isinf().any():
            what = "the cross-entropy is inf: a true class is masked, or the loss overflows."
            self._report(what, source, source.result.isinf())

    def _attention(self, operator: Any, args: Any, kwargs: Any, result: Any) -> None:
        if result.sum().isnan():
            names = (argument.name for argument in operator._schema.arguments)
            scores = scores_of(dict(zip(names, args, strict=False)) | kwargs)
            if (lost := scores.softmax(-1).isnan()).any():
                self._report(
                    "the softmax inside attention gave NaN.", _Source(scores, -1, result), lost
                )

    def _source(self, tensor: Any) -> _Source | None:
        return next((source for source in self.sources if source.gave(tensor)), None)

    def _report(self, what: str, source: _Source, lost: Any) -> None:
        if self.watched.findings and source.scores.isnan().any():
            return  # an echo of the first failure

        def report() -> Report:
            scores, dim = torch.atleast_1d(source.scores), source.dim
            rows = scores.movedim(dim, -1)
            if scores.numel() <= MOST_VALUES:
                return replace(Report.of(rows), axis=dim)
            index = tuple(lost.movedim(dim, -1).any(-1).nonzero()[:1].flatten().tolist())
            note = f"This is the first such row of shape {tuple(scores.shape)}, at {index}."
            return replace(Report.of(rows[index]), note=note)

        self.watched.add(what, report)

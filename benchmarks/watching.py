"""A small transformer's pass with and without watch. It needs PyTorch."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import movieclf
from benchmarks.common import duration, race, report

# layers, width, heads, batch, length
MODELS = ((6, 768, 12, 2, 64), (4, 256, 8, 8, 128), (2, 64, 4, 4, 32))


def run() -> None:
    if find_spec("torch"):
        report(["Layers × width, batch × length", "Pass", "Plain", "Watched", "Cost"], _rows())


def _rows() -> Iterator[list[str]]:
    import torch

    def one_pass(model: torch.nn.Module, x: torch.Tensor, training: bool) -> None:
        mask = torch.nn.Transformer.generate_square_subsequent_mask(x.shape[1])
        with torch.set_grad_enabled(training):
            scores = model.train(training)(x, mask).flatten(0, 1)
            loss = torch.nn.functional.cross_entropy(scores, torch.zeros(len(scores), dtype=int))
            if training:
                loss.backward()

    def watched(*arguments: object) -> None:
        with movieclf.watch():
            one_pass(*arguments)

    for layers, width, heads, batch, length in MODELS:
        layer = torch.nn.TransformerEncoderLayer(width, heads, 4 * width, batch_first=True)
        model = torch.nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        for name, training in ("inference", False), ("training step", True):
            arguments = model, torch.randn(batch, length, width), training
            plain, seen = race(partial(one_pass, *arguments), partial(watched, *arguments))
            size = f"{layers} × {width}, {batch} × {length}"
            yield [size, name, duration(plain), duration(seen), f"{seen / plain:.2f}×"]

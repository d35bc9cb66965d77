"""Name the mistake behind a student's softmax, by making each usual mistake ourselves."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from movieclf.core import log_softmax, softmax
from movieclf.core.arrays import Array, as_temperature
from movieclf.core.formats import FORMATS
from movieclf.core.textbook import rounded, trace
from movieclf.diagnosis.judge import is_wrong
from movieclf.scores.given import as_scores
from movieclf.text.errors import InputError
from movieclf.text.notation import listed

SHIFT_LINE = "e = np.exp(x - x.max(axis=-1, keepdims=True))"
DIVIDE_LINE = "p = e / e.sum(axis=-1, keepdims=True)"
BOTH_LINES = f"{SHIFT_LINE}\n{DIVIDE_LINE}"


@dataclass(frozen=True)
class Mistake:
    name: str
    description: str
    corrected: str
    results: Callable[[Array], Iterable[Array]]  # what code with this mistake may print


@dataclass(frozen=True, repr=False)
class Check:
    verdict: str  # "correct", the first mistake that fits, or "unknown"
    matches: tuple[str, ...] = ()  # every mistake that fits
    hint: str = ""

    @property
    def message(self) -> str:
        if self.verdict == "correct":
            return "Correct, to the digits that you gave."
        if not self.matches:
            return f"That is not the softmax, and no usual mistake explains it. {self.hint}"
        found = [MISTAKES[name].description for name in self.matches]
        if len(found) == 1:
            return f"It looks as if {found[0]}."
        return f"Several mistakes give this same answer: either {listed(found, last='or')}."

    @property
    def corrected(self) -> str:
        """The lines of numpy to use instead."""
        if self.verdict == "correct":
            return ""
        return MISTAKES[self.verdict].corrected if len(self.matches) == 1 else BOTH_LINES

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.message}\n{self.corrected}".rstrip()


def check_answer(x: Any, answer: Any, temperature: float = 1.0) -> Check:
    """Say whether `answer` is the softmax of `x` and, if not, which mistakes would give it."""
    x, answer = as_scores(x).values, as_scores(answer, "probabilities").values
    temperature = as_temperature(temperature)
    if answer.squeeze().shape != x.squeeze().shape:
        raise InputError(
            f"The answer has shape {answer.shape} and the scores {x.shape}. "
            "Softmax gives one probability for each score."
        )
    with np.errstate(all="ignore"):  # mistakes overflow and divide by 0
        x, answer = rounded(x, np.float64), answer.reshape(x.shape)
        truth, fits = softmax(x, temperature=temperature), _matcher(answer)
        z = x / temperature
        stable = (trace(z, form.dtype, "max").probabilities for form in FORMATS.values())
        if fits(truth) or any(fits(p) and not is_wrong(p, truth).any() for p in stable):
            return Check("correct")
        matches = tuple(name for name, m in MISTAKES.items() if any(map(fits, m.results(z))))
        return Check(matches[0], matches) if matches else Check("unknown", (), _hint(answer))


def _matcher(answer: Array) -> Callable[[Array], bool]:
    """Whether a result, rounded as this answer seems to be, would print as the answer."""
    values = rounded(answer, np.float64)
    size = np.where(np.isfinite(values), np.abs(values), 0)
    sample = (answer if answer.dtype.kind == "f" else values)[size > 0][:200]
    written = [np.format_float_scientific(abs(v), trim="-").split("e") for v in sample]
    digits = [(len(mantissa.replace(".", "")), int(power)) for mantissa, power in written]
    decimals = max((count - 1 - power for count, power in digits), default=0)
    significant = max([2, *(count for count, _ in digits)])
    # Whole numbers alone, such as [0, 0, 1], are taken to have been rounded to two decimals.
    last_place = np.maximum(
        10.0 ** -(decimals if decimals > 0 else 2),
        10.0 ** (np.floor(np.log10(size)) - significant + 1),
    )
    tolerance = 0.5 * last_place + 1e-6 + 1e-5 * size  # the rest is float32's own noise

    def fits(result: Array) -> bool:
        near = (np.abs(result - values) <= tolerance) | (result == values)
        return bool((near | (np.isnan(result) & np.isnan(values))).all())

    return fits


def _hint(answer: Array) -> str:
    values = rounded(answer, np.float64)
    if not ((values >= 0) & (values <= 1)).all():
        return "Every probability should lie between 0 and 1."
    if not np.allclose(values.sum(-1), 1, atol=0.02):
        return "Each row should sum to 1."
    return "It does sum to 1: check that you used the same scores, in the same order."


def _no_shift(x: Array) -> Iterator[Array]:
    for form in FORMATS.values():
        naive = trace(x, form.dtype).probabilities
        if is_wrong(naive, softmax(x)).any():  # elsewhere, leaving out the shift is no mistake
            yield naive


def _no_exp(x: Array) -> Iterator[Array]:
    for scores in x, x - x.max(-1, keepdims=True):
        yield scores / scores.sum(-1, keepdims=True)


def _whole_batch(x: Array) -> Iterator[Array]:
    if x.size > x.shape[-1]:
        yield softmax(x, axis=None)
        yield softmax(x - x.max(-1, keepdims=True), axis=None)


def _missing_keepdims(x: Array) -> Iterator[Array]:
    if x.ndim < 2 or x.shape[:-1] != x.shape[1:]:  # any other shape raises an error instead
        return
    for shift in 0, x.max(), x.max(-1, keepdims=True), x.max(-1):
        e = np.exp(x - shift)
        yield e / e.sum(-1)
    yield softmax(x - x.max(-1))


def _log_softmax(x: Array) -> Iterator[Array]:
    yield log_softmax(x)
    yield np.log(softmax(x))


# fmt: off
MISTAKES = {mistake.name: mistake for mistake in (
    Mistake("no-shift", "the maximum was not subtracted before exp", SHIFT_LINE, _no_shift),
    Mistake("no-exp", "the scores were divided by their sum without exp", BOTH_LINES, _no_exp),
    Mistake("wrong-axis", "softmax ran down the columns instead of along each row", BOTH_LINES,
            lambda x: (softmax(x, axis) for axis in range(x.ndim - 1))),
    Mistake("whole-batch", "the sum ran over the whole batch instead of each row", DIVIDE_LINE,
            _whole_batch),
    Mistake("missing-keepdims", "keepdims=True is missing, so rows got each other's max or sum",
            BOTH_LINES, _missing_keepdims),
    Mistake("double-softmax", "softmax was applied twice",
            "p = softmax(x)  # once, on the raw scores", lambda x: [softmax(softmax(x))]),
    Mistake("log-softmax", "these are the logs of the probabilities",
            "p = np.exp(log_p)", _log_softmax),
    Mistake("sigmoid", "each score went through a sigmoid on its own", BOTH_LINES,
            lambda x: [1 / (1 + np.exp(-x))]),
)}
# fmt: on

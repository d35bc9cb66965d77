"""Try a softmax function on the probes, and name what it gets wrong."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from movieclf.checking import mistakes
from movieclf.checking.calling import Call, as_array, as_tensor, call, way_in
from movieclf.checking.code import Code
from movieclf.checking.mistakes import Explanation, Observation
from movieclf.checking.probes import is_near, probes, slack
from movieclf.core import softmax
from movieclf.core.arrays import Array
from movieclf.core.formats import FLOAT32, FLOAT64, Format, as_format
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import number

CONVENTIONS = {
    -1: "an example in each row",
    0: "an example in each column",
    None: "one vector at a time",
}
MOST_PRINTED = 12  # numbers of a row


@dataclass(frozen=True, repr=False, eq=False)
class FunctionCheck:
    verdict: str  # "correct", the first mistake that fits, "unknown" or "raises"
    message: str
    matches: tuple[str, ...] = ()
    input: Array | None = None  # the first probe that fails
    got: Array | str | None = None  # text if it raised
    expected: Array | None = None
    corrected: str = ""

    @property
    def details(self) -> str:
        if self.input is None:
            return self.corrected
        lines = ("input", self.input), ("got", self.got), ("expected", self.expected)
        shown = [f"{label + ':':<10}{_printed(value)}" for label, value in lines]
        return "\n".join([*shown, self.corrected])

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.message}\n{self.details}".rstrip()


@dataclass(frozen=True, eq=False)
class _Trial:
    x: Array  # an example in each row, whatever the function's own convention
    output: Array | None
    call: Call
    right: bool


@dataclass(frozen=True)
class _Subject:
    function: Callable[..., Any] = field(compare=False)
    axis: int | None
    form: Format

    def turned(self, values: Array) -> Array:
        return values.T if self.axis == 0 else values

    def trials(self) -> Iterator[_Trial]:
        """A function that refuses all vectors, or all matrices, is tried on the others alone."""
        found = probes(self.form)
        easiest = (next(x for x in found if x.ndim == ndim) for ndim in (1, 2))
        vector, matrix = (way_in(self.function, self.turned(x), self.form) for x in easiest)
        if not vector and not matrix:
            yield self._trial(found[0], as_tensor if self._wants_a_tensor(found[0]) else as_array)
        for x in found:
            if x.ndim == 2 and self.axis is None:
                continue
            wrap = vector if x.ndim == 1 and vector else matrix
            if wrap:
                trial = self._trial(x if vector else np.atleast_2d(x), wrap)
                if not (trial.call.error and x.dtype.kind == "i"):  # it may insist on floats
                    yield trial

    def _wants_a_tensor(self, x: Array) -> bool:
        return (
            "Tensor" in call(self.function, x, self.form, as_array).error and "torch" in sys.modules
        )

    def _trial(self, x: Array, wrap: Any) -> _Trial:
        made = call(self.function, self.turned(x), self.form, wrap)
        output = None if made.output is None else self.turned(made.output)
        if output is not None and output.squeeze().shape == x.squeeze().shape:
            output = output.reshape(x.shape)
            return _Trial(x, output, made, is_near(output, softmax(x), x, self.form))
        return _Trial(x, output, made, False)


def check_function(
    f: Callable[..., Any], axis: int | None = -1, dtype: object = "float64"
) -> FunctionCheck:
    """Probe a softmax written for lists, numpy or PyTorch, and name its mistake. Print the result.

    `axis` is -1 for an example in each row, 0 for one in each column, and None for a function of
    one vector. Scores are given, and results judged, in `dtype`.
    """
    if not callable(f):
        raise InputError(f"Give the function itself, not {quoted(f)}.")
    if not any(axis is known or axis == known for known in (1, *CONVENTIONS)):
        raise InputError(f"The axis must be -1, 0 or None, not {quoted(axis)}.")
    subject = _Subject(f, -1 if axis == 1 else axis, as_format(dtype))
    trials = list(subject.trials())
    failed = [trial for trial in trials if not trial.right]
    overwrites = next((trial for trial in trials if trial.call.changed_input), None)
    if not failed and not overwrites:
        return FunctionCheck("correct", _praise(trials, subject))

    found = _explanations(trials, failed, subject.form) if failed else []
    shown = min(failed, key=lambda t: t.output is None) if failed else overwrites
    assert shown
    verdict = found[0][0] if found else "raises" if shown.output is None else "unknown"
    sentences = [_finding(found, shown)] if failed else []
    matches = [*dict.fromkeys(name for names in found for name in names)]
    if overwrites:
        matches.append("changes-input")
        sentences.append("It overwrites its argument.")
    return FunctionCheck(
        verdict if failed else "changes-input",
        " ".join([*sentences, *(_other_convention(subject) if failed else [])]),
        tuple(matches),
        subject.turned(shown.x),
        shown.call.error or shown.call.output,
        subject.turned(softmax(shown.x)),
        mistakes.corrected(matches, 0 if subject.axis == 0 else -1),
    )


def _praise(trials: list[_Trial], subject: _Subject) -> str:
    text = f"Right on all {len(trials)} probes, in {subject.form}."
    if subject.axis is not None and all(trial.x.ndim == 1 for trial in trials):
        text += " It takes only one vector at a time, so no batch was tried."
    return text


def _finding(found: list[Explanation], shown: _Trial) -> str:
    if found:
        return mistakes.in_words(found)
    if shown.output is None:
        return f"It gives no result: {shown.call.error}."
    return "It is wrong on this input, and no usual mistake explains it."


def _explanations(trials: list[_Trial], failed: list[_Trial], form: Format) -> list[Explanation]:
    """From every probe if that can be done. A function may branch, so else from those that fail."""
    codes = [Code(f) for f in dict.fromkeys([form, form.wider or form, FLOAT64])]
    answered = [trial for trial in failed if trial.output is not None]
    for evidence in (trials, failed, answered) if len(trials) > 1 else ():
        observed = [_observed(trial, form) for trial in evidence]
        if observed and (found := mistakes.explanations(observed, codes)):
            return mistakes.plausible(found)
    return []


def _observed(trial: _Trial, form: Format) -> Observation:
    """Loose enough for another spelling of a mistake, but never so loose that right code fits."""
    if trial.output is None or trial.output.shape != trial.x.shape:
        return Observation(trial.x, trial.output)
    size = np.nan_to_num(np.abs(trial.output), posinf=0)
    with np.errstate(over="ignore"):  # the output may be near the largest number
        loose = (0.01 + slack(trial.x, form)) * size + 1e-6 + form.smallest_normal
    miss = np.inf if trial.right else np.abs(trial.output - softmax(trial.x)).max()
    last_digits = 4 * form.epsilon * size  # within a right result's slack, so it excuses no miss
    return Observation(trial.x, trial.output, np.maximum(np.fmin(loose, miss / 2), last_digits))


def _other_convention(subject: _Subject) -> list[str]:
    others = {
        f"axis={axis}, {meaning}": _Subject(subject.function, axis, subject.form)
        for axis, meaning in CONVENTIONS.items()
        if axis != subject.axis
    }
    if subject.form == FLOAT64:
        others['dtype="float32"'] = _Subject(subject.function, subject.axis, FLOAT32)
    right = (name for name, other in others.items() if all(t.right for t in other.trials()))
    return [f"It would be right with {name}." for name in islice(right, 1)]


def _printed(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value.ndim > 1:
        return f"[{', '.join(map(_printed, value[:MOST_PRINTED]))}]"
    texts = [number(v, 8 if abs(v) > 1000 else 6) for v in value.tolist()]
    if len(texts) > MOST_PRINTED:
        return f"[{', '.join([*texts[:3], '…', *texts[-4:]])}] ({len(texts):,} numbers)"
    return f"[{', '.join(texts)}]"

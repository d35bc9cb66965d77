"""Is a printed answer the softmax of these scores, and if not, why not?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from movieclf.checking import mistakes
from movieclf.checking.code import Code
from movieclf.checking.mistakes import MISTAKES, Explanation, Observation
from movieclf.core import softmax
from movieclf.core.arrays import Array, as_temperature
from movieclf.core.formats import FLOAT32, FORMATS, Format
from movieclf.core.textbook import rounded
from movieclf.diagnosis.judge import is_wrong
from movieclf.scores.given import as_scores
from movieclf.scores.pasted import Scores, parse_as_typed, scores_as_text
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import listed

ULPS = 4  # by which two right programs in one format may differ
# Large, very negative and wide apart, in a square batch: no mistake gets these right.
_HARDER = np.array([[1000, 1001, 1003], [-1000, -1002, -1001], [0, 999, 1000]])


@dataclass(frozen=True, repr=False)
class Check:
    verdict: str  # "correct", the first mistake that fits, or "unknown"
    message: str
    matches: tuple[str, ...] = ()  # every mistake that fits
    corrected: str = ""  # the lines of numpy to use instead
    hidden: tuple[str, ...] = ()  # mistakes that would give a correct answer too

    @property
    def caveat(self) -> str:
        """What a correct answer on these numbers does not prove."""
        names = listed(self.hidden, len(MISTAKES))
        return f"These numbers would hide some mistakes: {names}." if self.hidden else ""

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.message}\n{self.corrected or self.caveat}".rstrip()


def check_answer(x: Any, answer: Any, temperature: float = 1.0, axis: int | None = -1) -> Check:
    """Say whether `answer` is the softmax of `x` and, if not, which mistakes would give it."""
    scores = as_scores(x)
    given, typed = parse_as_typed(answer) if isinstance(answer, str) else _as_if_typed(answer)
    temperature, x = as_temperature(temperature), rounded(scores.values, np.float64)
    if given.values.squeeze().shape != x.squeeze().shape:
        raise InputError(
            f"The answer has shape {given.values.shape} and the scores {x.shape}. "
            "Softmax gives one probability for each score."
        )
    if axis is not None and not (isinstance(axis, int | np.integer) and -x.ndim <= axis < x.ndim):
        raise InputError(f"Scores of shape {x.shape} have no axis {quoted(axis)}.")

    def by_rows(values: Array) -> Array:
        return values.ravel() if axis is None else values.reshape(x.shape).swapaxes(axis, -1)

    output = rounded(given.values, np.float64)
    noise = ULPS * (given.format or FLOAT32).epsilon * np.nan_to_num(np.abs(output), posinf=0)
    tolerance = _half_units(typed, hasattr(answer, "dtype")).reshape(output.shape) + noise
    seen = Observation(by_rows(x), by_rows(output), by_rows(tolerance))
    named = {form for form in (scores.format, given.format) if form}
    if any(map(seen.fits, _right_results(seen.x, temperature, named))):
        return Check(
            "correct", "Correct, to the digits that you gave.", hidden=_hidden(seen, temperature)
        )

    codes = [Code(form, temperature) for form in reversed(FORMATS.values())]
    return _wrong(mistakes.plausible(mistakes.explanations([seen], codes)), seen, temperature, axis)


def harder_scores(temperature: float) -> str:
    """Scores on which a correct answer rules out every usual mistake."""
    return scores_as_text(_HARDER * (temperature if 1 < temperature < 1e30 else 1.0))


def _wrong(
    found: list[Explanation], seen: Observation, temperature: float, axis: int | None
) -> Check:
    lines = mistakes.corrected(found[0] if len(found) == 1 else (), axis, temperature)
    if not found:
        message = f"That is not the softmax, and no usual mistake explains it. {_hint(seen.output)}"
        return Check("unknown", message, (), lines)
    matches = tuple(dict.fromkeys(name for names in found for name in names))
    return Check(matches[0], mistakes.in_words(found), matches, lines)


def _right_results(x: Array, temperature: float, named: set[Format]) -> Iterator[Array]:
    """The true probabilities, and what right code gives in each format."""
    yield (truth := softmax(x, temperature=temperature))
    for form in FORMATS.values():
        stored = softmax(rounded(x, form.dtype), temperature=temperature)
        reference = stored if form in named else truth  # the scores as that format holds them
        textbook = (Code(form, temperature, shift=shift).run(x) for shift in ("max", None))
        for result in rounded(stored, form.dtype), *textbook:  # PyTorch rounds only once
            if not is_wrong(result, reference).any():
                yield result


def _as_if_typed(answer: Any) -> tuple[Scores, list[str]]:
    given = as_scores(answer, "probabilities")
    values = given.values if given.values.dtype.kind == "f" else given.values.astype(float)
    return given, [text.removesuffix(".0") for text in values.ravel().astype(str).tolist()]


def _half_units(typed: list[str], from_array: bool) -> Array:
    """Half of each number's last place. A whole number, or an array's 0.5, has two decimals."""
    places = {text: _last_place(text) for text in set(typed)}
    found = np.array([places[text] for text in typed])
    return 0.5 * 10.0 ** np.where((found >= 0) | from_array, np.minimum(found, -2), found)


def _last_place(text: str) -> int:
    mantissa, _, exponent = text.lower().partition("e")
    if not mantissa.strip("+-0.") or float(text) == 1:  # Python prints 0.0 and 1.0 for these
        mantissa = mantissa.removesuffix(".0")
    return int(np.clip(float(exponent or 0) - len(mantissa.partition(".")[2]), -330, 0))


def _hidden(seen: Observation, temperature: float) -> tuple[str, ...]:
    """The mistakes that, in float64, change nothing that the answer's digits would show."""
    whole = np.abs(seen.x).max() < 2**53 and not (seen.x % 1).any()  # as numpy would store them
    x = seen.x.astype(int) if whole else seen.x
    truth = Observation(x, softmax(x, temperature=temperature), seen.tolerance)
    found = mistakes.explanations([truth], [Code(temperature=temperature)], pairs=False)
    return tuple(name for (name,) in found if name != "no-temperature")


def _hint(output: Any) -> str:
    if not ((output >= 0) & (output <= 1)).all():
        return "Every probability should lie between 0 and 1."
    if not np.allclose(output.sum(-1), 1, atol=0.02):
        return "Each example's probabilities should sum to 1."
    return "It does sum to 1: check that you used the same scores, in the same order."

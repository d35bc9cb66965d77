"""The usual mistakes, and the search for those that explain what someone's code gave."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

import numpy as np

from movieclf.checking.code import INF, Code
from movieclf.core.arrays import Array
from movieclf.text.notation import exact, listed

Change = dict[str, Any]  # to the fields of a Code
Explanation = tuple[str, ...]  # the mistakes that were made together
MOST_FOR_PAIRS = 20_000  # values; each of the hundreds of pairs is a whole softmax
USUAL_BOUNDS = (500, 100, 50, 20, 10)


@dataclass(frozen=True, eq=False)
class Observation:
    """What the code under test made of some scores."""

    x: Array
    output: Array | None  # None if it raised
    tolerance: Array | float = 0

    def fits(self, result: Array | None) -> bool:
        """Python's own exp and division raise where numpy's give inf or NaN."""
        if self.output is None or result is None:
            return self.output is None and (result is None or not np.isfinite(result).all())
        if result.shape != self.output.shape:
            return False
        with np.errstate(invalid="ignore"):  # inf − inf
            near = (np.abs(result - self.output) <= self.tolerance) | (result == self.output)
        return bool((near | (np.isnan(result) & np.isnan(self.output))).all())

    def could_come_from(self, code: Code) -> bool:
        try:
            return self.fits(code.run(self.x))
        except ValueError:  # the shapes do not broadcast
            return self.fits(None)


@dataclass(frozen=True)
class Mistake:
    name: str
    description: str
    line: str  # of the corrected code: z, e or p
    remark: str  # beside that line
    ways: Sequence[Change] = ()  # in which it is made
    more_ways: Callable[[Sequence[Observation]], Iterable[Change]] = lambda _: ()


def _clips(observations: Sequence[Observation]) -> Iterator[Change]:
    """Clipped scores get equal shares, and the next share along shows where the bound is."""
    lows, highs, floors = {-INF}, {INF, *USUAL_BOUNDS}, set()
    for seen in observations:
        if seen.output is None or seen.output.shape != seen.x.shape:
            continue
        for x, p in list(zip(np.atleast_2d(seen.x), np.atleast_2d(seen.output), strict=False))[:4]:
            if not (np.isfinite(p).all() and p.min() >= 0):
                continue
            highs |= _bound(x, p, p == p.max())
            lows |= (low := _bound(x, p, p == p.min()))
            floors |= {bound - x.max() for bound in low}
    bounds = {*product(lows, highs), *((-high, high) for high in highs if high > 0)}
    for clip, shift in product(sorted(bounds - {(-INF, INF)}), ("max", None)):
        yield {"clip": clip, "shift": shift}
    yield from ({"floor": floor} for floor in sorted(floors))


def _bound(x: Array, p: Array, level: Array) -> set[float]:
    if not p[level][0] or len(set(x[level].tolist())) < 2:
        return set()
    if not (others := np.flatnonzero(~level & (p > 0))).size:
        return {float(v) for v in (x[level].min(), x[level].max()) if np.isfinite(v)}
    nearest = others[np.abs(p[others] - p[level][0]).argmin()]
    return {round(float(x[nearest] + np.log(p[level][0]) - np.log(p[nearest])), 2)}


_SHIFTED_OR_NOT = ({"shift": None}, {"shift": "max"}, {"shift": "max", "shift_along": "batch"})

# The commonest first.
# fmt: off
MISTAKES = {mistake.name: mistake for mistake in (
    Mistake("no-shift", "the maximum was not subtracted before exp",
            "e", "subtract the maximum first", [{"shift": None}]),
    Mistake("no-exp", "the scores were divided by their sum without exp",
            "e", "exp comes before the sum", [{"term": "score"} | way for way in _SHIFTED_OR_NOT]),
    Mistake("wrong-axis", "softmax ran across the examples instead of within each",
            "p", "mind the axis, in both lines",
            [{"along": "column"}, {"along": "column", "shift_along": "row"},
             {"shift_along": "column"}]),
    Mistake("whole-batch", "the sum ran over the whole batch instead of each example",
            "p", "one sum for each example",
            [{"along": "batch"}, {"along": "batch", "shift_along": "row"}]),
    Mistake("missing-keepdims", "keepdims=True is missing, so rows got each other's max or sum",
            "p", "keepdims=True, in both lines",
            [{"along": "dropped"}, {"along": "dropped", "shift_along": "row"},
             {"shift_along": "dropped"}]),
    Mistake("global-max", "one maximum was subtracted for the whole batch",
            "e", "each example's own maximum", [{"shift_along": "batch"}]),
    Mistake("min-shift", "the smallest score was subtracted instead of the largest",
            "e", "max, not min", [{"shift": "min"}, {"shift": "min", "shift_along": "batch"}]),
    Mistake("no-sum", "the exps were never divided by their sum",
            "p", "divide by the sum", [{"total": None}]),
    Mistake("no-exp-in-sum", "the exps were divided by the sum of the scores, not of the exps",
            "p", "the sum of e, not of x",
            [{"total": total} | way for total in ("shifted", "scores") for way in _SHIFTED_OR_NOT]),
    Mistake("no-temperature", "the scores were not divided by the temperature",
            "z", "divide by T first", [{"temperature": 1.0}]),
    Mistake("double-softmax", "softmax was applied twice",
            "p", "once, on the raw scores", [{"then": "again"}]),
    Mistake("log-softmax", "these are the logs of the probabilities",
            "p", "with no log", [{"then": "log-softmax"}, {"then": "log"}]),
    Mistake("sigmoid", "each score went through a sigmoid on its own",
            "p", "the classes share one sum", [{"term": "sigmoid", "shift": None, "total": None}]),
    Mistake("divide-by-max", "the scores were divided by their maximum, which changes their gaps",
            "e", "subtract the maximum, do not divide by it",
            [{"over_max": along, "shift": shift}
             for along in ("row", "batch") for shift in (None, "max")]),
    Mistake("integer-output", "the result was stored in an array of integers",
            "p", "a new array, of floats",
            [{"truncated": "for integers"}, {"truncated": "always"}]),
    Mistake("clipped", "the scores were clipped, which changes their gaps",
            "e", "the shift makes clipping needless", more_ways=_clips),
    Mistake("changes-input", "the function overwrites its argument",
            "e", "a new array: no -=, /= or out= on x"),
)}
# fmt: on


def explanations(
    observations: Sequence[Observation], right: Sequence[Code], pairs: bool = True
) -> list[Explanation]:
    """Each mistake that explains every observation alone or, failing that, each such pair."""
    ways = {name: [*m.ways, *m.more_ways(observations)] for name, m in MISTAKES.items()}

    def explains(names: Explanation) -> bool:
        for changes, code in product(product(*(ways[name] for name in names)), right):
            merged = {key: value for change in changes for key, value in change.items()}
            if all(change.items() <= merged.items() for change in changes):  # none undoes another
                wrong = replace(code, **merged)
                if all(seen.could_come_from(wrong) for seen in observations):
                    return True
        return False

    found: list[Explanation] = [(name,) for name in MISTAKES if explains((name,))]
    if pairs and not found and sum(seen.x.size for seen in observations) <= MOST_FOR_PAIRS:
        both = filter(explains, combinations(MISTAKES, 2))
        # A missing shift is the lesser of two mistakes, so it is named second.
        found = [pair[::-1] if pair[0] == "no-shift" else pair for pair in both]
    return found


def plausible(found: list[Explanation]) -> list[Explanation]:
    """A clip's bound can be set to fit much, so it is named only where nothing else fits."""
    return [names for names in found if "clipped" not in names] or found


def in_words(found: Sequence[Explanation]) -> str:
    texts = [", and ".join(MISTAKES[name].description for name in names) for names in found]
    if len(texts) == 1:
        return f"It looks as if {texts[0]}."
    return f"Several mistakes give this same result: either {listed(texts[:3], last='or')}."


def corrected(names: Sequence[str], axis: int | None = -1, temperature: float = 1.0) -> str:
    """numpy that turns the scores x into p, with a remark on each line that these got wrong."""
    z, along = "x" if temperature in (0, 1) else "z", f"axis={axis}, keepdims=True"
    lines = {"z": f"z = x / {exact(temperature)}"} if z == "z" else {}
    lines["e"] = (
        f"e = np.exp({z} - {z}.max({along}))" if temperature else f"e = x == x.max({along})"
    )
    lines["p"] = f"p = e / e.sum({along})"
    remarks = {MISTAKES[name].line: f"  # {MISTAKES[name].remark}" for name in reversed(names)}
    return "\n".join(text + remarks.get(line, "") for line, text in lines.items())

"""The remedies. Each is a change to the stable formula's recipe."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from movieclf.core.arrays import Array
from movieclf.diagnosis.judge import Method, Setup
from movieclf.diagnosis.recipes import Recipe

INF = float("inf")


@dataclass(frozen=True)
class Fix:
    title: str  # {own} is the format, and {wider} the next wider one
    change: Callable[[Recipe], Recipe]
    # Whether it is worth trying, given each row's largest score as the format stores it.
    suits: Callable[[Array, Setup], Array | bool] = lambda *_: True
    mends: Method = "stable"  # a naive fix is for rows on which only the naive formula fails

    def title_for(self, setup: Setup) -> str:
        return self.title.format(own=setup.format, wider=setup.format.wider or setup.format)


def _widened(recipe: Recipe) -> Recipe:
    form = recipe.setup.format
    return replace(recipe, setup=replace(recipe.setup, format=form.wider or form))


def _can_widen(_: Array, setup: Setup) -> bool:
    return setup.format.wider is not None


SHIFT = Fix("Subtract the maximum", lambda recipe: recipe, mends="naive")
SHIFT_FIRST = Fix(
    "Subtract the maximum before dividing by T",
    lambda recipe: replace(recipe, shift_first=True),
    lambda _, setup: bool(setup.temperature != 1),
)
FLOOR = Fix(
    "Mask with {own}'s own minimum",
    lambda recipe: replace(recipe, floor=True),
    lambda top, _: top == -INF,
)
GUARD = Fix(
    "Guard empty rows", lambda recipe: replace(recipe, guard=True), lambda top, _: top == -INF
)
CEILING = Fix(
    "Clamp to {own}'s maximum",
    lambda recipe: replace(recipe, ceiling=True),
    lambda top, _: top == INF,
)
WIDER_SUM = Fix(
    "Add up in {wider}", lambda recipe: replace(recipe, sum_in=_widened(recipe).setup.format)
)
WIDER = Fix("Compute in {wider} from the start", _widened, _can_widen)
WIDER_UNSHIFTED = Fix(
    "Compute in {wider}, with no shift",
    lambda recipe: replace(_widened(recipe), shift=False),
    _can_widen,
    mends="naive",
)

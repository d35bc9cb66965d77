"""The library's `explain`: a report that shows itself when it is printed."""

from typing import Any

from movieclf.diagnosis.plain_text import as_text
from movieclf.diagnosis.report import Report, Summing


class ShownReport(Report):
    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        from movieclf.ui.notebook import as_html  # it loads Altair

        return as_html(self)


def explain(
    x: Any,
    dtype: object = None,
    temperature: float = 1.0,
    *,
    sum: Summing = "once",
    row: int | None = None,
    true_class: int | None = None,
) -> ShownReport:
    """Find where naive and stable softmax go wrong on `x`, and try the fixes. Print the result.

    `x` is a list, an array, a tensor or pasted text. Without `dtype` the format is its own, or
    float32. `sum="stepwise"` rounds the sum at every addition. `row` picks the row of a batch whose
    steps are shown, and `true_class` adds that row's cross-entropy.
    """
    return ShownReport.of(x, dtype, temperature, sum, row, true_class)

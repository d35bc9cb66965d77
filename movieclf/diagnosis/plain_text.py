"""A report laid out for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from movieclf.diagnosis.steps import step_table
from movieclf.notation import counted, exact, first_few, number

if TYPE_CHECKING:
    from movieclf.diagnosis.report import Report

WIDTH = 88


def as_text(report: Report) -> str:
    return "\n\n".join(_paragraphs(report))


def _paragraphs(report: Report) -> Iterator[str]:
    row, setup = report.row(), report.setup
    size = counted(report.shape[-1], "score")
    how = f"in {report.dtype}" + f" at T = {exact(setup.temperature)}" * (setup.temperature != 1)
    if report.note:
        yield report.note
    if len(report.rows) == 1:
        yield f"{size} {how}. {row.headline}."
    else:
        yield f"{counted(len(report.rows), 'row')} of {size} {how}."
        yield _table(list(_tallies(report)))
        yield f"{report.place(report.focus)}. {row.headline}."
    yield textwrap.fill(row.story, WIDTH)
    for method, attempt in row.attempts.items():
        steps = step_table(row, attempt)
        yield f"{method.capitalize()} softmax\n{_table([steps.header, *steps.marked()])}"

    grid = [[name, *map(report.verdict, both.values())] for name, both in report.grid.items()]
    yield "In each format\n" + _table([["", "naive", "stable"], *grid])

    fixes = report.fixes
    if loss := report.loss:
        ways = [[way, number(value), "✓" if right else "✗"] for way, value, right in loss.ways]
        gradient = ", ".join(f"{row.name(i)}: {number(loss.gradient[i])}" for i in row.shown)
        yield f"Cross-entropy for class {loss.true_class}\n{_table(ways)}"
        yield textwrap.fill(f"{loss.sentence} The gradient p − y is {gradient}.", WIDTH)
        fixes = [*fixes, loss.fix] if loss.fix else fixes
    for fix in fixes:
        details = (
            f"{textwrap.fill(fix.result, WIDTH)}\n# numpy\n{fix.numpy}\n# PyTorch\n{fix.torch}"
        )
        verdict = "✓ Worked" if fix.worked else "✗ Did not work"
        yield f"{verdict}: {fix.title}\n{textwrap.indent(details, '  ')}"


def _tallies(report: Report) -> Iterator[list[str]]:
    for method, tally in report.grid[report.dtype].items():
        if not tally:
            yield [method, report.verdict(tally), ""]
        for cause, count in tally.items():
            where = first_few((report.causes[method] == cause).nonzero()[0])
            yield [method, report.verdict({cause: count}), f"({cause}): {where}"]


def _table(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return "\n".join(f"  {line}" for line in padded)

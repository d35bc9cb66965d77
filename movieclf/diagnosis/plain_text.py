"""A report laid out for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from movieclf.diagnosis.outline import Listing, Part, outline
from movieclf.diagnosis.report import Report

WIDTH = 88


def as_text(report: Report, names: Sequence[str] = ()) -> str:
    return laid_out(outline(report, report.row(names=names)))


def laid_out(parts: Iterable[Part]) -> str:
    return "\n\n".join(map(_paragraph, parts))


def _paragraph(part: Part) -> str:
    if isinstance(part, str):
        return textwrap.fill(part, WIDTH, break_on_hyphens=False)
    if isinstance(part, Listing):
        return f"{part.title}\n{_table([part.header, *part.lines])}".lstrip("\n")
    details = f"{_paragraph(part.result)}\n# numpy\n{part.numpy}\n# PyTorch\n{part.torch}"
    return f"{part.mark}: {part.title}\n{textwrap.indent(details, '  ')}"


def _table(lines: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    padded = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return "\n".join(f"  {line}" for line in padded)

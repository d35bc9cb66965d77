"""A report's parts in reading order, for a terminal, a notebook or a file to lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from movieclf.diagnosis.loss import Loss
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.diagnosis.steps import step_table
from movieclf.diagnosis.trials import Outcome
from movieclf.text.notation import counted, exact, mark, number


@dataclass(frozen=True)
class Listing:
    title: str
    header: Sequence[str]
    lines: Sequence[Sequence[str]]


Part = str | Listing | Outcome


def outline(report: Report, row: Row) -> Iterator[Part]:
    """What matters comes first: the failure, its cause and the best fix. Then the evidence."""
    yield from summary(report, row)
    fixes = list(report.fixes)
    if report.loss:
        yield from loss_parts(report.loss, row)
        if report.loss.fix:
            fixes.append(report.loss.fix)
    yield from fixes[:1]
    yield from step_listings(row)
    yield formats(report)
    yield from fixes[1:]


def summary(report: Report, row: Row) -> Iterator[Part]:
    setup = report.setup
    what = f"{counted(report.shape[-1], 'score')} in {report.dtype}"
    if setup.temperature != 1:
        what += f" at T = {exact(setup.temperature)}"
    if setup.b:
        what += f", naive with b = {exact(setup.b)}"
    if len(report.rows) == 1:
        yield f"{what}. {row.headline}."
    else:
        yield f"{counted(len(report.rows), 'row')} of {what}."
        yield failures(report)
        yield f"{report.place(report.focus)}. {row.headline}."
    yield from filter(None, [row.story, report.note, report.advice])


def failures(report: Report) -> Listing:
    lines = [[method.capitalize(), *rest] for method, *rest in report.failures]
    return Listing("", ["Formula", "Result", "Where"], lines)


def step_listings(row: Row) -> Iterator[Listing]:
    for method, attempt in row.attempts.items():
        steps = step_table(row, attempt)
        yield Listing(f"{method.capitalize()} softmax", steps.header, steps.marked())


def formats(report: Report) -> Listing:
    lines = [[name, *map(report.in_words, both.values())] for name, both in report.grid.items()]
    return Listing("In each format", ["Format", "Naive", "Stable"], lines)


def loss_parts(loss: Loss, row: Row) -> tuple[Listing, str, Listing]:
    ways = [[way, f"{mark(right)} {number(value)}"] for way, value, right in loss.ways]
    classes = sorted({*row.shown, loss.true_class})
    gradient = [[row.name(i), number(loss.gradient[i])] for i in classes]
    title = f"Cross-entropy for class {loss.true_class}, {row.name(loss.true_class)}"
    return (
        Listing(title, ["Loss", "Value"], ways),
        loss.sentence,
        Listing("Its gradient", ["Class", "p − y"], gradient),
    )

"""A row's steps as a worked solution, in Markdown with LaTeX and as CSV."""

import re

from movieclf.diagnosis.outline import Listing, loss_parts, step_listings
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.diagnosis.steps import columns
from movieclf.text.markdown import markdown_text
from movieclf.text.notation import exact, number, probability
from movieclf.text.spreadsheet import for_excel

DERIVATION = r"""\begin{aligned}
p_i &= \frac{e^{x_i}}{\sum_j e^{x_j}} = \frac{C\,e^{x_i}}{\sum_j C\,e^{x_j}} \\[6pt]
    &= \frac{e^{x_i + b}}{\sum_j e^{x_j + b}}, \qquad b = \log C
\end{aligned}"""
CONCLUSION = (
    "Multiplying top and bottom by C is the same as adding b = log C to every score, so no shift "
    "changes a probability. With b\xa0=\xa0−max(x) the largest term is "
    "exp(0) = 1: no exp overflows, and the sum is at least 1."
)


def as_markdown(report: Report, row: Row) -> str:
    stable = row.attempts["stable"].steps
    given = ", ".join(f"{name} {markdown_text(value)}" for name, value in _settings(report, row))
    parts = [
        "# Softmax, step by step",
        f"Computed with {given}. {markdown_text(row.story)}",
        "## Why the shift is allowed",
        f"$$\n{DERIVATION}\n$$",
        CONCLUSION,
    ]
    for listing, attempt in zip(step_listings(row), row.attempts.values(), strict=True):
        parts += [_listing(listing), attempt.sentence or "The result is right."]
    parts += ["## Each probability, with the shift"]
    for i in row.shown:
        power, weight = _latex(number(stable.shifted[i], 6)), _latex(number(stable.weights[i]))
        total, p = _latex(number(stable.total[0])), _latex(probability(stable.probabilities[i]))
        fractions = rf"\frac{{e^{{{power}}}}}{{{total}}} = \frac{{{weight}}}{{{total}}}"
        parts += [f"{markdown_text(row.name(i))}:", f"$$p_{{{i}}} = {fractions} = {p}$$"]
    if report.loss:
        ways, sentence, gradient = loss_parts(report.loss, row)
        parts += [_listing(ways), sentence, _listing(gradient)]
    return "\n\n".join(parts) + "\n"


def as_csv(report: Report, row: Row) -> bytes:
    """Every class at full precision, for Excel. The settings and losses fill the last columns."""
    found = [
        (f"{method} {column.step}", column.values, column.total)
        for method, attempt in row.attempts.items()
        for column in columns(attempt)
    ]
    found.append(("true", row.reference, row.reference.sum()))
    settings = _settings(report, row)
    if loss := report.loss:
        found.append(("gradient", loss.gradient, None))
        settings += [(f"loss by {way}", exact(value)) for way, value, _ in loss.ways]
    table = {"class": [*map(row.name, range(len(row.scores))), "Sum"]}
    for title, values, total in found:
        table[title] = [*map(exact, values.tolist()), "" if total is None else exact(total)]
    table |= {name: [value, *[""] * len(row.scores)] for name, value in settings}
    return for_excel(list(table), list(table.values()))


def _settings(report: Report, row: Row) -> list[tuple[str, str]]:
    setup = row.setup
    settings = [
        ("format", report.dtype),
        ("temperature", exact(setup.temperature)),
        ("shift b", exact(setup.b)),
        ("sum rounded", "stepwise" if setup.stepwise else "once"),
    ]
    if len(report.rows) > 1:
        settings.append(("row", str(report.focus)))
    if report.true_class is not None:
        settings.append(("true class", f"{report.true_class} ({row.name(report.true_class)})"))
    return settings


def _listing(listing: Listing) -> str:
    lines = [[markdown_text(name), *cells] for name, *cells in listing.lines]
    table = [listing.header, ["---"] + ["---:"] * (len(listing.header) - 1), *lines]
    rows = "\n".join(f"| {' | '.join(line)} |" for line in table)
    return f"## {markdown_text(listing.title)}\n\n{rows}"


def _latex(text: str) -> str:
    text = re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", text)
    return text.replace("inf", r"\infty").replace("NaN", r"\mathrm{NaN}")

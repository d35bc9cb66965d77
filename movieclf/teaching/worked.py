"""A row's steps as a worked solution, in Markdown with LaTeX and as CSV."""

import re

from movieclf.diagnosis.row import Row
from movieclf.diagnosis.steps import columns, step_table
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


def as_markdown(row: Row, shift: float | None = None) -> str:
    setup, stable = row.setup, row.attempts["stable"].steps
    parts = [
        "# Softmax, step by step",
        f"Computed in {setup.format} at temperature {exact(setup.temperature)}. {row.story}",
        "## Why the shift is allowed",
        f"$$\n{DERIVATION}\n$$",
        CONCLUSION,
    ]
    attempts = {f"{method.capitalize()} softmax": a for method, a in row.attempts.items()}
    for title, attempt in attempts.items():
        steps = step_table(row, attempt)
        lines = [[markdown_text(name), *cells] for name, *cells in steps.marked()]
        table = [steps.header, ["---"] + ["---:"] * (len(steps.header) - 1), *lines]
        parts += [f"## {title}", "\n".join(f"| {' | '.join(line)} |" for line in table)]
        parts += [attempt.sentence or "The result is right."]
    parts += ["## Each probability, with the shift"]
    for i in row.shown:
        power, weight = _latex(number(stable.shifted[i], 6)), _latex(number(stable.weights[i]))
        total, p = _latex(number(stable.total[0])), _latex(probability(stable.probabilities[i]))
        fractions = rf"\frac{{e^{{{power}}}}}{{{total}}} = \frac{{{weight}}}{{{total}}}"
        parts += [f"{markdown_text(row.name(i))}:", f"$$p_{{{i}}} = {fractions} = {p}$$"]
    return "\n\n".join(parts) + "\n"


def as_csv(row: Row) -> bytes:
    """Every class at full precision, with a byte-order mark for Excel."""
    steps = [(method, c) for method, a in row.attempts.items() for c in columns(a)]
    header = ["class", *(f"{method} {column.step}" for method, column in steps), "true"]
    cells = [[*map(row.name, range(len(row.scores))), "Sum"]]
    for values, total in [
        *((c.values, c.total) for _, c in steps),
        (row.reference, row.reference.sum()),
    ]:
        cells.append([*map(exact, values.tolist()), "" if total is None else exact(total)])
    return for_excel(header, cells)


def _latex(text: str) -> str:
    text = re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", text)
    return text.replace("inf", r"\infty").replace("NaN", r"\mathrm{NaN}")

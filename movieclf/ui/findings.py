"""The diagnosis below the Vector tab's comparison."""

from collections.abc import Sequence

import streamlit as st

from movieclf.diagnosis.causes import CAUSES
from movieclf.diagnosis.loss import loss_of
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.diagnosis.trials import Outcome
from movieclf.text.notation import counted, number
from movieclf.ui import markup, session
from movieclf.ui.widgets import drawer, safe


def batch(report: Report, index: int, brief: bool) -> None:
    """How many rows fail for each cause, and a way into them."""
    rows, tallies = len(report.rows), (report.naive, report.stable)
    causes = [cause for name, cause in CAUSES.items() if any(name in t for t in tallies)]
    lines = [[c.label, *(f"{t.get(c.name, 0):,}" for t in tallies)] for c in causes]
    lines += [["right", *(f"{rows - sum(t.values()):,}" for t in tallies)]]
    counts, picker = st.columns(2, gap="medium")
    if not brief:
        counts.html(markup.table([counted(rows, "row"), "Naive", "Stable"], lines))
    with picker.container(horizontal=True, vertical_alignment="bottom"):
        chosen = session.showing("row", index, lambda row: session.update(row=row))
        st.number_input("Row", 0, rows - 1, width=140, **chosen)
        for cause in causes:
            following = {"row": report.next_row_with(cause.name, index)}
            st.button(f"Next: {cause.label}", on_click=session.update, kwargs=following)


def formats(report: Report) -> None:
    lines = [[name, *map(report.in_words, both.values())] for name, both in report.grid.items()]
    grid = markup.table(["Format", "Naive softmax", "Stable softmax"], lines, words=True)
    st.html(markup.section("In each format") + grid)


def fixes(outcomes: Sequence[Outcome]) -> None:
    if outcomes:
        st.html(markup.section("Fixes, tried on your numbers"))
    for outcome in outcomes:
        mark = "✓ Worked" if outcome.worked else "✗ Did not work"
        label = f"**{mark}: {safe(outcome.title)}.** {safe(outcome.result)}"
        if code := drawer(label, f"fix {outcome.title}"):
            code.code(f"# numpy\n{outcome.numpy}", wrap_lines=True)
            code.code(f"# PyTorch\n{outcome.torch}", wrap_lines=True)


def loss(row: Row, true_class: int | None) -> None:
    if not (box := drawer("Cross-entropy and its gradient", "loss", true_class is not None)):
        return
    with box:
        chosen = session.showing("true_class", true_class, lambda i: session.update(true_class=i))
        label = "True class, counted from 0"
        st.number_input(label, 0, len(row.scores) - 1, None, width=240, **chosen)
        if true_class is None:
            return
        found = loss_of(row, true_class)
        ways = [
            [way, f"{'✓' if right else '✗'} {number(value)}"] for way, value, right in found.ways
        ]
        gradient = [
            [row.name(i), number(found.gradient[i])] for i in sorted({*row.shown, true_class})
        ]
        tables = (
            markup.table(["Loss", "Value"], ways),
            markup.table(["Class", "Gradient p − y"], gradient),
        )
        st.html(markup.prose(found.sentence) + markup.pair(*tables))
        fixes([found.fix] if found.fix else [])

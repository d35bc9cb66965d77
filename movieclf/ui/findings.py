"""The diagnosis around the Vector tab's comparison."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from movieclf.diagnosis import outline
from movieclf.diagnosis.causes import CAUSES
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.row import Row
from movieclf.diagnosis.trials import Outcome
from movieclf.text.notation import counted
from movieclf.ui import link, markup, session
from movieclf.ui.widgets import drawer, number_box, refusals, safe


def batch(report: Report, index: int, brief: bool) -> bool:
    """Where each cause strikes, and a way into those rows. True if the row typed was refused."""
    rows = len(report.rows)
    if not brief:
        st.html(markup.listing(replace(outline.failures(report), title=counted(rows, "row")), True))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number_box("Row", "row", index, link.index_below(rows), width=140)
        for name, cause in CAUSES.items():
            if name in report.naive or name in report.stable:
                following = {"row": report.next_row_with(name, index)}
                st.button(f"Next: {cause.label}", on_click=session.update, kwargs=following)
    return refusals("row")


def formats(report: Report) -> str:
    listing = outline.formats(report)
    return markup.section(listing.title) + markup.listing(replace(listing, title=""), words=True)


def fixes(outcomes: Sequence[Outcome]) -> None:
    if outcomes:
        st.html(markup.section("Fixes, tried on your numbers"))
    for outcome in outcomes:
        label = f"**{outcome.mark}: {safe(outcome.title)}.** {safe(outcome.result)}"
        if code := drawer(label, f"fix {outcome.title}"):
            code.code(f"# numpy\n{outcome.numpy}", wrap_lines=True)
            code.code(f"# PyTorch\n{outcome.torch}", wrap_lines=True)


def loss(report: Report, row: Row) -> None:
    chosen = report.true_class
    if not (box := drawer("Cross-entropy and its gradient", "loss", chosen is not None)):
        return
    with box:
        rule = link.index_below(len(row.scores))
        label = "True class, counted from 0"
        number_box(label, "true_class", chosen, rule, optional=True, width=240)
        if refusals("true_class") or not report.loss:
            return
        ways, sentence, gradient = outline.loss_parts(report.loss, row)
        st.html(markup.prose(sentence) + markup.pair(*map(markup.listing, (ways, gradient))))
        fixes([report.loss.fix] if report.loss.fix else [])

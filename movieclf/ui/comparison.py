"""Naive and stable softmax side by side, for the Film and Vector tabs."""

import math

import streamlit as st

from movieclf.diagnosis.row import Attempt, Row
from movieclf.diagnosis.steps import step_table
from movieclf.text.notation import number
from movieclf.ui import markup
from movieclf.ui.charts import PALETTE, colour
from movieclf.ui.charts.bars import Bar, bar_chart
from movieclf.ui.widgets import draw


def cards(row: Row, large: bool) -> None:
    for card, (method, attempt) in zip(
        st.columns(2, border=True), row.attempts.items(), strict=True
    ):
        title = f"{method.capitalize()} softmax"
        mark = "✗ fails" if attempt.cause else "✓ right"
        total = f"sum {number(attempt.steps.probabilities.sum())}"
        with card:
            st.html(markup.card_head(title, mark, total))
            draw(bar_chart(title, _bars(row, attempt), large), key=f"{method} bars")


def outline_note(row: Row) -> str:
    outlined = any(a.cause for a in row.attempts.values()) and not math.isnan(row.reference[0])
    return "Dashed outlines show the true probabilities." * outlined


def steps(row: Row) -> str:
    tables = (step_markup(row, a, f"{m.capitalize()} softmax") for m, a in row.attempts.items())
    return markup.section("The steps") + markup.pair(*tables)


def step_markup(row: Row, attempt: Attempt, caption: str) -> str:
    table = step_table(row, attempt)
    return markup.table(table.header, table.marked(), caption)


def class_colour(row: Row, index: int) -> str:
    return colour(row.shown.index(index) if index in row.shown else index)


def _bars(row: Row, attempt: Attempt) -> list[Bar]:
    p = attempt.steps.probabilities
    truth = row.reference if attempt.cause else p * math.nan
    bars = [
        Bar(row.name(i), p[i], class_colour(row, i), row.is_certain(i), truth[i]) for i in row.shown
    ]
    if row.rest_name:
        bars += [Bar(row.rest_name, row.rest(p), PALETTE[-1], truth=row.rest(truth))]
    return bars

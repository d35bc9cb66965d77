"""HTML for the page's text and small tables. Everything passed in is escaped."""

from collections.abc import Sequence
from html import escape


def verdict(text: str) -> str:
    return f'<h2 class="verdict">{escape(text)}</h2>'


def section(text: str) -> str:
    return f'<h3 class="section">{escape(text)}</h3>'


def prose(text: str) -> str:
    return f'<p class="prose">{escape(text)}</p>'


def note(*lines: str) -> str:
    return f'<p class="note">{"<br>".join(escape(line) for line in lines if line)}</p>'


def question(label: str, text: str) -> str:
    return f'<p class="prose question"><b>{escape(label)}</b> {escape(text)}</p>'


def card_head(title: str, mark: str, aside: str) -> str:
    return (
        f'<div class="card-head"><h3>{escape(title)}</h3>'
        f'<b class="{_tone(mark)}">{escape(mark)}</b>{note(aside)}</div>'
    )


def pair(*parts: str) -> str:
    """Side by side, where there is room."""
    return f'<div class="pair">{"".join(f"<div>{part}</div>" for part in parts)}</div>'


def table(
    header: Sequence[str], lines: Sequence[Sequence[str]], caption: str = "", words: bool = False
) -> str:
    """Each line starts with its name. Cells that start with ✓ or ✗ are coloured to match."""
    head = "".join(f'<th scope="col">{escape(title)}</th>' for title in header)
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>'
        + "".join(
            f'<td class="{_tone(cell)}" data-heading="{escape(title)}">{escape(cell)}</td>'
            for title, cell in zip(header[1:], cells, strict=True)
        )
        + "</tr>"
        for name, *cells in lines
    )
    kind = "cells" + " words" * words + " wide" * (len(header) > 4)
    title = caption and f"<caption>{escape(caption)}</caption>"
    return (
        f'<table class="{kind}">{title}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    )


def _tone(text: str) -> str:
    return {"✓": "right", "✗": "wrong"}.get(text[:1], "")

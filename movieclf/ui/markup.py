"""HTML for the page's text and small tables. Everything passed in is escaped."""

from collections.abc import Sequence
from html import escape

from movieclf.diagnosis.outline import Listing


def headline(text: str) -> str:
    return f'<h2 class="verdict">{escape(text)}</h2>'


def section(text: str) -> str:
    return f'<h3 class="section">{escape(text)}</h3>'


def prose(text: str) -> str:
    return f'<p class="prose">{escape(text)}</p>'


def note(*lines: str) -> str:
    return f'<p class="note">{"<br>".join(escape(line) for line in lines if line)}</p>'


def question(label: str, text: str) -> str:
    return f'<p class="prose question"><b>{escape(label)}</b> {escape(text)}</p>'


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
        + "".join(f'<td class="{_tone(cell)}">{escape(cell)}</td>' for cell in cells)
        + "</tr>"
        for name, *cells in lines
    )
    kind = "cells words" if words else "cells"
    title = caption and f"<caption>{escape(caption)}</caption>"
    rows = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return f'<div class="scrolls"><table class="{kind}">{title}{rows}</table></div>'


def listing(part: Listing, words: bool = False) -> str:
    return table(part.header, part.lines, part.title, words)


def _tone(text: str) -> str:
    return {"✓": "right", "✗": "wrong"}.get(text[:1], "")

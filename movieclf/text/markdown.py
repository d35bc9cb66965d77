"""Keep users' text as text in Markdown."""

import re


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]<>#$~|&!])", r"\\\1", " ".join(text.split()))
    # No backslash stops an address from becoming a link, or :x: an emoji. A word joiner does.
    return re.sub(r"(?i)(:(?=\S)|@|\bwww(?=\.))", "\\1\u2060", escaped)

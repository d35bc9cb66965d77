"""Keep users' text as text, wherever it is going."""

import re

# What a spreadsheet would run as a formula, and the numbers that only look as if it would.
FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
SIGNED_NUMBER = r"^\s*[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?\s*$"


def spreadsheet_text(text: str) -> str:
    return f"'{text}" if re.match(FORMULA, text) and not re.match(SIGNED_NUMBER, text) else text


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]<>#$~|&!])", r"\\\1", " ".join(text.split()))
    # No backslash stops an address from becoming a link, or :x: an emoji. A word joiner does.
    return re.sub(r"(?i)(:(?=\S)|@|\bwww(?=\.))", "\\1\u2060", escaped)

"""Scores from pasted text: a printed array, a list, JSON or spreadsheet cells.

Nothing is evaluated. The wrapping is cut away, and what is left must be numbers and brackets.
"""

import math
import re
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from movieclf.core.arrays import Array
from movieclf.core.formats import Format
from movieclf.scores.printed import find_array
from movieclf.text.errors import InputError, quoted
from movieclf.text.notation import counted, exact

MAX_VALUES = 300_000
MAX_CHARACTERS = 40 * MAX_VALUES
MAX_DEPTH = 32

_MISSING = re.compile(r"(?:^|[,;]) *+[,;]|\t *+\t(?=.)", re.MULTILINE)
_CELL = re.compile(r"[^\s,;]+")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_ACCOUNTING = re.compile(r"\([\d.]{1,30}\)|(?<=\d\s)\([\d.,]{1,30}\)|\([\d.,]{1,30}\)(?=\s[-\d])")


@dataclass(frozen=True, eq=False)
class Scores:
    values: Array
    format: Format | None = None  # if the source named one
    note: str = ""  # anything assumed in reading it
    format_note: str = ""  # why the format was taken, where the source only implies it


def parse_scores(text: str) -> Scores:
    return parse_as_typed(text)[0]


def parse_as_typed(text: str) -> tuple[Scores, list[str]]:
    """The scores, and each as it was written."""
    if len(text) > MAX_CHARACTERS:
        raise too_many_values()
    found = find_array(text)
    (values, tokens, note), *others = map(_read, dict.fromkeys(found.arrays))
    for other, texts, _ in others:
        if not np.array_equal(other, values, equal_nan=True):
            first, second = (quoted(", ".join(some[:9]), 30) for some in (tokens, texts))
            raise InputError(
                f"The text has different arrays: {first} and {second}. Which do you mean? "
                "Paste that one alone."
            )
    if not values.size:
        raise InputError("There are no numbers. Enter some, such as 0.2, 3, 10.")
    if re.search(r"\w", found.ignored):
        note = f"Ignored around the numbers: {quoted(found.ignored, 90)}. {note}".strip()
    return Scores(np.atleast_1d(values), found.format, note, found.format_note), tokens


def _read(text: str) -> tuple[Array, list[str], str]:
    """The numbers, their text, and what was assumed."""
    return _nested(text) if re.search(r"[\[\]()]", text) else _cells(text)


def scores_as_text(values: Array, separator: str = ", ", form: Format | None = None) -> str:
    """Text that `parse_scores` reads back as the same array, in the same format."""

    def nested(part: Array) -> str:
        items = map(exact, part.tolist()) if part.ndim == 1 else map(nested, part)
        return f"[{separator.join(items)}]"

    text = nested(values)[1:-1] if values.ndim == 1 else nested(values)
    return f"{text}  # {form}" if form else text


def _nested(text: str) -> tuple[Array, list[str], str]:
    """Numbers in brackets. Each open bracket gathers the shapes of the items inside it."""
    if text.count("[") + text.count("(") > 2 * MAX_VALUES:
        raise too_many_values()
    if ";" in text and text.count("[") == 1:  # MATLAB's [1 2; 3 4]
        inner = text.strip().removesuffix(";").removeprefix("[").removesuffix("]")
        if not re.search(r"[\[\]()]", inner):
            return _cells(inner)
    if accounting := _ACCOUNTING.search(text):
        raise InputError(f"Write {quoted(accounting[0])} with a minus sign, if it is negative.")
    tokens: list[str] = []
    stack: list[tuple[str, list[tuple[int, ...]]]] = [("", [])]
    start = 0
    for bracket in re.finditer(r"[\[\]()]|\Z", text):
        between, start = text[start : bracket.start()], bracket.end()
        entries = _entries(between, len(tokens), after_item=bool(stack[-1][1]))
        if grouped := _grouped(between):
            raise _ambiguous(grouped)
        tokens += entries
        stack[-1][1].extend([()] * len(entries))
        if bracket[0] in ("[", "("):
            if entries and between[-1] not in ",; \t\n":
                raise InputError(f"{quoted(entries[-1] + bracket[0])} is not a number or an array.")
            stack.append((bracket[0], []))
            if len(stack) > MAX_DEPTH:
                raise InputError(f"The brackets are nested more than {MAX_DEPTH} deep.")
        elif bracket[0]:
            opener, items = stack.pop()
            if opener + bracket[0] not in ("[]", "()"):
                raise InputError(f'A "{bracket[0]}" has no opening bracket to match it.')
            grouping = opener == "(" and len(items) == 1 and not between.rstrip().endswith(",")
            stack[-1][1].append(items[0] if grouping else _shape(items, tokens))
    if len(stack) > 1:
        raise InputError(f'A "{stack[-1][0]}" is never closed. Was the text cut short?')
    items = stack[0][1]
    return (
        _floats(tokens).reshape(items[0] if len(items) == 1 else _shape(items, tokens)),
        tokens,
        "",
    )


def _grouped(text: str) -> str:
    """A number in brackets whose comma may mark thousands: 1,000 or, beside others, 1,200."""
    if not re.search(r"\d,\d{3}(?!\d)", text):
        return ""
    cells = [cell.strip(",") for cell in text.split()]
    tight = [cell for cell in cells if "," in cell]
    if len(cells) > 1 and all(map(_THOUSANDS.fullmatch, tight)):
        return tight[0]
    return next((cell for cell in tight if re.search(r"\d,0\d\d(?!\d)", cell)), "")


def _shape(items: list[tuple[int, ...]], tokens: list[str]) -> tuple[int, ...]:
    for index, shape in enumerate(items):
        if shape != items[0]:
            _floats(tokens)  # a stray word is the likelier cause, and is named first
            raise InputError(
                f"Every row must be as long as the others, but row {index} has {_held(shape)} "
                f"and row 0 has {_held(items[0])}."
            )
    return (len(items), *items[0]) if items else (0,)


def _held(shape: tuple[int, ...]) -> str:
    if not shape:
        return "no brackets"
    numbers = counted(math.prod(shape), "number")
    return f"{numbers} in shape {shape}" if len(shape) > 1 else numbers


def _cells(text: str) -> tuple[Array, list[str], str]:
    """Numbers without brackets, and what was assumed. Lines are rows; one column is one vector."""
    lines = [line for line in text.splitlines() if line.strip(" \t,;")]
    if len(lines) > 2 * MAX_VALUES or len(text.split(None, 2 * MAX_VALUES)) > 2 * MAX_VALUES:
        raise too_many_values()
    lines, notes = _without_labels(lines)
    if _has_decimal_commas(lines):
        lines = [line.replace(",", ".") for line in lines]
        notes.append("Commas were read as decimal points.")

    tokens: list[str] = []
    shapes: list[tuple[int, ...]] = []
    for row in _rows(lines):
        entries = _entries(row.strip().rstrip(",; "), len(tokens), after_item=False)
        tokens += entries
        shapes.append((len(entries),))
    shape = _shape(shapes, tokens)
    return _floats(tokens).reshape(-1 if 1 in shape else shape), tokens, " ".join(notes)


def _without_labels(lines: list[str]) -> tuple[list[str], list[str]]:
    """Drop headings, and the row numbers that pandas prints."""
    if len(lines) > 1 and re.match(r"(Name: .*)?dtype: ", lines[-1]):  # a Series
        return [line.split()[-1] for line in lines[:-1]], []
    headings = list(takewhile(_is_heading, lines[: min(3, len(lines) - 1)]))
    lines = lines[len(headings) :]
    notes = [f"{quoted(heading.strip())} was read as a heading." for heading in headings]
    if headings and len(_CELL.findall(lines[0])) == len(_CELL.findall(headings[-1])) + 1:
        index = [_CELL.findall(line)[0] for line in lines]
        # pandas leaves a blank above its index. Without one, the heading may be a mere title.
        if not headings[-1][0].isalpha() or index == [*map(str, range(len(lines)))]:
            rest = [line.split(cell, 1)[1][1:] for line, cell in zip(lines, index, strict=True)]
            if "," in headings[-1]:
                rest = [line.replace(",", ", ") for line in rest]
            return rest, [*notes, "The first column was left out as the index."]
        if all(map(str.isdecimal, index)) and len(set(index)) == len(index) and "." in lines[0]:
            raise InputError(
                f"The first column, from {quoted(index[0])} down, has no heading, and could be "
                "an index or scores. Paste the scores alone."
            )
    return lines, notes


def _is_heading(line: str) -> bool:
    """Words, and not a first value that is missing or mistyped."""
    cells = [cell.strip() for cell in re.split(r"[\t,;]", line.strip(" \t,;"))]
    return all(
        cell[:1].isalpha()
        and not _is_number(cell.split()[0])
        and not re.search(r"(?i)^(n/?a|none|null)$|\d\.\d+$", cell)
        for cell in cells
    )


def _rows(lines: list[str]) -> list[str]:
    if len(lines) == 1:  # semicolons end rows in "1 2; 3 4", but not in "1; 2"
        parts = lines[0].split(";")
        return parts if all("," in part or len(part.split()) > 1 for part in parts) else lines
    wrapped = lines and lines[0].rstrip().endswith(",") and not lines[-1].rstrip().endswith(",")
    return [" ".join(lines)] if wrapped else lines


def _has_decimal_commas(lines: list[str]) -> bool:
    """Whether commas stand inside the numbers. Where they could as well separate them, refuse."""
    text = "\n".join(lines)
    grouped = re.search(r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3}){0,5}?,0\d\d(?!\d)", text)
    if grouped and not re.search(r"[\t;\n]", text):
        raise _ambiguous(grouped[0])
    cells = [cell.rstrip(",") for cell in text.replace(";", " ").split()] if "," in text else []
    with_comma = [cell for cell in cells if "," in cell]
    if len(cells) < 2 or not with_comma:
        return False
    if all(map(_THOUSANDS.fullmatch, with_comma)) or re.search(r",0\d\d,|,\d{3},0\d\d", text):
        raise _ambiguous(with_comma[0])
    if "." in text or not all(map(_DECIMAL_COMMA.fullmatch, with_comma)):
        return False
    if re.search(r"\d,? +[-+\d]", text) or (len(with_comma) == len(cells) and "\t" not in text):
        raise _ambiguous(with_comma[0])
    return True


def _entries(text: str, so_far: int, after_item: bool) -> list[str]:
    if after_item:
        text = text.lstrip().removeprefix(",")
    if gap := _MISSING.search(text.replace("\n", " ") if "\t" not in text else text):
        before = so_far + len(text[: gap.start()].replace(",", " ").split())
        raise InputError(f"Entry {before + 1} is empty. Enter a number or remove the separator.")
    entries = text.replace(",", " ").replace(";", " ").split(None, MAX_VALUES)
    if so_far + len(entries) > MAX_VALUES:
        raise too_many_values()
    return entries


def _floats(tokens: list[str]) -> Array:
    try:
        values = np.array(list(map(float, tokens)))
    except ValueError:
        index, word = next((i, word) for i, word in enumerate(tokens, 1) if not _is_number(word))
        raise InputError(
            f"Entry {index}: {quoted(word)} is not a number. Correct it or remove it."
        ) from None
    for index in np.flatnonzero(np.isinf(values)).tolist():
        if "inf" not in tokens[index].lower():
            raise InputError(
                f"Entry {index + 1}: {quoted(tokens[index])} is too large even for float64. "
                "Write inf if you mean infinity."
            )
    return values


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def _ambiguous(cell: str) -> InputError:
    return InputError(
        f"The comma in {quoted(cell)} could separate two numbers or be part of one. Write numbers "
        "with a decimal point and no thousands separator, or put each row in brackets."
    )


def too_many_values() -> InputError:
    return InputError(
        f"That is more than the {MAX_VALUES:,} values that text may hold. "
        'Save the array with np.save("x.npy", x), and open that file.'
    )

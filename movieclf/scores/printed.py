"""Find the array in a text, and the format named near it. Everything else is ignored, and said.

Every pattern is bounded or anchored, so that no paste can make it slow.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from movieclf.core.formats import FLOAT64, Format, named_format
from movieclf.text.errors import InputError, quoted

MOST_ARRAYS = 50
MOST_BRACKETS = 1_200_000

_PLAIN_MARKS = {
    **{"−": "-", "–": "-", "、": ",", "∞": "inf", "“": '"', "”": '"', "‘": "'", "’": "'"},
    **{"\r\n": "\n", "\r": "\n", "\ufeff": "", "\u200b": "", "…": "..."},
}
# A console's own marks: colours, code fences and R's places.
_CONSOLE = re.compile(
    r"(?m)\x1b\[[\d;]{0,20}m|^ {0,8}```\w{0,20} ?$|`"
    r"|(?:^ {0,9}\[(?:1|\d+,)\]|\n {0,9}\[(?!1\])\d+\])(?= +[-\dIN])|\[,\d+\]"
)
_COMMENT = re.compile(r"(?m)(?:^|(?<=\s))# .*")
_FORMAT = re.compile(
    r"(?i)(?<![a-z])(?:b?float|fp|bf|complex)\d{1,3}(?:_e\w{1,9})?|\b(?:half|double)(?=\b|Tensor)"
)
_TYPED = r"(?:\w{1,9}\.){0,2}(?:tensor|array|b?float\d{0,2}|u?int\d{1,2})"
# Ways to spell one number, or one row, inside an array.
_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r",\s{0,99}(?:dtype|device|grad_fn|requires_grad) ?= ?[\w.:'<>]{1,60}", ""),
        (rf"\b{_TYPED}\(['\"]?([-+.\w]{{1,40}})['\"]?\)", r"\1"),
        (rf"\b{_TYPED}(?=\(\[)|\b\w{{1,9}}\.(?=inf\b|nan\b)", ""),
        (r"(?<=[\d.])f0?\b", ""),
    )
]
_QUOTES = re.compile(r"\"|(?<!\d)'|'(?!\d)")
_LETTER = re.compile(r"[A-DF-Za-df-z]")
_NUMBER = re.compile(r"(?i)[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|infinity|nan)")
_NOT_AN_ARRAY = re.compile(r"(?i)(?:size|shape|strides?)\W{0,3}$")
# A dict, or a call's arguments: the array is looked for inside. R's c(1, 2) is an array itself.
_HOLDS_OTHER_THINGS = re.compile(r"[\[\s]{0,99}\{\s{0,99}[\"']|(?<=\w)(?<!\bc)\(")
_ARITHMETIC_BEFORE = re.compile(
    r"(\b(?:log|exp|sqrt)(?=\()|[\d.]+ ?[*/]|(?<![\w-])-(?! )) ?[\w.(]{0,30}$"
)
_ARITHMETIC_AFTER = re.compile(r"[ )]{0,9}((?:\.?[*/^]{1,2}|[-+] ) ?[\d.(]{1,12})")


@dataclass(frozen=True)
class Found:
    arrays: list[str]  # numbers and brackets alone. Several must all be the same array.
    ignored: str
    format: Format | None
    format_note: str = ""


def find_array(text: str) -> Found:
    text = unicodedata.normalize("NFKC", re.sub("[²³¹⁰-⁹]", "^", text))  # 10² must not become 102
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    if any(mark in text for mark in "\x1b`["):
        text = _CONSOLE.sub("", text)
    if not _LETTER.search(text) and "#" not in text:  # the long case, with nothing to look for
        return Found([_tidied(text)], "", None)

    names, text = _FORMAT.findall(text), _COMMENT.sub("", text)
    spans = _bracketed(text, "[{", "]}") or _bracketed(text, "(", ")")
    start, end = spans[0] if spans else _bare(text)
    if spans:
        _refuse_arithmetic(text[:start][-60:], text[end:][:60])
    arrays = [_tidied(text[a:b]) for a, b in spans or [(start, end)]]
    ignored = " … ".join(
        filter(None, (" ".join(part.split()) for part in (text[:start][-200:], text[end:][:200])))
    )
    if names:
        return Found(arrays, ignored, named_format(names[-1]))
    if re.search(r"(?<![A-Za-z])array\(\s*$", text[:start][-40:]) and re.search(
        r"\.|inf|nan|e", arrays[0]
    ):
        note = "numpy leaves float64 out of its prints, so that is assumed."
        return Found(arrays, ignored, FLOAT64, note)
    return Found(arrays, ignored, None)


def _refuse_arithmetic(before: str, after: str) -> None:
    """To ignore it would be to explain other scores than were meant."""
    if sign := _ARITHMETIC_BEFORE.search(before) or _ARITHMETIC_AFTER.match(after):
        raise InputError(
            f"The {quoted(sign[1])} by the numbers is not worked out. Paste its result."
        )


def _bracketed(text: str, openers: str, closers: str) -> list[tuple[int, int]]:
    """Where the outermost brackets that hold mostly numbers are. A lone number yields to more."""
    found: list[tuple[int, int]] = []
    for start, end in _outermost(text, openers, closers):
        if found and not text[found[-1][1] : start].strip(", \t\n"):  # the next row
            found[-1] = found[-1][0], end
        elif _is_mostly_numbers(text[start:end]) and not _NOT_AN_ARRAY.search(
            text[max(0, start - 12) : start]
        ):
            found.append((start, end))
        if len(found) > MOST_ARRAYS:
            break
    several = [span for span in found if len(_entries(text[slice(*span)])) > 1]
    a, b = _bare(text)
    if not several and len(_entries(text[a:b])) > 1 and _is_mostly_numbers(text[a:b], 0.7):
        return []  # a bracket among bare numbers
    return several or found[-1:]


def _outermost(text: str, openers: str, closers: str) -> Iterator[tuple[int, int]]:
    depth = first = 0
    for mark in islice(re.finditer(f"[{re.escape(openers + closers)}]", text), MOST_BRACKETS):
        if mark[0] in closers:
            if depth == 1:
                yield first, mark.end()
            depth = max(0, depth - 1)
        elif depth:
            depth += 1
        elif not _HOLDS_OTHER_THINGS.match(text, mark.start()):
            first, depth = mark.start(), 1
    if depth:
        yield first, len(text)


def _bare(text: str) -> tuple[int, int]:
    """Numbers with no brackets: from the first line that is no prose to the last."""
    start, end = 0, len(text.rstrip())
    for _ in range(MOST_ARRAYS):
        line_end = text.find("\n", start, end)
        if line_end < 0 or not _is_prose(text[start:line_end]):
            break
        start = line_end + 1
    last = text.rfind("\n", start, end)
    if last > 0 and _is_prose(text[last:end]) and "dtype: " not in text[last:end]:
        end = last
    label = re.compile(r"\s{0,99}(?:[^\n]{0,120}[A-Za-z_\]] ?(?:[=:]|<-)|>>>)").match(
        text, start, end
    )
    return label.end() if label else start, end


def _is_prose(line: str) -> bool:
    """Code or a message, as against a row of numbers or the names of columns."""
    return not line.strip() or (
        bool(re.search(r"[:=(\[>]", line))
        and not _is_mostly_numbers(line.rpartition(":")[2].rpartition("=")[2], 0.7)
    )


def _entries(text: str) -> list[str]:
    return re.findall(r"[^\s,;()\[\]{}]+", _spelled(text[:2000]))


def _is_mostly_numbers(text: str, share: float = 0.5) -> bool:
    entries = _entries(text)
    return sum(bool(_NUMBER.fullmatch(entry)) for entry in entries) >= share * len(entries) > 0


def _spelled(text: str) -> str:
    for pattern, replacement in _SPELLINGS if _LETTER.search(text) else ():
        text = pattern.sub(replacement, text)
    return _QUOTES.sub("", text) if '"' in text or "'" in text else text


def _tidied(array: str) -> str:
    if "..." in array:
        spoiled = "Some that show are already NaN, so the fault lies before these. "
        raise InputError(
            'The print is shortened with "...", so numbers are missing. '
            f"{spoiled if 'nan' in array.lower() else ''}"
            "Give the array or tensor itself to movieclf.explain(x), or open the file from "
            "np.save('x.npy', x). Both keep its format, which a cast would not."
        )
    return _spelled(array).replace("{", "[").replace("}", "]")

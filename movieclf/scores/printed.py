"""Cut away what consoles and programs print around an array's numbers.

Every pattern is bounded or anchored, so that no paste can make it slow.
"""

import re
import unicodedata

from movieclf.core.formats import Format, find_format
from movieclf.text.errors import InputError

_TYPE = r"b?float(?:16|32|64)?|half|double|u?int(?:8|16|32|64)?"
_DTYPE = re.compile(
    r"dtype ?[=:] ?['\"]?([\w.]{1,40})|\b(b?float(?:16|32|64)|half|double)\b|\b(Half|Double)Tensor"
)
_CALLS = rf"(?:[A-Z]\w{{0,8}})?Tensor|tensor|(?:as|Device)?[Aa]rray|matrix|constant|c|{_TYPE}"
_MODULE = r"(?:(?:np|numpy|jnp|jax|torch|tf|math|ml_dtypes|mx)\.){0,2}"
# Each piece of wrapping: a mark that the text must hold, its pattern, and what takes its place.
_WRAPPING = [
    (mark, re.compile(pattern, re.MULTILINE), replacement)
    for mark, pattern, replacement in (
        ("\x1b", r"\x1b\[[\d;]{0,20}m", ""),
        ("`", r"^ {0,8}```\w{0,20} ?$|`", ""),
        (">>>", r"^>>> (?:.*+\n(?=.))?", ""),
        ("#", r"(?:^|(?<=\s))# .*", ""),
        ("]:", r"^(?:Out|In) ?\[\d{1,9}\]:", ""),
        ("Parameter", r"Parameter containing:", ""),
        ("<tf.", r"<tf\.\w{1,20}(?:[^=]{0,80}=){1,4}?(?<=numpy=)|>\s{0,9}\Z", ""),
        ("{", r"\A\s{0,99}\{\s{0,99}[\"'][^\"'\n]{0,80}[\"'] ?:([^{}:]*)\}\s{0,99}\Z", r"\1"),
        ("", r"\A\s{0,99}[A-Za-z_][\w. ]{0,60}[=:]", ""),
        (
            "=",
            r",\s{0,99}[a-z_]{1,20} ?= ?"
            r"(?:\([\d, ]{0,200}\)|<[^<>]{0,80}>|[\w.]{0,40}\([^()]{0,80}\)|[\w.:'\"]{1,40})",
            "",
        ),
        (
            ").",
            r"(?<=\))(?:\.(?:astype|to|cuda|cpu|half|double|b?float\d{0,2})\([^()]{0,80}\))+",
            "",
        ),
        ("float", r"\bfloat\(['\"]([-+]?\w{3,8})['\"]\)", r"\1"),
        ("", rf"\b{_MODULE}(?:(?:{_CALLS})(?=\()|(?=inf\b|nan\b))", ""),
        ("float", rf", ?['\"]?{_MODULE}b?float(?:16|32|64)['\"]?(?=\))", ""),
        ('"', '"', ""),
        ("'", r"(?<!\d)'|'(?!\d)", ""),
    )
]
_LETTER = re.compile(r"[A-DF-Za-df-z]")
_PLAIN_MARKS = {
    **{"−": "-", "–": "-", "、": ",", "∞": "inf", "“": '"', "”": '"', "‘": "'", "’": "'"},
    **{"\r\n": "\n", "\r": "\n", "\ufeff": "", "\u200b": ""},
}


def unwrapped(text: str) -> tuple[str, Format | None]:
    """The numbers and brackets, and the format that the wrapping named."""
    text = unicodedata.normalize("NFKC", re.sub("[²³¹⁰-⁹]", "^", text))  # 10² must not become 102
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    if "..." in text:
        raise InputError(
            'The print is shortened with "...", so numbers are missing. Save the whole array with '
            'np.save("x.npy", x), or np.save("x.npy", x.detach().float().cpu().numpy()) in '
            "PyTorch, and open that file."
        )
    worded = bool(_LETTER.search(text))  # bare numbers, the long case, skip most of the work
    names = [match[match.lastindex or 0] for match in _DTYPE.finditer(text)] if worded else []
    for mark, pattern, replacement in _WRAPPING:
        if mark in text and (mark or worded):
            text = pattern.sub(replacement, text)
    return text, find_format(names[-1]) if names else None

"""Paths to bytes, and bytes to text."""

import os
from pathlib import Path

import chardet
from chardet.registry import REGISTRY

from movieclf.text.errors import InputError, quoted

# Today's encodings, and Excel's "Macintosh" and "MS-DOS". Each further old one would make some
# short Windows files be mistaken for it.
_ENCODINGS = [
    *(name for name, encoding in REGISTRY.items() if encoding.era & chardet.EncodingEra.MODERN_WEB),
    *("mac-roman", "cp437"),
]


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None


def decoded(data: bytes) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=max(1, len(data)),  # the first accent may be on the last line
        include_encodings=_ENCODINGS,
        prefer_superset=True,
    )["encoding"]
    try:
        return data.decode(encoding or "")
    except (LookupError, UnicodeError):
        raise InputError("The file is not text in any usual encoding. Save it as UTF-8.") from None

"""Paths to bytes, and bytes to text."""

import os
from pathlib import Path

import chardet

from movieclf.text.errors import InputError, quoted


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None


def decoded(data: bytes) -> str:
    encoding = chardet.detect(
        data,
        max_bytes=max(1, len(data)),  # the first accent may be on the last line
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
    )["encoding"]
    try:
        return data.decode(encoding or "")
    except (LookupError, UnicodeError):
        raise InputError("The file is not text in any usual encoding. Save it as UTF-8.") from None

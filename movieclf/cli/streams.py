"""The command's input and output, and its remarks on standard error."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from movieclf.text.errors import InputError, quoted
from movieclf.text.files import read_bytes

drafts: list[Path] = []  # files half written, which Ctrl-C must not leave behind


def read_input(name: str) -> bytes:
    if name != "-":
        return read_bytes(name)
    if sys.stdin.isatty():
        say("Paste the numbers, then press Ctrl-D (Ctrl-Z and Enter on Windows).")
    return sys.stdin.buffer.read()


def refuse_to_overwrite(output: str | None, *inputs: str | None) -> None:
    for name in filter(None, inputs if output else ()):
        with suppress(OSError):  # one of the two does not exist
            source = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
            if os.path.samestat(source, Path(output or "").stat()):
                raise InputError("That would overwrite an input. Give -o another name.")


def write_output(parts: Iterable[Any], name: str | None = None) -> None:
    """To standard output, or to a file, which is replaced whole or not at all."""
    try:
        if name in (None, "-"):
            sys.stdout.buffer.writelines(parts)
            sys.stdout.buffer.flush()
        else:
            _replace(Path(name or ""), parts)
    except OSError as error:
        if name in (None, "-"):  # or Python would try again on its way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # as after "| head"
            place = quoted(name, 200) if name else "standard output"
            raise InputError(f"Cannot write {place}: {error.strerror}.") from None


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def printable(line: str) -> str:
    """A file's control characters must not reach the terminal."""
    return "".join(c if c.isprintable() else " " for c in line)


def _replace(path: Path, parts: Iterable[Any]) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        with path.open("wb") as file:
            return file.writelines(parts)
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}")
    drafts.append(draft)
    try:
        with draft.open("xb") as file:
            if path.exists():
                path.open("ab").close()  # a file that is read-only stays so
                shutil.copymode(path, draft)
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return None

"""The command's input, and its remarks on standard error."""

import sys

from movieclf.text.files import read_bytes


def read_input(name: str) -> bytes:
    if name != "-":
        return read_bytes(name)
    if sys.stdin.isatty():
        say("Paste the numbers, then press Ctrl-D (Ctrl-Z and Enter on Windows).")
    return sys.stdin.buffer.read()


def say(*lines: str) -> None:
    for line in lines:  # a file's control characters must not reach the terminal
        print("".join(c if c.isprintable() else " " for c in line), file=sys.stderr)

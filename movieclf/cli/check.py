"""movieclf check."""

import json
import textwrap
from argparse import Namespace
from dataclasses import asdict

from movieclf.checking.marking import Mark, Task, marks
from movieclf.cli.streams import printable, write_output
from movieclf.core.formats import as_format
from movieclf.text.errors import InputError
from movieclf.text.files import read_bytes

AXES = {"-1": -1, "0": 0, "none": None}


def check(options: Namespace) -> None:
    if not 0 < options.timeout < 1e6:
        raise InputError("The time limit must be a positive number of seconds.")
    for file in options.files:  # a mistyped name is refused before anything is run
        read_bytes(file)
    task = Task(
        options.function, AXES[options.axis], as_format(options.dtype).name, options.timeout
    )
    if options.json:
        found = [asdict(mark) for mark in marks(options.files, task)]
        return _print(json.dumps(found, indent=2))
    width, faulty = max(map(len, options.files)), []
    for mark in marks(options.files, task):
        _print(f"{printable(mark.file):<{width}}  {', '.join(_names(mark))}")
        if mark.verdict != "correct":
            faulty.append(mark)
    for mark in faulty:
        details = textwrap.indent(f"{mark.message}\n{mark.details}".rstrip(), "  ")
        _print(f"\n{printable(mark.file)}\n{details}")
    return None


def _names(mark: Mark) -> list[str]:
    return list(dict.fromkeys([mark.verdict, *mark.matches]))


def _print(text: str) -> None:
    lines = map(printable, text.split("\n"))
    write_output(f"{line}\n".encode() for line in lines)

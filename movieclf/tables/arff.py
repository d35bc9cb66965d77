"""Weka's ARFF files to a sheet."""

import io
import re

from movieclf.tables.cells import Limits
from movieclf.tables.layout import Sheet
from movieclf.text.errors import InputError
from movieclf.text.names import unique_names
from movieclf.text.notation import exact


def is_arff(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*@relation\b", text[:100_000]))


def read_arff(text: str, limits: Limits) -> Sheet:
    from scipy.io.arff import loadarff  # slow to load

    limits.check(text.count(",") * 4, 1)  # it takes about four times the memory of a CSV
    try:
        records, attributes = loadarff(io.StringIO(text, newline=None))
    except Exception:  # scipy lets through whatever its parsing raises
        raise InputError(
            "The file is ARFF, but not the plain kind with only numbers and ASCII classes. "
            "Save it from Weka as CSV."
        ) from None
    names = unique_names(name.strip("'\"") for name in attributes.names())
    return Sheet.of(names, [list(map(_text, record)) for record in records.tolist()])


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return exact(cell)
    return cell.decode().strip("'\"") if isinstance(cell, bytes) else str(cell)

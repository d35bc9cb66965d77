"""The child process of `workbooks`: a workbook on standard input, its table as CSV on output.

Standard error gets a note on the choice of sheet or, on failure, the reason. This file imports
nothing of the package, so that it starts at once.
"""

import csv
import io
import sys
from itertools import islice

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)


def main(max_cells: float, max_memory: int) -> None:
    if sys.platform == "linux":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        cap = max_memory if inherited < 0 else min(max_memory, inherited)
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    except PasswordError:
        sys.exit("password")
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    ]
    sheet = max((book.get_sheet_by_name(n, load_merged_cells=False) for n in names), key=_numbers)
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > max_cells:
        sys.exit("cells")
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    with io.TextIOWrapper(sys.stdout.buffer, "utf-8", "replace", newline="") as out:
        csv.writer(out).writerows(map(_text, row) for row in rows)
    if len(names) > 1:
        note = f'Of {len(names)} sheets, "{sheet.name}" has the most numbers, and was read.'
        sys.stderr.buffer.write(note.encode())


def _numbers(sheet: CalamineSheet) -> float:
    """About how many cells start with a digit, judged by the first rows."""
    head = list(islice(sheet.iter_rows(), 200)) if sheet.height else []
    found = sum(str(cell).lstrip("-")[:1].isdigit() for row in head for cell in row)
    return found * max(1, sheet.height / 200)


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))

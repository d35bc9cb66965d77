"""Reading and training within the memory that viewers share."""

from contextlib import AbstractContextManager
from dataclasses import replace

from movieclf.learning.model import FORMAT_NAME, Model
from movieclf.tables.cells import PAGE_LIMITS
from movieclf.tables.study import Study
from movieclf.tables.table import read_sheet
from movieclf.tables.workbooks import is_workbook
from movieclf.text.errors import InputError
from movieclf.ui import capacity, session
from movieclf.ui.widgets import progress

# Measured with benchmarks/load.py, and rounded up.
READING = 6  # bytes while reading, for each byte of text
CHILD, UNPACKING = 60_000_000, 100  # a workbook's reader, and its bytes for each of the file's
KEPT = 16  # bytes for each count and probability
WORKING = 40  # and while training or writing them


def opened(name: str, data: bytes) -> Study:
    """A table, or a saved model."""
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and FORMAT_NAME.encode() in data:
        return Study.of_model(Model.from_json(data), name)
    room = READING * len(data) + WORKING * min(len(data) // 2, int(PAGE_LIMITS.cells)) // 2
    limits = PAGE_LIMITS
    if is_workbook(data):
        room = min(limits.workbook_memory, CHILD + UNPACKING * len(data))
        limits = replace(limits, workbook_memory=room)
    with capacity.working(room):
        sheet = read_sheet(data, limits)
    text = sum(column.nbytes for column in sheet.columns)
    capacity.hold(
        sheet.row_numbers, text + KEPT * len(sheet) * (len(sheet.names) + 2), session.current()
    )
    return Study(sheet, name=name)


def room_for(study: Study) -> AbstractContextManager[None]:
    return capacity.working(WORKING * len(study.sheet) * len(study.sheet.names))


def learn(study: Study) -> None:
    if not study.is_learned:
        with room_for(study), progress() as report:
            results = study.results(
                lambda step: report(step / (step + 15), f"Training, step {step}")
            )
        size = 8 * len(study.sheet) * len(results.model.genres)
        try:
            capacity.hold(results, size, session.current())
        except InputError:
            study.unlearn()
            raise

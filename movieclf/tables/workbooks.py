"""xlsx, xls and ods workbooks to cells."""

import io
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from movieclf.tables.cells import Cells, Limits
from movieclf.tables.delimited import read_delimited
from movieclf.text.errors import InputError

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOO_LARGE = "The workbook unpacks to {}. Delete what is not the table, or save the table as CSV."
_DAMAGED = "The file is not a workbook that can be read. Save it again, as xlsx or CSV."


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


def read_workbook(data: bytes, limits: Limits) -> tuple[Cells, str]:
    """The visible sheet that holds the most numbers, and a note if there were others.

    It is opened in a process of its own: one stray cell in a far corner makes a 5 kB file ask for
    3 GB, and the reader aborts if it is refused.
    """
    if data.startswith(_ZIP):
        try:
            unpacked = sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).infolist())
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise InputError(_DAMAGED) from None
        if unpacked > limits.unpacked_bytes:
            raise InputError(_TOO_LARGE.format(f"more than {limits.unpacked_bytes // 10**6:,} MB"))
    script = Path(__file__).with_name("workbook_to_csv.py")
    command = [sys.executable, "-P", str(script), str(limits.cells), str(limits.workbook_memory)]
    child = subprocess.run(command, input=data, capture_output=True, check=False)
    report = child.stderr.decode(errors="replace").strip()
    if child.returncode == 0:
        return Cells(read_delimited(child.stdout.decode(), limits, ",").columns, ""), report
    if report == "cells":
        raise InputError(_TOO_LARGE.format(f"more than {limits.cells:,.0f} cells"))
    if report == "password":
        raise InputError("The workbook is protected by a password. Save a copy without one.")
    too_large = re.search("memory|cell limit", report, re.IGNORECASE) or child.returncode < 0
    raise InputError(_TOO_LARGE.format("more than fits in memory") if too_large else _DAMAGED)

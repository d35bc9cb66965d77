"""A whole table or file of scores as one word of a link, and back."""

import base64
import csv
import io
import json
import re
import zlib
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from movieclf.learning.model import Model
from movieclf.scores.npy import read_scores
from movieclf.scores.pasted import Scores, scores_as_text
from movieclf.tables.cells import MAX_WIDTH
from movieclf.tables.layout import Sheet
from movieclf.tables.roles import Choice
from movieclf.tables.study import Study
from movieclf.text.errors import InputError
from movieclf.text.names import unique_names

PACKED = re.compile(r"z\.[\w-]+")
MAX_UNPACKED = 2_000_000  # bytes
MOST_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class ScoreFile:
    name: str
    scores: Scores


class TooLarge(Exception):
    """For a link, and for the browser's own storage too."""


def pack_scores(file: ScoreFile) -> str:
    values, form = file.scores.values, file.scores.format
    if values.size > MOST_CELLS:
        raise TooLarge
    text = scores_as_text(values.astype(float), ",", form)
    return _packed({"name": file.name, "shape": values.shape, "text": text})


def unpack_scores(word: str) -> ScoreFile:
    found = _unpacked(word)
    try:
        scores = read_scores(found["text"].encode())
        values = scores.values.reshape(found["shape"])
        return ScoreFile(str(found["name"]), replace(scores, values=np.atleast_1d(values)))
    except (AttributeError, LookupError, TypeError, ValueError):
        raise _damaged() from None


def pack_study(study: Study) -> str:
    sheet = study.sheet
    if len(sheet) * len(sheet.names) > MOST_CELLS:
        raise TooLarge
    return _packed(
        {
            "name": study.name,
            "names": sheet.names,
            "columns": [column.to_pylist() for column in sheet.columns],
            "steps": np.diff(sheet.row_numbers, prepend=0).tolist(),  # these compress to nothing
            "named": sheet.named,
            "separator": sheet.separator,
            "choice": asdict(study.firm_choice),
            "model": study.model and json.loads(study.model.to_json()),
        }
    )


def unpack_study(word: str) -> Study:
    found = _unpacked(word)
    try:
        names, rows = unique_names(found["names"]), list(zip(*found["columns"], strict=True))
        numbers = np.cumsum(np.array(found["steps"], np.int32)).reshape(len(rows))
        sheet = replace(
            _sheet(names, rows),
            row_numbers=numbers,
            named=bool(found["named"]),
            separator=str(found["separator"]),
        )
        counts, genre, title = (found["choice"][role] for role in ("counts", "genre", "title"))
        counts = None if counts is None else [str(name) for name in counts]
        choice = Choice(counts, *(None if name is None else str(name) for name in (genre, title)))
        model = Model.from_json(json.dumps(found["model"])) if found["model"] else None
        return Study(sheet, choice, str(found["name"]), model)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise _damaged() from None


def study_from_csv(text: str) -> Study:
    """A table written out in a link: title, counts, genre. An unnamed title or genre is none."""
    try:
        header, *rows = filter(None, csv.reader(io.StringIO(text, newline="")))
    except (csv.Error, ValueError):
        raise InputError("is not a table") from None
    if len(header) < 3 or any(len(row) != len(header) for row in rows):
        raise InputError("needs a title, counts and a genre in every row")
    kept = slice(0 if header[0] else 1, None if header[-1] else -1)
    sheet = _sheet(unique_names(header[kept]), [row[kept] for row in rows])
    names = sheet.names
    named = not all(re.fullmatch(r"column \d+", name) for name in names)
    title, genre = header[0] and names[0], header[-1] and names[-1]
    counts = [name for name in names if name not in (title, genre)]
    return Study(replace(sheet, named=named), Choice(counts, genre, title))


def _sheet(names: list[str], rows: list[Any]) -> Sheet:
    if not 0 < len(names) <= MAX_WIDTH or len(names) * len(rows) > MOST_CELLS:
        raise InputError("is too large for a link")
    return Sheet.of(names, rows)


def _packed(content: dict[str, Any]) -> str:
    data = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    if len(data) > MAX_UNPACKED:
        raise TooLarge
    return "z." + base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def _unpacked(word: str) -> Any:
    try:
        data = base64.urlsafe_b64decode(word.removeprefix("z.") + "==")
        return json.loads(zlib.decompressobj().decompress(data, MAX_UNPACKED))
    except (ValueError, RecursionError, zlib.error):
        raise _damaged() from None


def _damaged() -> InputError:
    return InputError("is damaged or cut short")

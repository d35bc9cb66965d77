import csv
import io
import zipfile

import numpy as np
import pytest

from movieclf import InputError, read_table, train
from movieclf.tables.cells import PAGE_LIMITS, Limits
from movieclf.tables.results import Results
from movieclf.tables.roles import Choice
from movieclf.tables.table import interpret, read_sheet
from tests.tools import need

HEADER = ["title", "fights", "kisses", "genre"]
ROWS = [
    ["NA", 105, 1.5, "Action"],
    ["1917", 5, 85, "Love story"],
    ["Mädchen über Köln, später", 1200, 13, "Action"],
    ["Straße der Träume", 3, 40.25, "Love story"],
    ['The "End"', 14, 37, None],
]


def written(rows=None, separator=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows(rows or [HEADER, *ROWS])
    return out.getvalue()


def read(data, model=None, limits=PAGE_LIMITS, **choice):
    data = data.encode() if isinstance(data, str) else data
    return interpret(read_sheet(data, limits), Choice(**choice), model)


def workbook(*sheets):
    book = need("openpyxl").Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


CLEAN, EUROPEAN = written(), written(separator=";").replace(".", ",")
SAVED_AS = {
    "clean": CLEAN,
    "tabs": written(separator="\t"),
    "bars": written(separator="|"),
    "spaces": written(separator=" ").replace(" 5 ", "   5  "),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "space before quotes": written(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "old Mac lines": written(lineterminator="\r"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("40.25", '"40,25"'),
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands points and tabs": EUROPEAN.replace("1200", "1.200").replace(";", "\t"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "sep line": "sep=;\r\n" + EUROPEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": written(separator="\t").encode("utf-16"),
    "Windows-1252": EUROPEAN.encode("cp1252"),
    "title above": "Scenes, counted by hand\r\nRows,5\r\n\r\n" + CLEAN,
    "group names above": ",Scenes,,\r\n" + CLEAN,
    "units below": CLEAN.replace("genre\r\n", "genre\r\n,(n),(n),\r\n"),
    "empty rows": CLEAN.replace("\r\n", "\r\n\r\n,,,\r\n"),
    "comment and total": CLEAN.replace("1917", "# checked\r\n1917") + "Total,1327,176.75,\r\n",
    "short last row": CLEAN.removesuffix(",\r\n"),
    "question mark": CLEAN.removesuffix("\r\n") + "?",
    "genre spellings": CLEAN.replace("13,Action", "13,action ")
        .replace("25,Love story", "25,LOVE  STORY"),
    "no header": written(ROWS),
    "genre first": written([[r[3], *r[:3]] for r in [HEADER, *ROWS]]),
    "genre among the counts": written([[r[0], r[1], r[3], r[2]] for r in [HEADER, *ROWS]]),
    "index and year": written([["", "Year", *HEADER],
        *([i, 1990 + 3 * i, *r] for i, r in enumerate(ROWS))]),
    "R row names": written([HEADER, *([i, *r] for i, r in enumerate(ROWS, 1))]),
    "numbers as names": CLEAN.replace("fights,kisses", "2019,2020"),
    "unknown names": CLEAN.replace("title", "Werk").replace("genre", "Sparte"),
}  # fmt: skip


def assert_is_the_clean_table(table):
    assert table.titles == [row[0] for row in ROWS]
    assert table.counts.tolist() == [row[1:3] for row in ROWS]
    assert table.genres == [row[3] for row in ROWS]


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_files_table(way):
    assert_is_the_clean_table(read(SAVED_AS[way]))


def test_a_workbook_is_read_from_the_sheet_with_the_numbers(tmp_path):
    offset = [[], [None, "My films"], *([None, *row] for row in [HEADER, *ROWS])]
    (path := tmp_path / "films.XLSX").write_bytes(workbook([["Notes", 1]], offset))
    assert_is_the_clean_table(table := read_table(path))
    assert "has the most numbers" in repr(table) and table.columns == ["fights", "kisses"]


def test_an_accent_far_into_a_file_is_decoded():
    text = written([HEADER, *[["plain", 1, 2, "a"]] * 30_000, ["Mädchen über Köln", 1, 2, "b"]])
    assert read(text).titles[-1] == "Mädchen über Köln"


def test_class_numbers_are_a_genre_but_small_counts_are_not(rng):
    measured = [[*rng.normal(5, 1, 2).round(2), i % 3] for i in range(12)]
    assert read(written(measured)).genres == ["0", "1", "2"] * 4
    counted = [[int(a), int(b), i % 3] for i, (a, b) in enumerate(rng.integers(0, 6, (12, 2)))]
    assert read(written(counted)).counts.shape == (12, 3)


def test_the_genre_is_the_text_alone_beside_the_counts_or_is_asked_for():
    rows = [["ab"[i % 2], "cd"[i // 4], i * i, 3 * i, "ef"[i % 3 > 0]] for i in range(8)]
    for order in 1, -1:
        assert set(read(written([row[::order] for row in rows])).genres) == {"e", "f"}
    with pytest.raises(InputError, match="Choose the genre"):
        read(written([row[:4] for row in rows]))
    assert set(read(written([row[:4] for row in rows]), genre="2").genres) == {"c", "d"}


def test_a_film_called_film_is_no_header():
    assert read("Film,9,0,Action\nB,0,8,Romance\nC,1,8,Romance").titles == ["Film", "B", "C"]


def test_two_genres_among_many_rows_are_found_and_a_row_number_is_no_count():
    rows = [[f"F{i}", 100 + i, i % 7, {1: "a", 2: "b"}.get(i)] for i in range(10_000)]
    table = read(written([["film", "place", "jokes", "mood"], *rows]))
    assert (table.columns, table.genres[:3]) == (["jokes"], [None, "a", "b"])


def test_a_distance_and_its_rank_beyond_the_genre_are_left_out():
    rows = zip([5, 9, 2, 7, 4], "ababa", [0.5, 2.5, 0.1, 1.5, 9], [2, 4, 1, 3, 5], strict=True)
    assert read(written([["size", "class", "dist", "place"], *rows])).columns == ["size"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (CLEAN.replace("105", "n/a"), 'Row 2, column "fights": "n/a" is not a number'),
        ("Title\n\n" + CLEAN.replace(",85", ","), 'Row 5, column "kisses": the cell is empty'),
        (CLEAN.replace("105,1.5", "x,y"), 'Row 2, column "fights"'),
        (written(ROWS).replace("105", "x"), "Row 1, column 2"),
        ("fights,kisses,genre\n1,x,a\n2,y,b\n3,5,a", 'Row 2, column "kisses"'),
        (CLEAN.replace("105", "inf"), '"inf"'),
        (CLEAN.replace("105", "5 kg"), '"5 kg"'),
        (CLEAN.replace("1.5", "1,5"), "Row 2 has more cells"),
        (CLEAN.replace("1917", '"1917'), "Row 3"),
        ("a;b;genre\n1.250;3;x\n4;5;y", "thousands separator"),
        ("", "empty"),
        ("title,fights\n", "no rows of numbers"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (b"PK\x03\x04broken", "not a workbook"),
        (b"\xd0\xcf\x11\xe0broken", "not a workbook"),
        (written([range(201)] * 2).replace("\n0,", "\n7,"), "limit is 200"),
        ("1," * 1001, "limit is 1,000"),
    ],
)
def test_a_fault_is_named(text, named):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert named in str(refusal.value)


def test_a_damaged_file_gives_a_table_or_a_one_line_refusal(rng):
    pieces, tables = [*',;\t"\n\r #?.-', "", "x", "1", "\0", "é"], 0
    for _ in range(500):
        text = list(rng.choice([CLEAN, EUROPEAN, written(ROWS, " "), "1,2\n", "a\n1\n"]))
        for place in rng.integers(0, len(text), 3):
            text[place] = rng.choice(pieces)
        try:
            tables += bool(read("".join(text)).reading)
        except InputError as error:
            assert "\n" not in str(error)
    assert tables > 100


def repacked(data, change):
    source, out = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)))
    return out.getvalue()


def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused():
    data = workbook([HEADER, *ROWS])
    for corner in "XFD1048576", "ZZ100000", "Z100000":
        far = f'<row r="{corner.lstrip("XFDZ")}"><c r="{corner}"><v>1</v></c></row></sheetData>'
        with pytest.raises(InputError, match="unpacks to more"):
            read(repacked(data, lambda xml, far=far: xml.replace(b"</sheetData>", far.encode())))
    with pytest.raises(InputError, match="more than 1 MB"):
        read(repacked(data, lambda xml: xml + b" " * 200_000), limits=Limits(unpacked_bytes=10**6))
    with pytest.raises(InputError, match="cells"):
        read("1,2\n" * 1_000_001)


def test_a_second_files_columns_are_matched_by_name_or_else_in_order():
    model = train([[9, 1], [1, 9]], "ab", ["fights", "kisses"])
    assert read("KISSES,extra,Fight scenes\n1,2,3", model).counts.tolist() == [[3, 1]]
    assert "in order" in repr(read("1,2\n7,4", model))
    assert read("p,q\n1,2", model, counts=["q", "p"]).counts.tolist() == [[2, 1]]
    with pytest.raises(InputError, match='needs a column "kisses"'):
        read("fights,jokes\n1,2", model)


def results_of(text):
    table = read(text)
    return Results(table, train(table.counts, table.genres, table.columns))


def test_the_download_opens_in_excel_and_runs_nothing():
    titles = ["=cmd|x", "+1+1", "@SUM(A1)", "-2+3", "a;=b", 'line\n"two"', "-5"]
    rows = [[title, -i, i, "=A" if i % 2 else "é"] for i, title in enumerate(titles)]
    results = results_of(written([["title", "=f", "k", "genre"], *rows]))
    assert results.for_excel().startswith(b"\xef\xbb\xbf")
    header, *lines = csv.reader(io.StringIO(results.for_excel().decode("utf-8-sig"), newline=""))
    assert header == ["title", "'=f", "k", "genre", "predicted", "p_=A", "p_é"]
    assert [line[0] for line in lines] == [f"'{title}" for title in titles[:4]] + titles[4:]
    assert (lines[1][1], lines[1][3]) == ("-1", "'=A") and {line[4] for line in lines} <= {
        "'=A",
        "é",
    }
    assert np.float64([line[5:] for line in lines]) == pytest.approx(results.probabilities)


def test_a_semicolon_file_downloads_in_its_own_style():
    lines = results_of(EUROPEAN).for_excel().decode().splitlines()
    row = next(csv.reader(lines[1:], delimiter=";"))
    assert row[:5] == ["NA", "105", "1,5", "Action", "Action"] and row[5].startswith("0,9")


def test_results_can_be_classified_again_and_batches_lose_no_row(monkeypatch):
    first = b"".join(results_of(CLEAN).csv())
    monkeypatch.setattr("movieclf.tables.results.BATCH_CELLS", 14)
    files = first, b"".join(results_of(first).csv())
    before, after = (list(csv.reader(io.StringIO(file.decode()))) for file in files)
    assert after == before and len(after) == 6

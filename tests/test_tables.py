import csv
import io
import zipfile

import numpy as np
import pytest

from movieclf import InputError, read_table, train
from movieclf.tables.cells import PAGE_LIMITS, Limits
from movieclf.tables.results import Results
from movieclf.tables.roles import Choice, GenreInDoubt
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
    "Macintosh": written(lineterminator="\r").encode("mac-roman"),
    "MS-DOS": CLEAN.encode("cp850"),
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


FILMS = "A,100,2,Action\nB,90,5,Action\nC,3,80,Romance\nD,2,99,Romance\n"
# A table, its count columns, its genre column
ROLES = {
    "last whole numbers": ("3,1.5,7\n0,2.5,5\n7,3.5,7\n2,0.5,5",
        "column 1,column 2", "column 3"),
    "first whole numbers": ("1,1.5,70\n2,2.5,51\n1,3.5,72\n2,0.5,53",
        "column 2,column 3", "column 1"),
    "counts that look like years": ("t,a,words,genre\nA,9,1900,x\nB,3,2040,y", "a,words", "genre"),
    "a rank after the genre": ("a,class,d,r\n5,x,.5,2\n9,y,2.5,4\n2,x,.1,1\n7,y,1.5,3\n4,x,9,5",
        "a,d,r", "class"),
    "an id by name": ("ID_film,a,genre\n4,9,x\n8,3,y", "a", "genre"),
    "the genre twice": ("f_label,f_name,sub,a\n1,x,p,5\n1,x,q,6\n2,y,r,7\n2,y,r,9\n1,x,p,3",
        "a", "f_name"),
    "the genre again": ("a,code,genre\n5,0,x\n6,0,x\n7,1,y\n9,1,y", "a", "genre"),
    "label is the title": ("label,a,b,category\n" + FILMS, "a,b", "category"),
    "name is the genre": ("a,Name\n1.5,x\n2.5,x\n7,y\n9,y", "a", "Name"),
    "blanks": ("type,a,style,b\nm,1,x,3\ns,2,x,4\nm,8,y,5\ns,9,y,6\nm,4,,9", "a,b", "style"),
    "a name beats blanks": ("genre,a,by\nx,1,p\nx,2,q\ny,8,p\ny,9,\nx,4,q", "a", "genre"),
    "a 0/1 count": ("a,sequel,genre\n5,0,x\n6,1,x\n7,0,y\n9,1,y", "a,sequel", "genre"),
    "text after the counts": ("u,v,a,w\np,r,1,x\nq,r,2,x\np,s,8,y\nq,s,9,y", "a", "w"),
    "side notes": ("a,b,g,,a,b\n1,2,x,,3,4\n2,3,x,,,\n8,7,y,,k=3,\n9,9,y,,,\n9,7,y,,,", "a,b", "g"),
    "a spacer": ("a,,b,g\n1,,2,x\n2,,3,x\n8,,7,y\n9,,9,y", "a,b", "g"),
    "ARFF": ("@RELATION r\n@attribute a real\n@attribute go {x,y}\n@data\n1,x\n?,x\n9,y\n8,y",
        "a", "go"),
}  # fmt: skip


@pytest.mark.parametrize("case", ROLES)
def test_columns_get_their_roles(case):
    text, counts, genre = ROLES[case]
    table = read(text)
    assert (table.columns, table.sheet.names[table.roles.genre]) == (counts.split(","), genre)


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("sex,a,b,bought\nm,2,7,0\nf,5,3,1\nm,4,9,1\nf,3,1,0", ["sex", "bought"]),
        ("passed,sex,a,town\n1,m,2,N\n0,f,5,N\n1,f,4,S\n0,m,3,S", ["passed", "sex", "town"]),
        ("a,songs,b\n2,0,7\n5,1,3\n4,1,9\n3,0,1", ["songs"]),
    ],
)
def test_in_doubt_every_candidate_is_named(text, candidates):
    with pytest.raises(GenreInDoubt) as doubt:
        read(text)
    assert doubt.value.candidates == candidates
    assert read(text, genre=candidates[0]).genre_sizes.total() == 4


@pytest.mark.parametrize("mark", ["", "NA", "?", "n/a", "NaN"])
def test_a_missing_count_skips_its_row_which_stays_in_the_results(mark):
    results = results_of("title,a,b,genre\n" + FILMS.replace("90", mark) + "E,1,70,\n")
    table = results.table
    assert (table.titles, table.counts[:, 0].tolist()) == (list("ACDE"), [100, 3, 2, 1])
    assert "1 row skipped for a missing count: row 3." in table.reading
    lines = list(csv.DictReader(io.StringIO(b"".join(results.csv()).decode())))
    assert [line["predicted"] for line in lines] == ["Action", "", "Romance", "Romance", "Romance"]
    assert (lines[1]["title"], lines[1]["a"], lines[1]["p_Action"]) == ("B", mark, "")


def test_marks_for_no_genre_are_told_and_a_minus_beside_a_plus_is_a_class():
    table = read("title,a,b,genre\n" + FILMS + "E,1,1,Unknown\nF,2,2,TBD\nG,3,3,-")
    assert table.genres[4:] == [None] * 3
    assert 'Taken to mean no genre: "-", "TBD" and "Unknown"' in table.reading
    assert read("a,class\n1,+\n2,-\n4,?").genres == ["+", "-", None]


@pytest.mark.parametrize(
    "cells", [("5 kg", "7.5 kg"), ("$5", "$7.5"), ("5%", "7.5%"), ("5 €", "7.5 €")]
)
def test_a_unit_that_every_cell_shares_is_dropped(cells):
    table = read("a,genre\n{},x\n?,x\n{},y".format(*cells))
    assert table.counts.tolist() == [[5], [7.5]]


def test_a_film_called_film_is_no_header():
    assert read("Film,9,0,Action\nB,0,8,Romance\nC,1,8,Romance").titles == ["Film", "B", "C"]


def test_two_genres_among_many_rows_are_found_and_a_row_number_is_no_count():
    rows = [[f"F{i}", 100 + i, i % 7, {1: "a", 2: "b"}.get(i)] for i in range(10_000)]
    table = read(written([["film", "place", "jokes", "mood"], *rows]))
    assert (table.columns, table.genres[:3]) == (["jokes"], [None, "a", "b"])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (CLEAN.replace("105", "lots"), 'Row 2, column "fights": "lots" is not a number'),
        ("Title\n\n" + CLEAN.replace(",85", ",x"), 'Row 5, column "kisses": "x"'),
        ("a,b,genre\n1,,x\n,2,y\n3,,x", 'lacks a count, most often in the column "b"'),
        ("@relation r\n@attribute s string\n@data\nx", "ARFF"),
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


def test_the_results_name_the_rows_of_each_doubt():
    results = results_of("title,a,b,genre\nA,9,1,x\nB,1,9,y\nEven,4,4,\nHuge,900,1,\nPlain,8,1,\n")
    assert results.summary == [
        "1 film too close to call: row 4.",
        "1 film far outside the training films: row 5.",
    ]
    shown = results.overview(4)
    assert shown["title"] == ["Even", "Huge", "Plain", "A"]
    assert shown["note"] == ["too close to call", "far outside the training films", "", ""]
    assert shown["predicted"][1:] == ["x", "x", "x"]


def test_any_film_is_found_by_its_title():
    table = read(written([HEADER, *([f"Film {i}", i % 9, i % 7, "ab"[i % 2]] for i in range(999))]))
    assert table.search("FILM 98") == [98, *range(980, 990)] and table.search("none") == []

import base64
import zlib
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
import pytest

from movieclf.core.formats import FLOAT16
from movieclf.scores.pasted import Scores, parse_scores
from movieclf.tables.samples import SAMPLES, example_model
from movieclf.tables.study import Study, sample_study
from movieclf.tables.table import read_sheet
from movieclf.teaching.examples import EXAMPLES
from movieclf.ui import link
from movieclf.ui.packing import ScoreFile
from movieclf.ui.state import State


def opened(query):
    return link.decode(dict(parse_qsl(query, keep_blank_values=True)))


def shared(state):
    return link.fitted(link.written(state), link.MAX_SHARED)


def through_a_link(state):
    found = opened(urlsplit(link.address("http://127.0.0.1/", shared(state))).query)
    assert not found.problems
    return found.state


def cells(study):
    return [column.to_pylist() for column in study.sheet.columns]


def hundred_films():
    """Synthetic, with titles and directors as hard to compress as real ones."""
    rng = np.random.default_rng(1)

    def name():
        return " ".join("".join(rng.choice(list("etaoinshrdlucm"), 6)).title() for _ in range(2))

    genres = "Action", "Comedy", "Love story"
    lines = (
        f"{name()},{rng.integers(1950, 2025)},{name()},{i % 3 * 9 + rng.integers(40)},"
        f"{rng.integers(60)},{genres[i % 3]}"
        for i in range(100)
    )
    return "\n".join(["title,year,director,fights,kisses,genre", *lines]) + "\n"


def test_a_link_with_every_parameter_keeps_its_meaning():
    found = opened(
        "tab=train&fights=3&kisses=4&x=[[1,2],[3,-inf]]&dtype=bfloat16&t=0.5&sum=stepwise"
        "&names=a,b&row=1&true_class=0&b=-3&answer=0.1,0.9&present=1&table=book&film=1&at=5,6"
        "&axes=1,0&step=2&films=title,f,k,genre%0AA,1,2,x%0AB,3,4.5,y%0AC,5,6,"
    )
    expected = State(
        tab="train", fights=3, kisses=4, x="[[1, 2], [3, -inf]]", dtype="bfloat16", t=0.5,
        sum="stepwise", names="a,b", row=1, true_class=0, b=-3, answer="0.1,0.9", present=True,
        table="book", film=1, at=(5, 6), axes=(1, 0), step=2,
    )  # fmt: skip
    for state in found.state, through_a_link(found.state):
        assert replace(state, films=None) == expected
        table = state.films.table
        assert (table.titles, table.genres) == (["A", "B", "C"], ["x", "y", None])
        assert table.counts.tolist() == [[1, 2], [3, 4.5], [5, 6]]


def test_a_stored_packed_link_opens():
    films = (
        "z.eJwtjsEKwyAQRP9lzlJioAftqf2NkIOYbRswGoyWlpB_7xo9yDi7jvN2eLMQNJ4Xu30gTrtBD0hzcsSDH5nI"
        "Yvi8yEfCKGCDy4svzwbcefHg4QCplGLTd52sXlzZqvP-LT9h5OyWaC3JXsix1k3QKWbiFa0mmhQi89w4YN9htg"
        "y3c2H26cQypb-C6Kaiseqmh8ASJnLQPjt3_AE6s0PF"
    )
    x = "z.eJyrVspLzE1VslKq0MsrqFTSUSrOSCwA8qMNdYxidZRKUitKgJLR0YZGOsaxsQoKygppOfmJJYZmSrUAFOgRQA"
    state = opened(f"tab=train&table=upload&films={films}&x={x}").state
    assert cells(state.films) == [["A", "B"], ["1999", "2001"], ["1,5", "9"], ["x", "y"]]
    assert (state.films.name, state.films.table.counts.tolist()) == ("f.csv", [[1.5], [9]])
    assert (state.x.scores.values.tolist(), state.x.scores.format) == ([[12, 3]], FLOAT16)


def test_links_leave_out_defaults_but_keep_the_tab_and_a_chosen_format():
    assert shared(State()) == {}
    assert shared(State(dtype="float32")) == {"dtype": "float32"}
    assert shared(State(x="1, 2")) == {"tab": "film", "x": "1,2"}
    assert opened("x=1,2").state.tab == "vector"


def test_a_pasted_format_travels_with_the_numbers_and_is_no_choice():
    state = through_a_link(State(x="tensor([1.], dtype=torch.float16)"))
    assert (state.dtype, parse_scores(state.x).format) == (None, FLOAT16)


@pytest.mark.parametrize(
    "text", ["0, 100, 200", "1, 1000", "5, 0.1, 1e-300, 1e22", "1, two", "", "0, 0", "[[1, 200]]"]
)
def test_typed_numbers_come_back_as_typed(text):
    assert through_a_link(State(x=text)).x == text


@pytest.mark.parametrize(
    "bad",
    [
        *("fights=-1", "fights=1.5", "t=nan", "dtype=int8", "tab=x", "at=1,x", "films=a"),
        *("fihgts=3", "DTYPE=float16", "films=z.abc", "x=z.eJyrrgUAAXUA-Q"),
    ],
)
def test_a_bad_parameter_is_named_and_the_rest_applies(bad):
    found = opened(f"{bad}&kisses=5&utm_source=chat&msclkid=1&si=2&ref=x&embed=true&mc_cid=3")
    assert replace(found.state, tab="film") == State(kisses=5)
    assert len(found.problems) == 1 and bad in found.problems[0]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_lasts_as_long_as_its_numbers(name):
    state = opened(f"example={name}").state
    assert (state.tab, state.example, shared(state)) == ("vector", name, {"example": name})
    assert parse_scores(state.x).format.name == EXAMPLES[name].dtype and state.dtype is None
    assert opened(f"example={name}&dtype=float32&reveal=1").state.reveal
    assert opened(f"example={name}&x=7").state.example is None


def test_an_examples_link_as_the_app_first_wrote_it_opens():
    state = opened("tab=vector&x=709.5,709.5&dtype=float64&example=zeros&reveal=1").state
    assert (state.example, state.reveal, state.dtype) == ("zeros", True, "float64")


def test_what_is_too_long_is_left_out_and_the_link_says_so():
    for size in 2000, 100_000:
        query = shared(State(x="1.5 " * size, t=2, names="é" * 1000))
        assert query["t"] == "2" and set(link.omitted(query)) == {"x", "names"}
        assert len(urlencode(query)) < 6000


@pytest.mark.parametrize("name", SAMPLES)
def test_each_built_in_table_still_fits_the_address_once_edited(name):
    before = sample_study(name)
    rows = [list(row) for row in zip(*cells(before), strict=True)]
    rows[0][1] = "77"
    state = State(tab="train", table=name, films=before.with_rows(rows, before.sheet.row_numbers))
    table = link.decode(
        link.fitted(link.written(state), link.MAX_ADDRESS, state.private)
    ).state.films.table
    assert (table.counts[0, 0], table.genres) == (77, before.table.genres)


def test_a_hundred_films_travel_whole_with_their_column_choices():
    study = Study(read_sheet(hundred_films().encode())).with_role("counts", ["kisses", "year"])
    state = State(tab="train", table="upload", films=study)
    assert len(link.address("https://an-app-with-a-long-name.example/", shared(state))) < 6000
    arrived = through_a_link(state).films
    assert (cells(arrived), arrived.table.columns) == (cells(study), ["year", "kisses"])


def test_a_model_and_a_table_with_no_counts_travel_too():
    state = through_a_link(State(table="upload", films=Study.of_model(example_model(), "m.json")))
    assert state.films.results().model.to_json() == example_model().to_json()
    emptied = sample_study("book").with_role("counts", [])
    arrived = through_a_link(State(table="book", films=emptied)).films
    assert (cells(arrived), arrived.choice) == (cells(emptied), emptied.choice)


def test_nothing_of_an_upload_is_fit_for_the_address():
    file = ScoreFile("x.npy", Scores(np.float16([1, 2]), FLOAT16))
    state = State(x=file, table="upload", films=sample_study("book"), at=(1.0, 2.0), film=1)
    query = link.fitted(link.written(state), link.MAX_ADDRESS, state.private)
    assert query == {"tab": "film", "table": "upload", "film": "1", "omitted": "x,films,at"}


def test_a_link_cannot_unpack_to_much():
    bomb = base64.urlsafe_b64encode(zlib.compress(b'{"a":"' + b"a" * 5_000_000 + b'"}')).decode()
    assert "damaged" in opened(f"films=z.{bomb.rstrip('=')}").problems[0]
    assert "too large" in opened("films=" + "a," * 8000 + "a").problems[0]

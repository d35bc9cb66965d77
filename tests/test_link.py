from dataclasses import replace
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from movieclf.ui.train.desk import Desk, sample_desk

from movieclf.tables.samples import SAMPLES
from movieclf.tables.table import read_sheet
from movieclf.teaching.examples import EXAMPLES
from movieclf.ui import link
from movieclf.ui.state import State


def opened(query):
    return link.decode(dict(parse_qsl(query, keep_blank_values=True)))


def through_a_link(state):
    found = opened(urlsplit(link.address("http://127.0.0.1/", link.encode(state))).query)
    assert not found.problems
    return found.state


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


def test_links_leave_out_defaults_but_keep_the_tab_and_a_chosen_format():
    assert link.encode(State()) == {}
    assert link.encode(State(dtype="float32")) == {"dtype": "float32"}
    assert link.encode(State(x="1, 2")) == {"tab": "film", "x": "1,2"}
    assert opened("x=1,2").state.tab == "vector"
    assert link.encode(State(x="tensor([1.], dtype=torch.float16)"))["dtype"] == "float16"


@pytest.mark.parametrize(
    "text", ["0, 100, 200", "1, 1000", "5, 0.1, 1e-300, 1e22", "1, two", "", "0, 0"]
)
def test_typed_numbers_come_back_as_typed(text):
    assert through_a_link(State(x=text)).x == text


@pytest.mark.parametrize(
    "bad",
    ["fights=-1", "fights=1.5", "t=nan", "dtype=int8", "tab=x", "at=1,x", "films=a", "fihgts=3"],
)
def test_a_bad_parameter_is_named_and_the_rest_applies(bad):
    found = opened(f"{bad}&kisses=5&utm_source=chat")
    assert found.state == State(kisses=5)
    assert len(found.problems) == 1 and bad in found.problems[0]


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_a_plain_link_that_ends_with_an_edit(name):
    state = opened(f"example={name}").state
    assert (state.tab, state.x, state.example) == ("vector", EXAMPLES[name].x, name)
    assert through_a_link(state) == state
    assert opened(f"example={name}&t=7").state.example is None


def test_what_is_too_long_is_left_out_and_the_link_says_so():
    for size in 1000, 100_000:
        query = link.encode(State(x="1.5 " * size, t=2, names="é" * 900))
        assert query["t"] == "2" and set(link.decode(query).omitted) == {"x", "names"}
        assert len(urlencode(query)) < 2000


@pytest.mark.parametrize("name", SAMPLES)
def test_each_built_in_table_still_fits_a_link_once_edited(name):
    edits = {"edited_rows": {0: {"1": "77"}}, "added_rows": [], "deleted_rows": []}
    state = through_a_link(State(tab="train", table=name, films=sample_desk(name).edited(edits)))
    assert state.films.table.counts[0, 0] == 77
    assert state.films.table.genres == sample_desk(name).table.genres


def test_an_upload_travels_as_it_was_understood():
    desk = Desk(read_sheet(b"id;kind;a;b\n7;x;1,5;2\n9;y;3;4\n"))
    table = through_a_link(State(films=desk)).films.table
    assert (table.columns, table.genres) == (["a", "b"], ["x", "y"])
    assert table.counts.tolist() == [[1.5, 2], [3, 4]]

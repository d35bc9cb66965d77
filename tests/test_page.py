"""The page through AppTest. What needs a real browser is in test_browser.py."""

import gc
import html
import io
import json
import re
import weakref

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from movieclf.tables.samples import example_model
from movieclf.teaching.examples import EXAMPLES
from movieclf.ui import capacity
from tests.serving import ROOT

DRAWERS = ("check", "worked", "loss", "options", "steps", "derivation", "counts drawer")
DRAWERS += ("working", "validation", "results", "second file", "reading False")
MINE = b"title,a,b,genre\nSecret,9,1,x\nOther,1,9,y\n"


def opened(*drawers, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update({name: str(value) for name, value in query.items()})
    for key in drawers:
        app.session_state[key] = True
    return app.run()


def component(app, name):
    """The data that one of our scripts is given, or None if it is not on the page."""
    for element in app.get("bidi_component"):
        if element.proto.component_name == name:
            return json.loads(element.proto.bytes)
    return None


def headline(app):
    assert not app.exception
    if ruler := component(app, "ruler"):
        return ruler["frames"]["headline"][0]
    player = component(app, "player")
    return player and player["frames"][player["index"]]["headline"]


def text(app):
    assert not app.exception
    body = " ".join(element.value for element in app.html if "<style>" not in element.value)
    return html.unescape(re.sub(r"\s*(<[^>]+>\s*)+", " ", body))


def press(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


def upload(app, data, name="mine.csv", which=0):
    return app.file_uploader[which].upload(name, data).run()


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ((90, 88), "Action, 88.1%"),
        ((60, 100), "Love story, >99.9%"),
        ((4, 4), "A tie"),
        ((0, 0), "No evidence"),
    ],
)
def test_a_film_has_one_verdict(counts, words):
    app = opened(fights=counts[0], kisses=counts[1])
    assert headline(app).startswith(words) and "trained" not in text(app)
    assert "Test 3 14, 37 ✓ Love story, >99.9%" in text(app)


def test_an_edit_reaches_the_address_and_back_restores_the_old_one():
    app = opened()
    app.number_input(key="fights").set_value(3).run()
    assert headline(app) == "Love story, >99.9%" and app.query_params == {"fights": "3"}
    app.query_params.clear()
    assert headline(app.run()) == "Action, 88.1%" and app.number_input(key="fights").value == 90


@pytest.mark.parametrize(
    ("query", "key", "value", "reason"),
    [
        ({}, "fights", -5, "Fight scenes: -5 is not a whole number from 0"),
        ({}, "kisses", 1.5, "1.5 is not a whole number"),
        ({"x": "1,2"}, "t", -1, "Temperature: -1 is not"),
        ({"x": "1,2"}, "t", None, "Temperature: the box is empty"),
        ({"x": "[[1],[2]]"}, "row", 2, "Row: 2 is not a whole number from 0 to 1"),
        ({"tab": "train"}, "count 0", None, "fights: the box is empty"),
    ],
)
def test_a_refused_value_stays_with_its_reason_in_place_of_the_result(query, key, value, reason):
    app = opened(**query)
    app.number_input(key=key).set_value(value).run()
    assert reason in app.error[0].value and app.number_input(key=key).value == value
    assert headline(app) is None and app.query_params == query
    app.number_input(key=key).set_value(1).run()
    assert headline(app) and not app.error


def test_a_stray_word_stays_and_costs_no_setting():
    query = {"x": "[[2,1,0.1],[1,2,3]]", "row": "1", "true_class": "1", "b": "-7"}
    app = opened(**query)
    before = app.text_area(key="x").value
    app.text_area(key="x").set_value("1, two").run()
    assert "two" in app.error[0].value and app.text_area(key="x").value == "1, two"
    app.text_area(key="x").set_value(before).run()
    assert query.items() <= app.query_params.items() and "class 1" in text(app)
    app.text_area(key="x").set_value("5, 6").run()
    assert app.query_params == {"tab": "vector", "x": "5,6", "true_class": "1", "b": "-7"}


def test_a_pasted_format_applies_unless_one_was_chosen_even_after_a_reload():
    paste = "tensor([12., 3.], dtype=torch.float16)"
    assert "Nothing goes wrong" in text(opened(x=paste, dtype="float32"))
    app = opened(tab="vector")
    app = opened(**app.text_area(key="x").set_value(paste).run().query_params)
    assert "float16's largest" in text(app)
    assert headline(app.text_area(key="x").set_value("tensor([13., 3.])").run()) == "Both are right"


def test_an_example_asks_before_it_tells():
    app, example = opened(example="zeros"), EXAMPLES["zeros"]
    assert example.question in text(app) and headline(app) is None
    press(app, "Show the answer")
    assert example.answer in text(app) and "the sum overflows" in headline(app)


def test_the_masked_examples_answer_stays_in_float32():
    app = opened(example="masked", reveal=1, dtype="float32")
    assert EXAMPLES["masked"].answer in text(app)
    assert component(app, "ruler")["frames"]["labels"][0][3:] == ["33.3%"] * 3


def test_a_correct_answer_on_easy_numbers_offers_harder_ones():
    app = opened(fights=3, kisses=1, answer="0.88 0.12")
    assert "Correct" in app.success[0].value and "would hide some mistakes: no-shift" in text(app)
    press(app, "Load harder numbers")
    assert app.text_area(key="x").value.startswith("[[1000, 1001, 1003], [-1000")
    assert "answer" not in app.query_params


def test_a_batch_leads_to_its_failing_rows_and_a_link_waits_for_its_file():
    np.save(file := io.BytesIO(), np.float16([[1, 2]] * 40 + [[12, 1], [10.5, 10.5]]))
    app = upload(opened(tab="vector"), file.getvalue(), "x.npy")
    assert headline(app) == "Row 40. Naive softmax fails: exp overflows"
    press(app, "Next: the sum overflows")
    assert headline(app).startswith("Row 41.") and set(app.query_params) == {
        "tab",
        "row",
        "omitted",
        "held",
    }
    other = opened(row=7, omitted="x")
    assert [w.value for w in other.warning if "does not carry the numbers" not in w.value] == []
    assert headline(upload(other, file.getvalue(), "x.npy")).startswith("Row 7.")


def test_closed_drawers_and_tabs_do_no_work(monkeypatch):
    monkeypatch.setattr("movieclf.tables.study.cross_validate", None)
    assert headline(opened(tab="train")).startswith("Test 1: Action")
    monkeypatch.setattr("movieclf.ui.train.source.study_of", None)
    assert headline(opened()) == "Action, 88.1%"


def test_too_few_films_get_no_figure_and_enough_get_a_matrix():
    assert "Too few films" in text(opened("validation", tab="train"))
    assert "Confusion matrix" in text(opened("validation", tab="train", table="synthetic"))
    assert headline(opened(tab="train", table="book")).startswith("Query: Romance")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (b"title,a,b,genre\nA,1,2,x\nB,lots,2,Action\nC,4,4,y", "lots"),
        (b"title,a,b\nA,1,2\nB,3,5", "No genre column"),
        (
            b"a,genre\n" + b"".join(b"%d,g%d\n" % (i % 7, i % 100) for i in range(20_100)),
            "probabilities",
        ),
        (b"x" * (25 * 2**20 + 1), "larger than 25 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refused_upload_is_named_and_changes_nothing(data, reason):
    app = upload(opened(tab="train"), MINE)
    before = headline(app), dict(app.query_params)
    upload(app, data, "bad.csv")
    assert reason in app.error[0].value and "bad.csv" in app.error[0].value
    assert (headline(app), app.query_params) == before and before[0].startswith("Secret: x")


def test_one_viewers_table_is_not_anothers_even_with_its_address():
    app = upload(opened(tab="train"), MINE)
    assert set(app.query_params) == {"tab", "table", "omitted", "held"}
    other = opened(**app.query_params)
    assert headline(other) is None and component(other, "keeper")["keep"] == {}


def test_a_doubt_takes_one_click():
    app = upload(
        opened(tab="train"),
        b"title,size,a,mood,b\nP,big,9,sad,1\nQ,big,8,glad,2\nR,small,1,sad,9\nS,small,2,glad,7",
    )
    assert "`size` or `mood`" in app.warning[0].value and headline(app).startswith("Test 1")
    assert headline(press(app, "size")).startswith("P: big") and not app.warning


def test_the_order_of_clicks_does_not_decide_how_a_second_file_is_matched():
    app = opened("reading False", "second file", "results", tab="train", table="book")
    app.multiselect[0].set_value(["kisses", "fights"]).run()
    upload(app, b"90,3\n2,70\n", "second.csv", 1)
    assert "column 1 for fights and column 2 for kisses" in text(app)
    assert app.dataframe[-1].value["predicted"].tolist() == ["Action", "Romance"]
    app.selectbox(key="match 0").set_value("column 2").run()
    assert app.dataframe[-1].value["predicted"].tolist() == ["Romance", "Action"]


def test_the_page_opens_a_saved_model():
    app = upload(opened(tab="train"), example_model().to_json().encode(), "model.json")
    app.number_input(key="count 0").set_value(0).run()
    p = example_model().predict_proba([0, 50])[1]
    assert headline(app) == f"New film, changed: Love story, {p:.1%}"


def test_any_film_is_found_by_title():
    lines = (f"Film {i},{i % 9},{'xy'[i % 9 > 4]}" for i in range(900))
    app = upload(opened(tab="train"), "\n".join(["title,a,genre", *lines]).encode())
    assert headline(app.text_input(key="search").set_value("film 881").run()).startswith(
        "Film 881: y"
    )


def test_a_full_server_refuses_an_upload_and_clear_frees_the_table(monkeypatch):
    large = MINE + b"Filler,5,4,x\n" * 60_000
    gc.collect()
    before, first = capacity.claimed(), upload(opened(tab="train"), large)
    table = weakref.ref(first.session_state["session"].state.films.sheet)
    monkeypatch.setattr(capacity, "BUDGET", capacity.claimed() + 8_000_000)
    second = upload(opened(tab="train"), large)
    assert "no room" in second.error[0].value and headline(upload(second, MINE)).startswith(
        "Secret"
    )
    press(first, "Clear")
    gc.collect()
    assert table() is None and capacity.claimed() < before + 10_000


@pytest.mark.parametrize("present", [0, 1])
@pytest.mark.parametrize(
    "query",
    [
        {"fights": 10**9, "kisses": 0, "dtype": "float16", "b": 1e308, "answer": "x"},
        {"x": "nan", "true_class": 0, "b": 0, "answer": "nan"},
        {"x": "-inf,-inf", "t": 0, "true_class": 1, "answer": "0 0"},
        {"x": "inf,1e308,-1e308", "dtype": "float64", "t": 1e-308, "names": 'a,a,"'},
        {"x": "1e308,-1e308", "dtype": "float64", "t": 1e308, "answer": "inf,1e308"},
        {"x": "1,-inf", "answer": "1,0"},
        {"x": "[[1,2],[3,4]]", "row": 9, "true_class": 9, "sum": "stepwise"},
        {"x": ",".join(["0"] * 600), "dtype": "bfloat16", "sum": "stepwise", "true_class": 599},
        {"example": "why-exp", "reveal": 1, "b": -0.6666666666666666, "t": 0},
        {"tab": "train", "film": 99, "at": "1", "axes": "0,7", "step": 999},
        {"tab": "train", "at": "1e100,-1e100", "axes": "1,1", "step": 0},
        {"tab": "train", "films": ",a,g\n,1,x\n,2,y"},
        {"tab": "train", "films": "t,a,b,g\nA,0,0,x\nB,0,0,y"},
        {"tab": "train", "films": "t,a,b,g\nA,1e-300,-1e100,x\nB,2e-300,1e100,y"},
        {"tab": "train", "films": "t,a,a,t\nA,1,x,p\nB,2,3,p"},
        {"tab": "train", "films": "t,a,g"},
        {"tab": "train", "films": ",a,\n,1,"},
        {"tab": "train", "films": "t,a,g\n" + "\n".join(f"F,{i},g{i % 12}" for i in range(30))},
    ],
)
def test_no_link_gives_a_traceback_even_with_every_drawer_open(query, present):
    app = opened(*DRAWERS, present=present, **query)
    assert headline(app) or app.error


def test_a_viewer_who_was_forgotten_is_restored_from_the_address():
    app = opened(fights=12, kisses=10)
    app.session_state["session"].forget()
    app.number_input(key="b").set_value(3).run()
    assert headline(app) == "Action, 88.1%" and app.number_input(key="fights").value == 12

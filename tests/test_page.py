"""The page through AppTest. What needs a real browser is in test_browser.py."""

import html
import io
import re

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from movieclf.teaching.examples import EXAMPLES
from tests.serving import ROOT

DRAWERS = ("shift sweep", "temperature sweep", "check", "worked", "loss", "options")
DRAWERS += ("replay", "working", "validation", "results", "second file", "reading False")


def opened(*drawers, **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update({name: str(value) for name, value in query.items()})
    for key in drawers:
        app.session_state[key] = True
    return app.run()


def text(app):
    assert not app.exception
    body = " ".join(element.value for element in app.html if "<style>" not in element.value)
    return html.unescape(re.sub(r"\s*(<[^>]+>\s*)+", " ", body))


def test_it_opens_on_a_film_that_breaks_naive_softmax():
    shown = text(opened())
    for part in (
        "Action, 88.1%",
        "Naive softmax ✗ fails",
        "Stable softmax ✓ right",
        "A model trained",
    ):
        assert part in shown


@pytest.mark.parametrize(("counts", "verdict"), [((4, 4), "A tie"), ((0, 0), "No evidence")])
def test_level_counts_are_not_called_action(counts, verdict):
    app = opened(fights=counts[0], kisses=counts[1])
    assert verdict in text(app) and "Action," not in text(app).partition("A model")[0]


def test_an_edit_reaches_the_address_and_back_restores_the_old_one():
    app = opened()
    app.number_input(key="fights").set_value(3).run()
    assert "Love story, >99.9%" in text(app) and app.query_params == {"fights": "3"}
    app.query_params.clear()
    assert "Action, 88.1%" in text(app.run()) and app.number_input(key="fights").value == 90


def test_a_bad_entry_is_named_and_stays():
    app = opened(tab="vector")
    app.text_area(key="x").set_value("1, two").run()
    assert "two" in app.error[0].value and app.text_area(key="x").value == "1, two"


def test_a_pasted_format_applies_unless_one_was_chosen():
    paste = "tensor([12., 3.], dtype=torch.float16)"
    assert "float16's largest" in text(opened(x=paste))
    assert "Nothing goes wrong" in text(opened(x=paste, dtype="float32"))


def test_an_example_asks_before_it_tells():
    app, example = opened(example="zeros"), EXAMPLES["zeros"]
    assert example.question in text(app) and "fails" not in text(app)
    next(b for b in app.button if b.label == "Show the answer").click().run()
    assert example.answer in text(app) and "the sum overflows" in text(app)


def test_a_batch_leads_to_its_failing_rows():
    np.save(file := io.BytesIO(), np.float16([[1, 2]] * 40 + [[12, 1], [10.5, 10.5]]))
    app = opened(tab="vector")
    app.file_uploader[0].upload("x.npy", file.getvalue()).run()
    assert "Row 40. Naive softmax fails: exp overflows" in text(app)
    next(b for b in app.button if b.label == "Next: the sum overflows").click().run()
    assert "Row 41." in text(app) and app.query_params["omitted"] == "x"
    assert "too long to carry the numbers" in opened(**app.query_params).warning[0].value


def test_closed_drawers_and_tabs_do_no_work(monkeypatch):
    for name in "lessons.shift_sweep", "lessons.temperature_sweep", "train.desk.cross_validate":
        monkeypatch.setattr(f"movieclf.ui.{name}", None)
    assert "Test 1: Action" in text(opened(tab="train"))
    monkeypatch.setattr("movieclf.ui.train.source.desk_of", None)
    assert "Action, 88.1%" in text(opened())


def test_too_few_films_get_no_figure_and_enough_get_a_matrix():
    assert "Too few films" in text(opened("validation", tab="train"))
    assert "Confusion matrix" in text(opened("validation", tab="train", table="synthetic"))
    assert "Query: Romance" in text(opened(tab="train", table="book"))


def test_a_bad_upload_is_named_and_one_viewers_table_is_not_anothers():
    app = opened(tab="train")
    app.file_uploader[0].upload("empty.csv", b"").run()
    assert "empty" in app.error[0].value and "Test 1" in text(app)
    app.file_uploader[0].upload("mine.csv", b"title,a,b,genre\nSecret,9,1,x\nOther,1,9,y\n").run()
    assert "Secret: x" in text(app)
    assert "Secret" not in text(opened(tab="train", table="upload"))


@pytest.mark.parametrize("present", [0, 1])
@pytest.mark.parametrize(
    "query",
    [
        {"fights": 10**9, "kisses": 0, "dtype": "float16", "b": 1e308, "answer": "x"},
        {"x": "nan", "true_class": 0, "b": 0, "answer": "nan"},
        {"x": "-inf,-inf", "t": 0, "true_class": 1},
        {"x": "inf,1e308,-1e308", "dtype": "float64", "t": 1e-308, "names": 'a,a,"'},
        {"x": "1e308,-1e308", "dtype": "float64", "t": 1e308, "answer": "1,2,3"},
        {"x": "[[1,2],[3,4]]", "row": 9, "true_class": 9, "sum": "stepwise"},
        {"x": ",".join(["0"] * 600), "dtype": "bfloat16", "sum": "stepwise", "true_class": 599},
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
    assert not app.exception
    assert app.error or any('class="verdict"' in element.value for element in app.html)

"""The data behind the live picture and the Train tab's charts: values, and where they are drawn."""

import base64
import io
import json

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from scipy.special import softmax

from movieclf import explain
from movieclf.diagnosis.report import Report
from movieclf.tables.study import Study, sample_study
from movieclf.tables.table import read_sheet
from movieclf.teaching.ruler import Ruler
from movieclf.text.names import told_apart
from movieclf.ui.charts import PALETTE, genre_colours
from movieclf.ui.picture import Painter
from movieclf.ui.state import State
from movieclf.ui.train.scene import Scene

COUNTS = {"fights": 10**9, "kisses": 10**9}


def painted(x, dtype="float32", temperature=1, b=0.0, names=(), **options):
    row = Report.of(x, dtype, temperature, b=b).row(names=names)
    return Painter(row, **options).picture()


def rows(chart, name):
    return pa.ipc.open_stream(chart.data[name]).read_all().to_pylist()


def track(picture, field):
    (found,) = (track for track in picture.ruler["tracks"] if track["field"] == field)
    return found


def frame(track, value):
    return {key: column[track["values"].index(value)] for key, column in track["frames"].items()}


def test_each_bar_has_its_own_probability_label_and_outline():
    bars = rows(painted([90, 88], names=["A", "B"]).chart, "bars")
    assert [(bar["panel"], bar["name"], bar["label"]) for bar in bars] == [
        ("Naive softmax", "A", "✗ NaN"),
        ("Naive softmax", "B", "0%"),
        ("Stable softmax", "A", "88.1%"),
        ("Stable softmax", "B", "11.9%"),
    ]
    assert [bar["share"] for bar in bars] == pytest.approx([0, 0, *softmax([90, 88])], abs=1e-4)
    assert [bar["truth"] for bar in bars] == pytest.approx([*softmax([90, 88]), 0, 0], abs=1e-3)
    assert [bar["colour"] for bar in bars] == [*PALETTE[:2]] * 2
    assert [(bar["left"] > 0.5, bar["row"]) for bar in bars] == [(0, 0), (0, 1), (1, 0), (1, 1)]


def native(x):
    with np.errstate(all="ignore"):
        e = np.exp(np.float32(x))
        return np.nan_to_num(e / e.sum())


@pytest.mark.parametrize("field", ["fights", "kisses", "b"])
def test_every_frame_of_a_film_is_what_numpy_gives(field):
    found = track(painted([90, 88], b=-3.0, counts=COUNTS), field)
    assert np.all(np.diff(found["positions"]) >= 0) and found["value"] in found["values"]
    for value in found["values"]:
        given = {"fights": 90, "kisses": 88, "b": -3} | {field: value}
        x, shown = np.array([given["fights"], given["kisses"]]), frame(found, value)
        naive, truth = native(x + given["b"]), softmax(x)
        assert shown["lengths"] == pytest.approx([*naive, *truth], abs=1e-3)
        assert (shown["results"][0] == "✓ right") == (np.abs(naive - truth).sum() <= 0.02)
        assert shown["results"][1] == "✓ right"
        assert [*map(float, shown["values"])] == [*(x + given["b"]), *(x - x.max())]


def test_the_naive_side_breaks_at_the_wall():
    picture = painted([80, 2], counts=COUNTS)
    fights, wall = track(picture, "fights"), picture.ruler["ticks"][2]
    before, after = frame(fights, 88), frame(fights, 89)
    assert (before["results"][0], after["results"][0]) == ("✓ right", "✗ exp overflows")
    assert before["positions"][0] < wall["position"] < after["positions"][0]
    assert (wall["text"], after["headline"]) == ("88.7", "Naive softmax fails: exp overflows")


def test_the_shift_and_the_temperature_of_a_vector():
    picture = painted([1, 2, 3], b=100.0)
    assert picture.ruler["frames"]["formulas"] == [["softmax(x + b)", "softmax(x − max)"]]
    assert picture.ruler["frames"]["results"] == [["✗ exp overflows", "✓ right"]]
    best = frame(track(picture, "b"), picture.ruler["best"])
    assert (picture.ruler["best"], best["values"][:3]) == (-3, ["-2", "-1", "0"])
    assert best["top"] == pytest.approx(picture.ruler["ticks"][1]["position"], abs=1e-4)
    assert frame(track(picture, "b"), 0)["formulas"][0] == "softmax(x)"
    temperatures = track(painted([1, 2, 3]), "t")
    for t in temperatures["values"]:
        truth = softmax(np.array([1, 2, 3]) / t)
        assert frame(temperatures, t)["lengths"][3:] == pytest.approx(truth, abs=1e-3)
    assert frame(temperatures, 0.01)["results"] == ["✗ exp overflows", "✓ right"]


def test_the_ruler_stays_readable_for_large_scores_and_masks():
    ruler = Ruler.of(explain([1000, 5000, 10000]).row())
    places = ruler.position([-9000, -5000, -104, 0, 88.7, 1000, 5000, 10000])
    assert places[0] > 0 and np.diff(places).min() > 0.008 and places[-1] < 1
    assert places[4] - places[2] > 0.4
    masked, plain = (Ruler.of(explain(x).row()) for x in ([1, -1e9, -np.inf], [1]))
    assert masked == plain and masked.position([-1e9, -np.inf, np.inf]).tolist() == [0, 0, 1]
    assert np.diff(ruler.position(ruler.evenly(100))) == pytest.approx(0.01, abs=0.001)


def test_dividing_by_the_sum_is_drawn_with_its_negative_bar():
    picture = painted([-2, 1, 3], by_sum=True)
    bars = rows(picture.chart, "bars")[:3]
    assert [bar["label"] for bar in bars] == ["-100.0%", "50.0%", "150.0%"]
    assert [bar["zero"] + bar["share"] for bar in bars] == pytest.approx([0, 0.6, 1])
    assert picture.ruler["frames"]["headline"] == ["x / sum(x) is not the softmax"]


def test_a_long_row_shows_its_largest_and_the_rest(rng):
    x = rng.normal(0, 1, 50_000)
    bars = rows(painted(x).chart, "bars")[8:]
    largest = np.sort(np.argsort(-x)[:7])
    assert [bar["name"] for bar in bars] == [*(f"x{i}" for i in largest), "49,993 others"]
    assert bars[-1]["share"] == pytest.approx(1 - softmax(x)[largest].sum(), abs=1e-3)


@pytest.mark.parametrize("b", [0.0, 1e308, -1e308, 0.3])
@pytest.mark.parametrize("temperature", [1, 0, 1e-308, 1e308])
@pytest.mark.parametrize(
    "x", [[0], [1e-320, 0], [1e299, -1e308], [5, -np.inf], [np.nan, 1], [np.inf, 1], [-np.inf] * 2]
)
def test_extreme_scores_can_be_drawn(x, temperature, b):
    picture = painted(x, "float64", temperature, b)
    json.dumps(picture.ruler, allow_nan=False)
    assert all(0 <= p <= 1 for t in picture.ruler["tracks"] for p in t["positions"])


def test_long_names_can_be_told_apart():
    names = [f"a very long and shared start {end}" for end in ("one", "other")]
    assert told_apart(names) == ["…one", "…other"]
    assert told_apart(["x" * 40 + "1", "y"]) == ["x" * 11 + "…" + "x" * 11 + "1", "y"]


def test_a_notebook_gets_tables_and_the_chart():
    html = explain("<b>\n[90, 88]")._repr_html_()
    assert '<td class="wrong">✗ inf</td>' in html and '"label": "88.1%"' in html
    assert "&lt;b&gt;" in html


def scene(text=None, **state):
    study = Study(read_sheet(text.encode())) if text else sample_study("synthetic")
    study.results()
    return Scene(study, State(tab="train", **state))


def pixels(url):
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def test_the_map_is_coloured_by_the_likeliest_genre_with_up_at_the_top():
    view = scene("t,fights,kisses,genre\nA,90,2,Action\nB,3,80,Love story")
    image = pixels(rows(view.map, "plane")[0]["image"])
    blue, pink = ([int(colour[i : i + 2], 16) for i in (1, 3, 5)] for colour in PALETTE[:2])
    assert (image[-1, -1, :3].tolist(), image[0, 0, :3].tolist()) == (blue, pink)
    assert image[-1, -1, 3] > 2 * image[0, -1, 3]  # surer


def test_the_map_opens_on_the_deciding_columns():
    lines = (f"F{i},{i % 3 + 2},{i % 5 + 2},{9 * (i % 2) + i % 3},{'xy'[i % 2]}" for i in range(30))
    view = scene("\n".join(["title,a,b,c,genre", *lines]))
    assert view.sides[1].column == 2


def test_the_ring_marks_the_chosen_one_of_equal_films_and_titles_show():
    text = "title,a,b,genre\nP,5,5,x\nQ,5,5,y\nR,5,5,x\nS,1,9,y"
    for film in range(3):
        chart = scene(text, film=film).map
        films, (ring,) = rows(chart, "films"), rows(chart, "chosen")
        assert [f["caption"] for f in films if (f["x"], f["y"]) == (ring["x"], ring["y"])] == [
            "PQR"[film]
        ]


def test_the_titles_of_close_films_stand_on_their_free_sides():
    text = "title,a,b,genre\nP,50,50,x\nQ,50,47,x\nR,50,44,x\nS,0,0,y\nT,100,100,y"
    sides = [(f["right"], f["above"]) for f in rows(scene(text).map, "films")]
    assert sides[:3] == [(0, 1), (1, 0), (0, -1)]


def test_genres_keep_their_colours_and_twelve_are_distinct():
    assert genre_colours(["Action", "Comedy", "Love story"]) == (PALETTE[0], PALETTE[2], PALETTE[1])
    assert len(set(genre_colours([f"g{i}" for i in range(12)]))) == 12


def test_the_pushes_the_probabilities_and_the_similar_films():
    view = scene(at=(2.0, 5.0, 45.0))
    assert view.player["frames"][0]["sentence"] == "Comedy, mostly for its 45 jokes."
    _, chart = view.pushes
    first = rows(chart, "bars")[0]
    assert (first["name"], first["share"], first["colour"]) == ("jokes 45", 0.5, PALETTE[2])
    shares = [bar["share"] for bar in rows(view.probabilities, "bars")]
    assert shares == pytest.approx(view.model.predict_proba([2, 5, 45]))
    assert scene(at=(4.0, 5.0, 28.0)).similar.startswith("Most similar: C1 (Comedy), ")
    assert "C1 " not in scene(film=12).similar  # which is C1 itself


def test_the_replays_frames_run_from_level_to_the_trained_model():
    frames = scene(step=0).player["frames"]
    assert (frames[0]["headline"], frames[0]["lengths"]) == (
        "A1: A tie, 33.3%",
        pytest.approx([1 / 3] * 3),
    )
    assert frames[-1]["headline"] == scene().player["frames"][0]["headline"]
    assert pixels(frames[0]["image"])[..., 3].max() < 15 < pixels(frames[-1]["image"])[..., 3].max()

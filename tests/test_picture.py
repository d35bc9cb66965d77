"""The data behind the live picture: values, and where they are drawn."""

import json

import numpy as np
import pytest
from scipy.special import softmax

from movieclf import explain
from movieclf.diagnosis.report import Report
from movieclf.teaching.ruler import Ruler
from movieclf.text.names import told_apart
from movieclf.ui.charts import PALETTE
from movieclf.ui.picture import Painter
from tests.tools import rows

COUNTS = {"fights": 10**9, "kisses": 10**9}


def painted(x, dtype="float32", temperature=1, b=0.0, names=(), **options):
    row = Report.of(x, dtype, temperature, b=b).row(names=names)
    return Painter(row, **options).picture()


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
    assert [bar["truth"] for bar in bars] == pytest.approx(0.4 * softmax([-2, 1, 3]), abs=1e-3)
    assert (bars[0]["panel"], picture.ruler["frames"]["formulas"][0][0]) == (
        "Divided by the sum",
        "x / sum(x)",
    )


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


def test_few_classes_get_a_lane_each_and_more_share_two():
    def dots(picture):
        return [
            (dot["lane"], dot["hollow"], dot["labelled"], dot["partner"])
            for dot in picture.ruler["dots"]
        ]

    few, many = painted([1, 2], names="AB"), painted([1, 5, 2, 3])
    assert (few.ruler["lanes"], many.ruler["lanes"]) == (["A", "B"], ["Naive", "Stable"])
    assert dots(few) == [(0, 0, 1, 2), (1, 0, 1, 3), (0, 1, 1, 0), (1, 1, 1, 1)]
    assert dots(many) == [(side, side, i == 1, None) for side in (0, 1) for i in range(4)]
    assert (many.ruler["bars"], painted(np.arange(20)).ruler["bars"]) == (4, 8)


def test_two_panels_share_the_width_and_each_class_has_its_height():
    chart = painted([1, 2, 3]).chart
    first, *_, last = rows(chart, "bars")
    assert (first["left"], first["room"], last["left"]) == pytest.approx((0, 0.475, 0.525))
    assert chart.height == 3 * 44


def test_a_handle_stands_where_exp_receives_its_score():
    picture = painted([40, 20], b=30.0, counts=COUNTS)
    action, love = picture.ruler["frames"]["positions"][0][:2]
    places = [track(picture, field)["position"] for field in ("fights", "kisses", "b")]
    assert places == pytest.approx([action, love, action], abs=1e-4)
    fights = track(picture, "fights")
    assert {39, 41, 19, 21, 57, 58, 59, 60} <= set(fights["values"])  # the wall is at 58.7
    assert (fights["positions"][-1], fights["text"]) == (pytest.approx(1, abs=0.01), "40")
    shift = track(picture, "b")
    assert (shift["text"], shift["texts"][shift["values"].index(29)]) == ("b = 30", "b = 29")
    assert (shift["positions"][0], shift["positions"][-1]) == pytest.approx((0, 1), abs=0.01)
    assert [t["field"] for t in picture.ruler["tracks"]] == ["fights", "kisses", "b"]


def test_the_temperature_reaches_from_one_class_taking_all_to_no_overflow():
    found = track(painted([5000, -1e9, 1]), "t")
    assert (found["values"][0], found["values"][-1]) == (0.01, 5000)
    assert found["position"] == pytest.approx(np.log(100) / np.log(500_000))
    assert frame(found, 5000)["results"] == ["✓ right", "✓ right"]
    assert track(painted([1, 2], temperature=0.123), "t")["values"].count(0.123) == 1


def test_a_long_row_gets_fewer_stops():
    stops = [len(track(painted(np.arange(n) / n), "b")["values"]) for n in (3, 30_000)]
    assert stops[0] > 110 and 10 <= stops[1] <= 12


def test_a_bar_says_100_percent_only_if_the_others_are_masked():
    labels = [rows(painted([5, low]).chart, "bars")[2]["label"] for low in (-np.inf, -50)]
    assert labels == ["100%", ">99.9%"]


def test_the_ruler_reaches_the_largest_score_as_shifted():
    picture = painted([0, 100], b=100.0)
    assert picture.ruler["frames"]["positions"][0][1] < 0.95
    both_tails = Ruler.of(explain([-9000, 9000]).row())
    assert both_tails.position(both_tails.knots) == pytest.approx([0, 1 / 6, 5 / 6, 1])


def test_a_count_can_reach_the_rulers_end_under_a_shift_down():
    fights = track(painted([40, 20], b=-50.0, counts=COUNTS), "fights")
    assert fights["positions"][-1] == pytest.approx(1, abs=0.01)


def test_a_temperature_beyond_the_usual_range_widens_it():
    values = np.array(track(painted([1, 2], temperature=1e6), "t")["values"])
    assert (values[1:] / values[:-1]).max() < 1.4

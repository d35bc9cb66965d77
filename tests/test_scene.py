"""The data behind the Train tab's charts: values, and where they are drawn."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from movieclf.tables.study import Study, sample_study
from movieclf.tables.table import read_sheet
from movieclf.ui.charts import PALETTE, genre_colours
from movieclf.ui.charts.training import map_image
from movieclf.ui.state import State
from movieclf.ui.train.scene import Scene
from tests.tools import rows

THREE = "title,a,b,genre\nP,90,2,x\nQ,3,80,y\nR,70,9,"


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


def test_the_loss_curve_falls_from_chance_and_marks_the_step():
    points = rows(scene(step=2).losses, "losses")
    assert points[0]["loss"] == pytest.approx(np.log(3)) and points[-1]["loss"] < 0.5
    assert {point["now"] for point in points} == {2}
    assert points[0]["reading"].startswith("From 1.1 to 0.")
    assert points[0]["reading"].endswith(f" in {points[-1]['step']:.0f} steps")
    assert (scene(step=2).player["index"], scene(step=2).player["replaying"]) == (2, True)
    assert scene(step=10**6).step == points[-1]["step"]


@pytest.mark.parametrize(
    ("state", "misfit"),
    [
        ({"film": 2, "at": (1.0, 2.0), "axes": (1, 0), "step": 1}, None),
        ({}, None),
        ({"film": 3}, "film"),
        ({"at": (1.0, 2.0, 3.0)}, "at"),
        ({"axes": (0, 2)}, "axes"),
        ({"axes": (0,)}, "axes"),
    ],
)
def test_what_a_link_says_of_another_table_does_not_fit(state, misfit):
    fits = Scene.fits(scene(THREE).study, State(**state))
    assert [name for name, fit in fits.items() if not fit] == ([misfit] if misfit else [])


def test_each_film_stands_at_its_counts_and_a_spot_gets_the_ring():
    chart = scene(THREE, at=(20.0, 30.0)).map
    assert [
        (f["x"], f["y"], f["counts"], f["genre"], f["known"]) for f in rows(chart, "films")
    ] == [
        (90, 2, "a 90, b 2", "x", True),
        (3, 80, "a 3, b 80", "y", True),
        (70, 9, "a 70, b 9", "no genre", False),
    ]
    assert rows(chart, "chosen") == [{"x": 20, "y": 30}]
    assert (chart.alt, chart.height) == ("The likeliest genre by a and b", 358)
    assert scene(THREE, present=True).map.height == 458


def test_the_headline_says_whose_counts_are_shown():
    states = {}, {"film": 0}, {"film": 0, "at": (3.0, 80.0)}, {"at": (3.0, 80.0)}
    headlines = [scene(THREE, **state).player["frames"][0]["headline"] for state in states]
    assert [headline.rpartition(",")[0] for headline in headlines] == [
        "R: x",
        "P: x",
        "P, changed: y",
        "This spot: y",
    ]


def test_one_column_is_drawn_along_the_maps_middle():
    chart = scene("title,a,genre\nP,100,x\nQ,0,y", at=(30.0,)).map
    assert [(f["x"], f["y"], f["counts"]) for f in rows(chart, "films")] == [
        (100, 50, "a 100"),
        (0, 50, "a 0"),
    ]
    assert rows(chart, "chosen") == [{"x": 30, "y": 50}]


def test_a_large_table_is_sampled_without_titles_but_with_the_chosen_film():
    lines = (f"F{i},{i + 2},{i % 7},{'xy'[i > 400]}" for i in range(900))
    films = rows(scene("\n".join(["title,fights,kisses,genre", *lines]), film=4).map, "films")
    assert [film["film"] for film in films] == [0, 3, 4, *range(6, 900, 3)]
    assert {film["caption"] for film in films} == {""}


def test_equal_films_fan_out_by_three_hundredths_of_the_map_at_most():
    view = scene("title,a,b,genre\n" + "P,60,60,x\n" * 5 + "Q,10,10,y\nR,110,110,y")
    size = view.sides[0].high - view.sides[0].low
    away = [np.hypot(f["x"] - 60, (f["y"] - 60) / 1.6) / size for f in rows(view.map, "films")[:5]]
    assert away == pytest.approx(0.03 * np.sqrt(np.arange(5) / 4))


def test_the_map_is_faint_at_chance_and_half_clear_at_certainty():
    p = np.array([[[1, 0, 0], [2 / 3, 1 / 3, 0], [1 / 3] * 3]])
    (line,) = pixels(map_image(p, "abc"))
    assert line[:, 3].tolist() == pytest.approx([127.5, 70, 13], abs=0.5)
    assert line[1, :3].tolist() == line[0, :3].tolist() != line[2, :3].tolist()


def test_a_push_against_points_left_in_the_rivals_colour():
    title, chart = scene(THREE, at=(90.0, 60.0)).pushes
    first, second = rows(chart, "bars")
    assert (title, first["name"], second["name"]) == ("Pushes for x over y", "a 90", "b 60")
    assert (first["colour"], second["colour"]) == PALETTE[:2]
    assert (first["label"].split()[0], second["label"].split()[0]) == ("for", "against")
    sizes = [float(bar["label"].split()[1]) for bar in (first, second)]
    assert -second["share"] / first["share"] == pytest.approx(sizes[1] / sizes[0], rel=0.03)


def test_two_genres_blend_where_they_meet():
    (line,) = pixels(map_image(np.array([[[1, 0], [0.5, 0.5], [0, 1]]]), "ab")).astype(float)
    assert line[1, :3] == pytest.approx((line[0, :3] + line[2, :3]) / 2, abs=0.5)


def test_the_ring_follows_a_film_whose_counts_were_changed():
    assert rows(scene(THREE, film=0, at=(20.0, 30.0)).map, "chosen") == [{"x": 20, "y": 30}]


def test_a_typical_film_is_the_mean_of_those_trained_on():
    view = scene(THREE + "\nS,60,1,x")
    trained_on = view.model.features([[90, 2], [3, 80], [60, 1]])
    assert view.typical.centre == pytest.approx(trained_on.mean(0))


def test_a_saved_model_has_no_step_to_replay():
    saved = Study(read_sheet(THREE.encode()), model=scene(THREE).model)
    assert [Scene.fits(saved, State(step=step))["step"] for step in (None, 1)] == [True, False]


def test_titles_make_room_by_distance_on_the_map_and_not_in_counts():
    def first_side(apart):
        text = f"title,a,b,genre\nP,1050,50,x\nQ,{1050 + apart},55,x\nR,1000,0,y\nS,1100,100,y"
        first = rows(scene(text).map, "films")[0]
        return first["right"], first["above"]

    assert (first_side(1), first_side(30)) == ((0, -1), (0, 1))


def test_the_legend_has_short_labels_and_a_line_for_every_three():
    start = "A long name that all share"
    lines = (f"F{i},{i * i + 2},{9 - i},{start} {i}th" for i in range(4, 8))
    chart = scene("\n".join(["title,fights,kisses,genre", *lines, "G,1,9,x"])).map
    labels = [film["genre"] for film in rows(chart, "films")]
    assert len(set(labels)) == 5 and max(map(len, labels)) <= 18
    assert chart.height == 340 + 2 * 18


@pytest.mark.parametrize(("count", "step"), [("3", 1), ("0.3", 0)])
def test_only_whole_counts_get_whole_ticks(count, step):
    plane = scene(f"title,a,b,genre\nP,9,{count},x\nQ,2,7,y").map.spec["layer"][0]
    assert plane["encoding"]["y"]["axis"]["tickMinStep"] == step

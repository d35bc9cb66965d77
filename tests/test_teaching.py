import csv
import io
import re

import numpy as np
import pytest
from movieclf.teaching.sweeps import shift_sweep, sigmoid_note, temperature_sweep
from scipy.special import expit, log_softmax, softmax

from movieclf import InputError, check_answer, explain
from movieclf.teaching import worked
from movieclf.teaching.examples import EXAMPLES
from movieclf.teaching.films import EXAMPLE_FILMS, TEST_FILMS, Film
from movieclf.text.notation import percent


def test_the_count_rule_gives_the_exercises_genres():
    assert [film.predicted for film in TEST_FILMS] == ["Action"] * 2 + ["Love story"] * 4
    assert [film.predicted for film in EXAMPLE_FILMS] == ["Action", "Love story"]
    assert Film(90, 88).headline == "Action, 88.1%"
    assert Film(10**9, 0).headline == "Action, >99.9%"
    assert Film(4, 4).headline.startswith("A tie") and Film(0, 0).headline.startswith("No evidence")


def run(name, **changes):
    example = EXAMPLES[name]
    given = {"x": example.x, "dtype": example.dtype, "temperature": example.temperature}
    row = explain(**given | changes).row()
    return row, *(attempt.steps for attempt in row.attempts.values())


def claims(name, *probabilities):
    """Whether the answer's percentages are exactly these."""
    return re.findall(r"[\d.]+%", EXAMPLES[name].answer) == [percent(p) for p in probabilities]


def test_the_examples_about_failures_say_what_the_core_does():
    row, naive, stable = run("overflow")
    assert np.isinf(naive.weights).all() and np.isnan(naive.probabilities).all()
    assert stable.probabilities.tolist() == [0, 0, 1]
    assert f"{row.setup.format.exp_limit:.2f}" in EXAMPLES["overflow"].answer

    row, naive, stable = run("underflow")
    assert not naive.weights.any() and np.isnan(naive.probabilities).all()
    assert claims("underflow", *stable.probabilities)

    row, naive, stable = run("zeros")
    assert np.isfinite(naive.weights).all() and naive.probabilities.tolist() == [0, 0]

    row, naive, stable = run("sums-to-one")
    assert (naive.weights == row.setup.format.smallest).all() and naive.probabilities.sum() == 1
    assert claims("sums-to-one", naive.probabilities[0], *row.reference)

    row, naive, stable = run("masked")
    assert np.isneginf(stable.stored).all() and np.isnan(stable.probabilities).all()
    assert claims("masked", run("masked", dtype="float32")[2].probabilities[0])


def test_the_examples_about_softmax_itself_say_what_the_core_does():
    assert claims("shift", *run("shift")[1].probabilities) and claims("shift", *softmax([1, 2, 3]))
    assert claims("temperature", run("temperature")[2].probabilities[2])
    assert (
        percent(run("temperature", temperature=1)[0].reference[2])
        in EXAMPLES["temperature"].question
    )
    row = run("why-exp")[0]
    assert (row.scores / row.scores.sum()).tolist() == [-1, 0.5, 1.5]
    assert claims("why-exp", *row.reference)


X = np.array([[1.0, 2, 3], [0.5, 0.1, 4], [2, -1, 0]])
E = np.exp(X - X.max(1, keepdims=True))


@pytest.mark.parametrize("decimals", [2, 4, 12])
@pytest.mark.parametrize(
    ("verdict", "answer"),
    [
        ("correct", softmax(X, 1)),
        ("no-exp", X / X.sum(1, keepdims=True)),
        ("wrong-axis", softmax(X, 0)),
        ("whole-batch", softmax(X)),
        ("missing-keepdims", E / E.sum(1)),
        ("missing-keepdims", softmax(X - X.max(1), 1)),
        ("double-softmax", softmax(softmax(X, 1), 1)),
        ("log-softmax", log_softmax(X, 1)),
        ("sigmoid", expit(X)),
        ("unknown", softmax(X, 1)[:, ::-1]),
        ("unknown", softmax(X, 1) + 0.013),
    ],
)
def test_each_mistake_is_named_however_it_was_rounded(verdict, answer, decimals):
    for given in (
        answer.round(decimals),
        answer.round(decimals).astype("f4"),
        repr(answer.round(decimals)),
    ):
        check = check_answer(X, given)
        assert check.verdict == verdict
        assert bool(check.corrected) == (verdict != "correct")


@pytest.mark.parametrize(
    ("x", "answer"),
    [
        ([1000, 5000], "[nan nan]"),
        ([90, 88], "nan, 0"),
        ([12, 1], "nan 0"),
        ([-17, -16.5], ".5 .5"),
    ],
)
def test_a_missing_shift_is_found_in_every_format(x, answer):
    assert "no-shift" in check_answer(x, answer).matches


@pytest.mark.parametrize("answer", ["5.5e-05, 9.1e-04, 1.0e+00", "0, 0, 1", "0.000 0.001 0.999"])
def test_rounding_is_no_mistake(answer):
    assert check_answer([0.2, 3, 10], answer).verdict == "correct"


def test_whole_numbers_are_not_taken_for_rounding_and_several_fits_are_told():
    assert check_answer([1, 2, 3], [0, 0, 1]).verdict == "unknown"
    check = check_answer([1000, 1000], [np.nan, np.nan])
    assert check.matches == ("no-shift", "no-exp") and "Several" in check.message
    with pytest.raises(InputError, match="shape"):
        check_answer([1, 2, 3], [0.5, 0.5])


def test_the_shift_sweep_finds_the_formats_band():
    sweep = shift_sweep(explain([90, 88]).row())
    right = [point.value + 90 for point in sweep.points if not point.failure]
    assert max(right) == pytest.approx(np.log(np.finfo("f4").max / (1 + np.exp(-2))), abs=0.15)
    assert np.log(1e-45) < min(right) < np.log(1e-38)
    assert sweep.marks == {"b = −max": -90, "b = 0": 0}
    assert (sweep.points[0].failure, sweep.points[-1].failure) == (
        "exp underflows",
        "exp overflows",
    )


def test_the_temperature_sweep_is_softmax_where_it_is_right():
    row = explain([1, 3], "float16").row()
    sweep = temperature_sweep(row, "stable")
    assert sweep.points[0].failure == "x / T overflows"
    for point in (point for point in sweep.points if not point.failure):
        assert point.probabilities == pytest.approx(softmax(row.scores / point.value), abs=0.01)
    assert percent(expit(-2)) in sigmoid_note(row)


@pytest.mark.parametrize("x", [[0], [1e-320, 0], [1e299, -1e308], [5, -np.inf], [7, 7], [1e20, 1]])
@pytest.mark.parametrize("b", [None, 1e308, -3])
def test_sweeps_of_extreme_scores_can_be_drawn(x, b):
    row = explain(x, "float64").row()
    for sweep in shift_sweep(row, b), temperature_sweep(row, "naive"):
        assert all(0 <= sweep.position(v) <= 1 for v in [*sweep.marks.values(), *sweep.ticks])
        assert sweep.summary and sweep.bands


def test_the_worked_solution_keeps_names_as_text():
    row = explain([90, 88, -np.inf]).row(names=["=1+1", "![x](y)|z"])
    assert r"\frac{0.1353}{1.135} = 0.1192" in worked.as_markdown(row)
    assert r"| \!\[x\](y)\|z |" in worked.as_markdown(row)
    assert worked.as_csv(row).startswith(b"\xef\xbb\xbf")
    first, _, masked, total = csv.DictReader(io.StringIO(worked.as_csv(row).decode("utf-8-sig")))
    assert (first["class"], first["naive exp"], masked["naive input"]) == ("'=1+1", "inf", "'-inf")
    assert float(first["true"]) == pytest.approx(expit(2))
    assert float(total["stable exp"]) == pytest.approx(1 + np.exp(-2))

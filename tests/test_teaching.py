import csv
import io
import re

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

from movieclf import explain
from movieclf.diagnosis.report import Report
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
    assert EXAMPLES["why-exp"].answer.startswith("-100%, 50% and 150%")
    assert EXAMPLES["why-exp"].answer.endswith(
        "{}, {} and {}.".format(*map(percent, row.reference))
    )


def test_gpt2s_example_says_what_the_core_does():
    row, naive, _ = run("gpt2")
    assert not naive.weights.any() and np.isnan(naive.probabilities).all()
    words = EXAMPLES["gpt2"].names.split(", ")
    assert claims("gpt2", *softmax(row.scores)[[words.index("moment"), words.index("kiss")]])
    assert round(row.setup.format.exp_floor) == -104


def test_the_worked_solution_keeps_names_as_text():
    report = explain([90, 88, -np.inf])
    row = report.row(names=["=1+1", "![x](y)|z"])
    assert r"\frac{0.1353}{1.135} = 0.1192" in worked.as_markdown(report, row)
    assert r"| \!\[x\](y)\|z |" in worked.as_markdown(report, row)
    file = worked.as_csv(report, row)
    assert file.startswith(b"\xef\xbb\xbf")
    first, _, masked, total = csv.DictReader(io.StringIO(file.decode("utf-8-sig")))
    assert (first["class"], first["naive exp"], masked["naive input"]) == ("'=1+1", "inf", "'-inf")
    assert float(first["true"]) == pytest.approx(expit(2))
    assert float(total["stable exp"]) == pytest.approx(1 + np.exp(-2))


def test_the_worked_solution_holds_all_that_the_screen_shows():
    report = Report.of([[0, 0], [1, 3]], "float64", 2, row=1, true_class=0, b=-7)
    text = worked.as_markdown(report, report.row())
    assert (
        "format float64, temperature 2, shift b -7, sum rounded once, row 1, true class 0" in text
    )
    for part in "| x0 | 1 | 0.5 | -6.5 |", "The true loss is 1.313", "| x0 | -0.7311 |":
        assert part in text
    first, *_ = csv.DictReader(io.StringIO(worked.as_csv(report, report.row()).decode()))
    assert [first[key] for key in ("format", "temperature", "shift b", "row")] == [
        "float64",
        "2",
        "-7",
        "1",
    ]
    assert float(first["gradient"]) == pytest.approx(expit(-1) - 1)
    assert float(first["loss by −log_softmax"]) == pytest.approx(-log_softmax([0.5, 1.5])[0])

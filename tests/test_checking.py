"""Functions and printed answers, against the one table of mistakes."""

import json
import math

import numpy as np
import pytest
import scipy.special
from scipy.special import expit, log_softmax, softmax

import movieclf
from movieclf import InputError, check_answer, check_function
from movieclf.checking.answers import harder_scores
from movieclf.checking.mistakes import MISTAKES
from movieclf.core.formats import FORMATS
from movieclf.scores.pasted import parse_scores
from tests.tools import need_torch

ROWS = {"axis": -1, "keepdims": True}


def normalised(e):
    return e / e.sum(**ROWS)


def shifted(x):
    return x - x.max(**ROWS)


def good(x):
    return normalised(np.exp(shifted(x)))


def of_a_list(values):
    top = max(values)
    weights = [math.exp(value - top) for value in values]
    total = sum(weights)
    return [weight / total for weight in weights]


def of_matrices(x):
    e = np.exp(x - x.max(axis=1)[:, None])
    return e / e.sum(axis=1)[:, None]


def online(x, rescale=True, block=1024):
    top, total = -np.inf, 0.0
    for part in np.split(x.astype(float), range(block, len(x), block)):
        if (new := max(top, part.max())) > -np.inf:
            total = total * (np.exp(top - new) if rescale else 1) + np.exp(part - new).sum()
        top = new
    return np.exp(x - top) / total


def in_place(x):
    x -= x.max(**ROWS)
    return normalised(np.exp(x))


def into_a_copy(x):
    out = np.zeros_like(x)
    out[...] = good(x)
    return out


RIGHT = {
    "textbook": good,
    "scipy": lambda x: softmax(x, axis=-1),
    "by logsumexp": lambda x: np.exp(x - (x.max(**ROWS) + np.log(np.exp(shifted(x)).sum(**ROWS)))),
    "by log_softmax": lambda x: np.exp(log_softmax(x, axis=-1)),
    "by reciprocal": lambda x: np.exp(shifted(x)) * (1 / np.exp(shifted(x)).sum(**ROWS)),
    "base two": lambda x: normalised(np.exp2(shifted(x).astype(float) * np.log2(np.e))),
    "harmless epsilon": lambda x: np.exp(shifted(x)) / (np.exp(shifted(x)).sum(**ROWS) + 1e-12),
    "harmless clip": lambda x: normalised(np.exp(np.clip(shifted(x), -500, 500))),
    "lists": of_a_list,
    "lists of lists": lambda x: [*map(of_a_list, x)] if isinstance(x[0], list) else of_a_list(x),
    "matrices only": of_matrices,
    "ours": movieclf.softmax,
    "our stable": movieclf.stable_softmax,
}  # fmt: skip


@pytest.mark.parametrize("dtype", FORMATS)
@pytest.mark.parametrize("name", RIGHT)
def test_a_right_function_is_never_accused(name, dtype):
    assert check_function(RIGHT[name], dtype=dtype).verdict == "correct"


@pytest.mark.parametrize("dtype", FORMATS)
def test_pytorch_needs_no_adapter(dtype):
    torch = need_torch()

    def by_hand(x):
        e = (x - x.amax(-1, keepdim=True)).exp()
        return e / e.sum(-1, keepdim=True)

    for right in torch.nn.Softmax(-1), by_hand, lambda x: (x - x.logsumexp(-1, True)).exp():
        assert check_function(right, dtype=dtype).verdict == "correct"
    naive = check_function(lambda x: x.exp() / x.exp().sum(-1, keepdim=True), dtype=dtype)
    assert naive.matches == ("no-shift",)


WRONG = [
    (lambda x: normalised(np.exp(x)), ["no-shift"]),
    (lambda x: np.divide([*map(math.exp, x)], sum(map(math.exp, x))).tolist(), ["no-shift"]),
    (lambda x: normalised(x * 1.0), ["no-exp"]),
    (lambda x: softmax(x, axis=0), ["wrong-axis"]),
    (lambda x: np.exp(x) / np.exp(x).sum(axis=0), ["wrong-axis", "no-shift"]),
    (lambda x: np.exp(x - x.max()) / np.exp(x - x.max()).sum(axis=0), ["wrong-axis", "global-max"]),
    (softmax, ["whole-batch"]),
    (lambda x: np.exp(x) / np.exp(x).sum(), ["whole-batch", "no-shift"]),
    (lambda x: np.exp(shifted(x)) / np.exp(shifted(x)).sum(axis=-1), ["missing-keepdims"]),
    (lambda x: normalised(np.exp(x - x.max())), ["global-max"]),
    (lambda x: normalised(np.exp(x - x.min(**ROWS))), ["min-shift"]),
    (lambda x: normalised(np.exp(x / x.max(**ROWS))), ["divide-by-max"]),
    (lambda x: normalised(np.exp(np.clip(x, -80, 80))), ["clipped"]),
    (lambda x: normalised(np.exp(np.clip(x, -17.5, 17.5))), ["clipped"]),
    (lambda x: good(np.minimum(x, 88)), ["clipped"]),
    (lambda x: normalised(np.exp(np.clip(x, -30, 77))), ["clipped"]),
    (lambda x: normalised(np.exp(np.maximum(shifted(x), -7))), ["clipped"]),
    (into_a_copy, ["integer-output"]),
    (lambda x: np.exp(x) / x.sum(**ROWS), ["no-exp-in-sum"]),
    (lambda x: np.exp(shifted(x)) / shifted(x).sum(**ROWS), ["no-exp-in-sum"]),
    (lambda x: np.exp(shifted(x)), ["no-sum"]),
    (np.exp, ["no-sum", "no-shift"]),
    (lambda x: good(good(x)), ["double-softmax"]),
    (lambda x: log_softmax(x, axis=-1), ["log-softmax"]),
    (expit, ["sigmoid"]),
    (in_place, ["changes-input"]),
]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    ("function", "names"), WRONG, ids=lambda v: "+".join(v) if isinstance(v, list) else ""
)
def test_a_wrong_function_gets_its_mistakes_and_an_input_that_shows_them(function, names, dtype):
    check = check_function(function, dtype=dtype)
    assert (check.verdict, list(check.matches)) == (names[0], names)
    assert check.expected == pytest.approx(softmax(check.input, axis=-1))
    assert f"{check.verdict}: " in repr(check) and "expected:" in repr(check)
    if check.verdict != "changes-input" and not isinstance(check.got, str):
        assert not np.allclose(check.got, check.expected, rtol=1e-6, atol=1e-9)

    def mended(x):
        exec(check.corrected, names := {"np": np, "x": x})
        return names["p"]

    assert check_function(mended).verdict == "correct"


def test_the_cases_cover_every_mistake_of_a_function():
    assert {names[0] for _, names in WRONG} == set(MISTAKES) - {"no-temperature"}


def test_an_online_softmax_must_rescale():
    assert check_function(online, axis=None).verdict == "correct"
    check = check_function(lambda x: online(x, rescale=False), axis=None)
    assert check.verdict == "unknown" and len(check.input) > 2048 and len(repr(check)) < 600


def test_another_convention_is_offered_where_it_would_make_the_function_right():
    assert check_function(lambda x: softmax(x, axis=0), axis=0).verdict == "correct"
    assert "right with axis=0" in check_function(lambda x: softmax(x, axis=0)).message
    assert "right with axis=None" in check_function(softmax).message
    by_rows = check_function(good, axis=0)
    assert "right with axis=-1" in by_rows.message and "axis=0" in by_rows.corrected
    assert by_rows.expected == pytest.approx(softmax(by_rows.input, axis=0))
    assert "would be right" not in check_function(expit).message


def test_results_are_judged_at_the_precision_of_the_format():
    def coarse(x):
        return good(x.astype(float)).astype("f2")

    assert check_function(coarse, dtype="float16").verdict == "correct"
    assert check_function(coarse).verdict != "correct"
    assert check_function(lambda x: good(x) * 1.001, dtype="float32").verdict == "unknown"


@pytest.mark.parametrize(
    ("function", "words"), [(lambda x: x.nope, "AttributeError"), (lambda x: None, "returns None")]
)
def test_a_function_with_no_result_says_why(function, words):
    check = check_function(function)
    assert check.verdict == "raises" and words in check.message


@pytest.mark.parametrize("arguments", [("f",), (good, 2), (good, -1, "int8")])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        check_function(*arguments)


GOOD = "from scipy.special import softmax as s\ndef softmax(x): return s(x, axis=-1)\n"
NAIVE = "from numpy import exp\ndef my_softmax(x): return exp(x) / exp(x).sum(-1, keepdims=True)"
CLASS = {
    "good.py": ("print('hello')\n" + GOOD, "correct"),
    "naive.py": (NAIVE, "no-shift"),
    "hangs.py": ("def softmax(x):\n    while True: pass", "timeout"),
    "exits.py": ("import sys; sys.exit(3)", "raises"),
    "dies.py": ("import os; os._exit(0)", "raises"),
    "asks.py": ("input()\n" + GOOD, "raises"),
    "typo.py": ("def softmax(x) return x", "raises"),
    "imports.py": ("import no_such_module", "raises"),
    "empty.py": ("", "raises"),
    "guarded.py": (GOOD + "if __name__ == '__main__': raise SystemExit", "correct"),
}  # fmt: skip


def test_a_class_is_marked_in_order_and_a_bad_file_costs_only_its_own_line(command, tmp_path):
    for name, (code, _) in CLASS.items():
        (tmp_path / name).write_text(code)
    done = command("check", *CLASS, "--json", "--timeout", 4)
    assert (done.returncode, done.stderr) == (0, b"")
    found = [(mark["file"], mark["verdict"]) for mark in json.loads(done.stdout)]
    assert found == [(name, verdict) for name, (_, verdict) in CLASS.items()]
    lines = command("check", "naive.py", "good.py").stdout.decode().splitlines()
    assert lines[:4] == ["naive.py  no-shift", "good.py   correct", "", "naive.py"]
    assert b"correct" in command("check", "good.py", "--function", "s", "--axis", "none").stdout
    assert b"runs the files" in command("check", "--help").stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(CLASS)


X = np.array([[1.0, 2, 3], [0.5, 0.1, 4], [2, -1, 0]])
E = np.exp(shifted(X))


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
        ("no-sum", E),
        ("no-exp-in-sum", np.exp(X) / X.sum(**ROWS)),
        ("divide-by-max", softmax(X / X.max(**ROWS), 1)),
        ("unknown", softmax(X, 1)[:, ::-1]),
        ("unknown", softmax(X, 1) + 0.013),
    ],
)
def test_each_mistake_is_named_however_the_answer_was_rounded(verdict, answer, decimals):
    answer = answer.round(decimals)
    for given in answer, answer.astype("f4"), repr(answer), answer.tolist():
        check = check_answer(X, given)
        assert check.verdict == verdict
        assert bool(check.corrected) == (verdict != "correct")


FAR = [[900, 902, 901], [3, 1, 1]]


@pytest.mark.parametrize(
    ("x", "answer", "verdict"),
    [
        ([1000, 5000], "[nan nan]", "no-shift"),
        ([90, 88], "nan, 0", "no-shift"),
        ([12, 1], "nan 0", "no-shift"),
        ([-17, -16.5], ".5 .5", "no-shift"),
        ([800, 1], "a.py:3: RuntimeWarning: overflow\n  e = np.exp(x)\n[nan  0.]", "no-shift"),
        ([0.2, 3, 10], "5.5e-05, 9.1e-04, 1.0e+00", "correct"),
        ([0.2, 3, 10], "0, 0, 1", "correct"),
        ([0.2, 3, 10], "0.000 0.001 0.999", "correct"),
        ([0.2, 3, 10], "[5.54515994e-05 9.11881966e-04 1.00000000e+00]", "no-sum"),
        ([90, 88], "0.881, 0.12", "correct"),
        ([90, 88], "0.881, 0.120", "unknown"),
        ([90, 88], "0.6, 0.4", "unknown"),
        ([1, 2, 3], "0.1, 0.2, 0.7", "correct"),
        ([1, 2, 3], "[0.1000, 0.2000, 0.7000]", "unknown"),
        ([1, 2, 3], "0, 1, 0", "unknown"),
        ([2, 1, 4], "[0, 0, 0]", "integer-output"),
        ([800, 801, 803], "0.3333 0.3333 0.3333", "clipped"),
        (FAR, "[[0.0900, 0.6652, 0.2447], [nan, nan, nan]]", "global-max"),
        (FAR, "[[nan, nan, nan], [0., 0., 0.]]", "wrong-axis"),
    ],
)  # fmt: skip
def test_each_number_is_judged_by_its_own_digits(x, answer, verdict):
    assert check_answer(x, answer).verdict == verdict


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_right_results_in_16_bits_are_correct(dtype, rng):
    torch = need_torch()
    for x in rng.normal(0, 3, (40, 5)).round(1):
        theirs = torch.tensor(x, dtype=getattr(torch, dtype)).softmax(-1)
        stored = x.astype(FORMATS[dtype].dtype)
        for answer in (
            theirs,
            str(theirs),
            movieclf.softmax(stored),
            repr(movieclf.stable_softmax(stored)),
        ):
            assert check_answer(x, answer).verdict == "correct", (x, answer)


@pytest.mark.parametrize("temperature", [1, 2, 0.25, 0])
@pytest.mark.parametrize("axis", [-1, 0, None])
def test_every_corrected_line_leads_to_correct(temperature, axis):
    x = X + 1000
    for answer in np.full_like(x, np.nan), x / x.sum(), np.ones_like(x), x * 0 + 0.123:
        check = check_answer(x, answer, temperature, axis)
        exec(check.corrected, names := {"np": np, "x": x})
        assert check_answer(x, names["p"], temperature, axis).verdict == "correct"
        if temperature:
            assert names["p"] == pytest.approx(scipy.special.softmax(x / temperature, axis))


def test_a_forgotten_temperature_and_several_fits_are_told():
    assert check_answer([1, 2, 3], softmax([1, 2, 3]), 2).matches == ("no-temperature",)
    check = check_answer([1000, 1000], [np.nan, np.nan])
    assert check.matches[:2] == ("no-shift", "no-exp") and "Several" in check.message
    with pytest.raises(InputError, match="shape"):
        check_answer([1, 2, 3], [0.5, 0.5])
    with pytest.raises(InputError, match="no axis"):
        check_answer([1, 2], [0.5, 0.5], axis=1)


@pytest.mark.parametrize("temperature", [1, 0.5, 50])
def test_easy_numbers_say_what_they_hide_and_the_harder_ones_hide_nothing(temperature):
    easy = check_answer([1, 2, 3], "0.09 0.24 0.67")
    assert {"no-shift", "min-shift", "global-max", "clipped", "whole-batch"} <= set(easy.hidden)
    assert not {"no-exp", "sigmoid", "integer-output"} & set(easy.hidden)
    x = parse_scores(harder_scores(temperature)).values
    hard = check_answer(x, str(softmax(x / temperature, -1).round(4)), temperature)
    assert (hard.verdict, hard.hidden) == ("correct", ())

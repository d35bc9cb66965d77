import json

import ml_dtypes
import numpy as np
import pytest
import scipy.special
from numpy import inf, nan

from movieclf import InputError, explain
from movieclf.core.formats import FORMATS
from movieclf.diagnosis.causes import CAUSES
from movieclf.diagnosis.steps import step_table
from movieclf.text.notation import percent, probability_from_log

BOTH = object()
# scores, format, options, naive cause, stable cause, words of the explanation
CASES = [
    ([0.2, 3, 10], "float64", {}, None, None, "Nothing goes wrong in this format"),
    ([90, 88], "float32", {}, "exp-overflow", None,
     "exp(90) is above float32's largest number, 3.4e38"),
    ([709.5, 709.5], "float64", {}, "sum-overflow", None, "zeros"),
    ([-1000, -1001], "float64", {}, "exp-underflow", None, "0 / 0"),
    ([-17, -16.5], "float16", {}, "exp-underflow", None, "sums to 1"),
    ([70000, 1], "float16", {}, "cast-overflow", BOTH, "65504"),
    ([-1e9, -1e9], "float16", {}, "cast-overflow", BOTH, "-1e9"),
    ([2, -1e9], "float16", {}, None, None, "Nothing goes wrong"),
    ([2049, 2048, -1e9], "float16", {}, "cast-rounding", BOTH, "2049 is stored as 2048"),
    ([1000, 1001, 1002], "bfloat16", {}, "cast-rounding", BOTH, "1002 is stored as 1000"),
    ([3, 11], "float16", {"temperature": 1e-4}, "temperature-overflow", BOTH, "11 / 0.0001"),
    ([3, 11], "float32", {"temperature": 0}, "temperature-overflow", BOTH, "3 / 0"),
    ([1, nan], "float32", {}, "nan-input", BOTH, "already NaN before softmax"),
    ([1, inf], "float32", {}, "inf-input", BOTH, "already inf"),
    ([-inf, -inf], "float32", {}, "all-masked", BOTH, "no right answer"),
    ([0] * 512, "bfloat16", {"sum": "stepwise"}, "sum-stall", BOTH, "256 instead of 512"),
    ([0] * 512, "bfloat16", {}, None, None, "A sum rounded at every addition"),
    ([-5] * 70_000, "float16", {}, None, "sum-overflow", "the shift that does the harm"),
    ([20, 20.125], "bfloat16", {"temperature": 0.3}, "rounding", BOTH, "Nothing overflows"),
]  # fmt: skip


@pytest.mark.parametrize(("x", "dtype", "options", "naive", "stable", "words"), CASES)
def test_each_failure_gets_its_cause_and_sentence(x, dtype, options, naive, stable, words):
    report = explain(x, dtype, **options)
    stable = naive if stable is BOTH else stable
    assert report.naive == ({naive: 1} if naive else {})
    assert report.stable == ({stable: 1} if stable else {})
    assert words in report.row().story
    assert report.row().headline in str(report)
    json.dumps(report.to_dict(), allow_nan=False)


def test_the_cases_cover_every_cause():
    assert {case[3] for case in CASES} - {None} == set(CAUSES)


def native(x, dtype, temperature, shift):
    """The formula in numpy's own arithmetic, as an independent account of what it gives."""
    with np.errstate(all="ignore"):
        z = (x.astype(dtype) / np.float64(temperature)).astype(dtype)
        e = np.exp(z - z.max(-1, keepdims=True) if shift else z)
        return (e / e.astype(float).sum(-1, keepdims=True).astype(dtype)).astype(float)


def troubled(rng, rows):
    centre = rng.choice([0, 10, -16, 88, -100, 709, -744, 300, 7e4], (rows, 1))
    x = centre + rng.normal(0, 1, (rows, 4)) * 10 ** rng.uniform(-1, 1, (rows, 1))
    odd = rng.random(x.shape) < 0.04
    x[odd] = rng.choice([-inf, -1e9, nan], odd.sum())
    return x


@pytest.mark.parametrize("temperature", [1, 0.3, 1e-3])
@pytest.mark.parametrize("form", FORMATS.values(), ids=str)
def test_no_row_is_called_right_when_it_is_wrong_or_the_reverse(form, temperature, rng):
    x = troubled(rng, 3000)
    report, truth = explain(x, form.name, temperature), scipy.special.softmax(x / temperature, -1)
    for method, shift in ("naive", False), ("stable", True):
        error = np.abs(native(x, form.dtype, temperature, shift) - truth).sum(-1)
        clear = ~(np.abs(error - 0.02) < 1e-4)
        assert np.array_equal((report.causes[method] == "")[clear], (error <= 0.02)[clear])


def test_any_row_can_be_told_and_marks_one_cell_if_it_fails(rng):
    for x in troubled(rng, 250):
        x = np.resize(x, rng.choice([1, 4, 40]))
        options = {
            "temperature": rng.choice([1, 0, 0.3, 1e-5]),
            "sum": rng.choice(["once", "stepwise"]),
        }
        report = explain(x, rng.choice(list(FORMATS)), true_class=0, **options)
        assert str(report).count("Naive softmax\n") == 1
        for method, attempt in report.row().attempts.items():
            cells = [cell for line in step_table(report.row(), attempt).marked() for cell in line]
            assert sum(cell.startswith("✗") for cell in cells) == len(getattr(report, method))


def run_snippet(code, x):
    names = {"np": np, "ml_dtypes": ml_dtypes, "x": np.array(x, float)}
    with np.errstate(all="ignore"):
        exec(code, names)
    return names


@pytest.mark.parametrize(
    ("x", "dtype", "options"), [case[:3] for case in CASES if case[3] or case[4]]
)
def test_each_numpy_snippet_does_what_its_fix_says(x, dtype, options):
    fixes = explain(x, dtype, **options).fixes
    assert any(fix.worked for fix in fixes) != np.isnan(x).any()
    with np.errstate(all="ignore"):
        gaps = np.minimum(x, 1e300) - np.minimum(x, 1e300).max()
        truth = scipy.special.softmax(gaps / max(options.get("temperature", 1), 1e-300))
    for fix in fixes:
        p = run_snippet(fix.numpy, x)["p"].astype(float)
        masked = max(x) <= -1e9
        assert fix.worked == (not np.isnan(p).any() if masked else np.abs(p - truth).sum() <= 0.02)


def test_a_fix_that_fails_says_so_and_a_masked_row_says_what_it_becomes():
    assert {fix.title: fix.worked for fix in explain([1000, 5000], "float32").fixes} == {
        "Subtract the maximum": True,
        "Take logs with log_softmax": True,
        "Compute in float64, with no shift": False,
    }
    floor, guard = explain([-inf, -inf]).fixes
    assert "[0.5, 0.5]" in floor.result and "[0, 0]" in guard.result


def test_log_after_softmax_is_caught_and_log_softmax_mends_it():
    loss = explain([0, -30], "float16", true_class=1).loss
    assert (loss.of_softmax, loss.of_log_softmax, loss.gradient.tolist()) == (inf, 30, [1, -1])
    assert loss.fix.worked and run_snippet(loss.fix.numpy, [0, -30])["loss"] == 30
    assert explain([0, 1], true_class=1).loss.fix is None


def test_a_batch_is_tallied_and_opens_on_the_row_that_the_shift_cannot_save():
    report = explain([[[1, 2], [90, 1]], [[-inf, -inf], [99, 1]]])
    assert (report.naive, report.stable) == (
        {"all-masked": 1, "exp-overflow": 2},
        {"all-masked": 1},
    )
    assert report.place(report.focus) == "Batch 1, row 0"
    assert [report.next_row_with("exp-overflow", after) for after in (1, 3)] == [3, 1]


def test_a_long_row_shows_its_largest_and_its_culprit_and_sums_the_rest(rng):
    x = rng.normal(0, 1, 128_256)
    x[[5, 70_000]] = 20, nan
    row = explain(x).row()
    assert {5, 70_000} <= set(row.shown) and len(row.shown) < 12
    x[70_000] = 0
    row = explain(x).row()
    assert row.reference[row.shown].sum() + row.rest(row.reference) == pytest.approx(1)


def test_the_format_comes_from_the_user_then_the_input_then_the_default():
    assert (
        explain(np.float16([1])).dtype
        == explain("tensor([1.], dtype=torch.half)").dtype
        == "float16"
    )
    assert explain(np.float16([1]), np.float64).dtype == "float64"
    assert explain([1.0]).dtype == explain(np.int64([1])).dtype == "float32"


@pytest.mark.parametrize(
    "options",
    [{"dtype": "int8"}, {"sum": "x"}, {"row": 1}, {"true_class": 2}, {"temperature": inf}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        explain([1, 2], **options)


def test_what_was_assumed_about_a_paste_is_told():
    assert '"logits" was read as a heading' in str(explain("logits\n1\n2"))


def test_probabilities_never_round_to_certainty():
    assert [percent(p) for p in (0.9996, 1.0, 0.881, 4e-28)] == [
        ">99.9%",
        ">99.9%",
        "88.1%",
        "4e-28",
    ]
    assert probability_from_log(-9000) == "2.2e-3909"
    assert [explain(x).row().is_certain(0) for x in ([1000, 0], [1, -inf])] == [False, True]

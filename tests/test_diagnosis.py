import json

import numpy as np
import pytest
import scipy.special
from numpy import inf, nan

from movieclf import InputError, explain
from movieclf.core.formats import FORMATS
from movieclf.diagnosis.causes import CAUSES
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.steps import step_table
from movieclf.text.notation import percent, probability_from_log
from tests.tools import run_snippet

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
        "<0.1%",
    ]
    assert probability_from_log(-9000) == "2.2e-3909"
    assert [explain(x).row().is_certain(0) for x in ([1000, 0], [1, -inf])] == [False, True]


@pytest.mark.parametrize(
    ("x", "dtype", "options", "method", "line", "column", "cell"),
    [
        ([1, 90, 95], "float32", {}, "naive", "x1", "exp", "inf"),
        ([709.5, 709.5], "float64", {}, "naive", "Sum", "exp", "inf"),
        ([-999, -120, -121], "float32", {}, "naive", "x1", "exp", "0"),
        ([1, 70000], "float16", {}, "stable", "x1", "as float16", "inf"),
        ([1, -7e4, -7e4], "float16", {"temperature": 1e5}, "stable", "x1", "as float16", "-inf"),
        ([2048, 2049], "float16", {}, "stable", "x1", "as float16", "2048"),
        ([3, 11], "float16", {"temperature": 1e-4}, "stable", "x1", "x / T", "inf"),
        ([1, 2, nan], "float32", {}, "stable", "x2", "x", "NaN"),
        ([1, inf], "float32", {}, "naive", "x1", "x", "inf"),
        ([-inf, -inf], "float32", {}, "stable", "x0", "x", "-inf"),
        ([0] * 512, "bfloat16", {"sum": "stepwise"}, "stable", "Sum", "exp", "256"),
    ],
)
def test_the_cross_is_on_the_first_cell_that_goes_wrong(
    x, dtype, options, method, line, column, cell
):
    row = explain(x, dtype, **options).row()
    table = step_table(row, row.attempts[method])
    marked = [
        (cells[0], title, text)
        for cells in table.marked()
        for title, text in zip(table.header, cells, strict=True)
        if text.startswith("✗")
    ]
    assert marked == [(line, column, f"✗ {cell}")]


def test_the_steps_of_both_formulas():
    row = Report.of([2, 6], "float64", 2, b=-1).row(names="ab")
    naive, stable = (step_table(row, attempt) for attempt in row.attempts.values())
    assert naive.header == ["Class", "x", "x / T", "+ b", "exp", "÷ sum", "true"]
    assert naive.lines[1:] == [
        ["b", "6", "3", "2", "7.389", "0.8808", "0.8808"],
        ["Sum", "", "", "", "8.389", "1", "1"],
    ]
    assert (stable.header[3], stable.lines[0]) == (
        "− max",
        ["a", "2", "1", "-2", "0.1353", "0.1192", "0.1192"],
    )
    long = explain([0] * 13 + [1] * 7).row()
    rest = step_table(long, long.attempts["naive"]).lines[-2]
    assert rest == ["13 others", "", "13", *[f"{13 / (13 + 7 * np.e):.4}"] * 2]


def test_the_stable_formulas_failure_and_a_fix_for_the_whole_batch_come_first():
    x = np.zeros((2, 3, 12, 4), np.float32)
    x[0, 0, 0, 0], x[1, :, :11] = 99, -inf
    report = explain(x)
    assert report.failures[0] == (
        "stable",
        "✗ fully masked in 33 rows",
        "batch 1, every head, queries 0–10",
    )
    assert report.place(report.focus) == "Batch 1, head 0, query 0"
    results = {fix.title: fix.result for fix in report.fixes}
    assert report.fixes[0].title == "Mask with float32's own minimum"
    assert report.fixes[0].result.startswith("Mends the whole batch. Batch 1, head 0, query 0 ")
    assert results["Subtract the maximum"] == (
        "Mends 1 of 1 row that it is meant for. "
        "It leaves broken: batch 1, every head, queries 0–10."
    )


def test_fixes_are_joined_where_no_one_mends_the_batch():
    fix = explain(np.float32([[-inf, -inf], [inf, 0]])).fixes[0]
    assert fix.worked and "Mends the whole batch" in fix.result
    assert "own minimum" in fix.title and "float32's maximum" in fix.title
    p = run_snippet(fix.numpy, [[-inf, -inf], [inf, 0]])["p"]
    assert p.tolist() == [[0.5, 0.5], [1, 0]]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([3], "row 3"),
        ([0, 1, 2, 5, 7, 8], "rows 0–2, 5 and 7–8"),
        (range(0, 20, 2), "rows 0, 2, 4, 6, 8 and 5 more"),
        (range(20), "every row"),
    ],
)
def test_places_are_the_users_own_indices(rows, words):
    assert explain(np.zeros((20, 2))).where(np.isin(range(20), rows)) == words
    scattered = explain(np.zeros((5, 5, 2))).where(np.eye(5, dtype=bool).ravel())
    assert scattered == "batch 0, row 0; batch 1, row 1; batch 2, row 2; and 2 more rows"


@pytest.mark.parametrize(
    ("x", "dtype", "says", "never"),
    [
        ([0, -20, -1], "float16", "x1 rounds to exactly 0, so log(p)", "Nothing goes wrong"),
        ([0, -inf], "float16", "starts elsewhere", "exactly 0"),
        ([0] * 1000, "bfloat16", "add up to 3.9", "starts elsewhere"),
        ([-65504] * 2, "float16", "fully masked", "exactly 0"),
        ([-2e11, -3e11], "float32", "Adding 2e11 to both scores", "masked"),
        ([90, 88, 1], "float32", "Subtracting 90 from every score", "elsewhere"),
        ([2049, 2048], "float16", "The shift comes too late", "Stable:"),
        ([inf, inf], "float32", "With several of them", "too late"),
        ([-103, -102.5], "float32", "runs out of digits", "0 / 0"),
    ],
)
def test_what_matters_is_said(x, dtype, says, never):
    words = " ".join(str(explain(x, dtype)).split())
    assert says in words and never not in words


def test_rounded_zeros_are_counted_and_log_softmax_keeps_them():
    report = explain([[1, 2], [0, -20], [0, -inf], [0, -30]], "float16")
    (fix,) = report.fixes
    assert (report.to_dict()["zeros"], report.focus, fix.worked) == (2, 1, True)
    assert "is -30," in fix.result and run_snippet(fix.numpy, [0, -20])["log_p"].tolist() == [
        0,
        -20,
    ]


def test_a_shift_of_ones_own_is_told():
    assert "Adding b = 5 to both scores changes no" in Report.of([1, 2], b=5).row().story
    assert "exp(101) is above" in (story := Report.of([1, 2], b=100).row().story)
    assert "b = −max = -2 " in story


@pytest.mark.parametrize(
    ("x", "true_class", "words"),
    [
        ([0, 1], 0, "The true loss is 1.313, and both ways find it."),
        (
            [0, -30],
            1,
            "The true loss is 30. In float16 the probability rounds to 0, so its log is -inf",
        ),
        ([0, -inf], 1, "really is inf"),
        ([0, nan], 0, "no true loss"),
        ([2049, 2048], 1, "The true loss is 1.313, but the scores are spoiled"),
    ],
)
def test_the_loss_is_explained(x, true_class, words):
    assert words in explain(x, "float16", true_class=true_class).loss.sentence


def test_the_grid_has_each_format():
    assert explain([90, 88]).to_dict()["formats"] == {
        **{
            name: {"naive": {"exp-overflow": 1}, "stable": {}}
            for name in ("float16", "bfloat16", "float32")
        },
        "float64": {"naive": {}, "stable": {}},
    }

"""What a report says and in what order: its summary, fixes, snippets and JSON."""

import numpy as np
import pytest
from numpy import inf, nan
from scipy.special import softmax

from movieclf import InputError, explain
from movieclf.diagnosis.judge import Setup
from movieclf.diagnosis.places import axis_names
from movieclf.diagnosis.plain_text import as_text
from movieclf.diagnosis.report import Report
from movieclf.diagnosis.steps import step_table
from tests.tools import run_snippet


def words(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize(
    ("x", "dtype", "options", "start"),
    [
        ([1, 2], "float32", {}, "2 scores in float32. Both are right. Nothing goes wrong"),
        ([1, 2], "float32", {"temperature": 2}, "2 scores in float32 at T = 2. Both are right."),
        ([0, -20], "float16", {}, "2 scores in float16. Both are right. In float16, both"),
        ([90, 1], "float32", {}, "2 scores in float32. Naive softmax fails: exp overflows."),
        ([-5] * 70_000, "float16", {}, "70,000 scores in float16. Stable softmax fails: the sum"),
        ([7e4, 1], "float16", {}, "2 scores in float16. Both fail: a score does not fit."),
        (
            [[1, 2], [90, 1]],
            "float32",
            {},
            "2 rows of 2 scores in float32. Formula Result Where Stable ✓ right "
            "Naive ✗ exp overflows in 1 row row 1 Row 1. Naive softmax fails: exp overflows.",
        ),
    ],
)
def test_a_report_opens_with_the_input_and_which_formula_fails(x, dtype, options, start):
    assert words(explain(x, dtype, **options)).startswith(start)


def test_the_best_fix_stands_before_the_steps_and_the_others_after():
    text = words(explain([1000, 5000], "float32", true_class=0))
    parts = [
        "Cross-entropy for class 0, x0 Loss Value −log(softmax) ✗ inf −log_softmax ✓ 4000",
        "Its gradient Class p − y x0 -1 x1 1",
        "✓ Worked: Subtract the maximum",
        "Naive softmax Class",
        "Stable softmax Class",
        "In each format Format Naive Stable float16 ✗ exp overflows ✓ right",
        "✗ Did not work: Compute in float64, with no shift The row becomes NaN.",
        "✓ Worked: Use log_softmax for the loss",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("x", "dtype", "options", "says"),
    [
        ([-7e4, -8e4], "float16", {}, "stored as -inf before softmax starts, which leaves no"),
        ([7e4, -8e4], "float16", {}, "stored as inf before softmax starts. "),
        ([3, 11], "float32", {"temperature": 0}, "3 / 0 is inf."),
        ([3, 11], "float16", {"temperature": 1e-4}, "11 / 0.0001 is beyond float16's largest"),
        ([-17.4, -17.2], "float16", {}, "so it becomes 0. Its share goes to the other classes."),
        ([-30, -31], "float16", {}, "so it becomes 0. So does every other exp"),
        ([-65504, -inf], "float16", {}, "No score is above the mask, -65504"),
        ([-6e4, 2049, 2048], "float16", {}, "2049 is stored as 2048"),
        ([-30001, 2049, 2048], "float16", {}, "2049 is stored as 2048"),
        ([-7e4, 7e4], "float16", {}, "70000 is beyond float16's largest"),
        ([-7e4, 7e4], "float16", {"temperature": 1e5}, ". 70000 is beyond float16's largest"),
        ([1, -7e4], "float16", {"temperature": 2e4}, "-70000 is beyond float16's largest"),
        ([39985, 40010], "float16", {}, "39985 is stored as 40000"),
        ([2049, 2053.1], "float16", {}, "2049 is stored as 2048"),
        ([0] * 300 + [2049, 2048], "float16", {}, "2049 is stored as 2048"),
        ([2052, 2051, 2050], "float16", {}, "2051 is stored as 2052"),
        ([1016, 1006, 1009], "bfloat16", {"temperature": 3}, "1006 is stored as 1008"),
        ([0] * 512 + [-inf], "bfloat16", {"sum": "stepwise"}, "ends at 256 instead of 512"),
        ([99] * 512, "bfloat16", {"sum": "stepwise"}, "large total. Naive: exp(99) is above"),
        ([1 + 2**-23 + 1e-9, 0], "float32", {}, " 1.0000001 "),
    ],
)
def test_the_sentence_fits_the_numbers(x, dtype, options, says):
    assert says in words(explain(x, dtype, **options))


@pytest.mark.parametrize(
    ("x", "dtype", "title", "result"),
    [
        ([90, 88], "float32", "Subtract the maximum", "[0.881, 0.119], which is right."),
        (
            [0, 0, 0, 0, 0, 0, 90],
            "float16",
            "Subtract the maximum",
            "[0, 0, 0, 0, 0, 0, … with 1 the largest], which is right.",
        ),
        (
            [7e4, 8e4],
            "float16",
            "Clamp to float16's maximum",
            "[0.5, 0.5], which is off by 1 in all.",
        ),
        (
            [inf, inf],
            "float32",
            "Clamp to float32's maximum",
            "[0.5, 0.5], which hides the NaN: there is no right answer.",
        ),
        (
            [-inf, -inf],
            "float32",
            "Guard empty rows",
            "[0, 0]. A fully masked row has no right answer, but the NaN is gone.",
        ),
    ],
)
def test_a_fix_says_what_the_row_becomes(x, dtype, title, result):
    results = {fix.title: fix.result for fix in explain(x, dtype).fixes}
    assert results[title] == f"The row becomes {result}"


def test_a_fix_counts_the_rows_that_it_mends_and_names_the_rest():
    fixes = {fix.title: fix for fix in explain([[1, 2], [90, 88], [900, 899]], "float32").fixes}
    assert [(title, fix.worked) for title, fix in fixes.items()] == [
        ("Subtract the maximum", True),
        ("Compute in float64, with no shift", False),
    ]
    assert [fix.result for fix in fixes.values()] == [
        "Mends the whole batch. Row 1 becomes [0.881, 0.119], which is right.",
        "Mends 1 of 2 rows that it is meant for. It leaves broken: row 2.",
    ]


def test_fixes_are_joined_only_while_each_mends_more():
    x = [[12, 11], [-inf, -inf], [inf, 0], [2049, 2048]]
    first = explain(x, "float16").fixes[0]
    assert first.result.startswith("Mends the whole batch. Row 1 ")
    assert first.title == (
        "Clamp to float16's maximum, mask with float16's own minimum and "
        "compute in float32 from the start"
    )


def test_the_guard_gives_zeros_to_empty_rows_alone():
    (guard,) = (fix for fix in explain([[-inf, -inf], [1, -inf]]).fixes if "Guard" in fix.title)
    assert guard.result.startswith("Mends the whole batch.")
    assert run_snippet(guard.numpy, [[-inf, -inf], [1, -inf]])["p"].tolist() == [[0, 0], [1, 0]]


def test_a_fix_that_leaves_one_nan_says_so():
    results = {fix.title: fix.result for fix in explain([1000, 0], "float32").fixes}
    assert results["Compute in float64, with no shift"] == "The row becomes NaN."


def test_a_division_that_rounds_is_not_blamed_on_the_sum():
    assert explain(np.full(2_000_000, -5, np.float16)).naive == {"rounding": 1}


def test_a_snippet_sums_as_the_report_does():
    fixes = explain([0] * 512, "bfloat16", sum="stepwise").fixes
    (wider,) = (fix for fix in fixes if fix.title == "Compute in float32 from the start")
    assert wider.numpy.endswith("p = e / e.cumsum(axis=-1)[..., -1:]")


def test_the_tables_of_a_printed_report_line_up():
    lines = str(explain([90, 88], "float32")).split("In each format\n")[1].splitlines()
    assert lines[:2] == [
        "  Format    Naive            Stable",
        "  float16   ✗ exp overflows  ✓ right",
    ]


def test_only_fixes_that_suit_the_row_are_offered():
    def titles(*arguments):
        return [fix.title for fix in explain(*arguments).fixes if "logs" not in fix.title]

    assert titles([7e4, 1], "float16") == [
        "Clamp to float16's maximum",
        "Compute in float32 from the start",
    ]
    assert titles([710, 709], "float64") == ["Subtract the maximum"]
    assert titles([1, 2], "float64") == []


def test_log_softmax_is_not_said_to_work_where_the_gap_itself_overflows():
    (fix,) = explain([6e4, -6e4, 1], "float16").fixes[-1:]
    assert (fix.title, fix.worked) == ("Take logs with log_softmax", False)


@pytest.mark.parametrize(
    ("x", "dtype", "temperature", "numpy", "torch"),
    [
        (
            [90, 88],
            "float32",
            1,
            "z = x.astype(np.float32); z = z - z.max(axis=-1, keepdims=True); e = np.exp(z); "
            "p = e / e.sum(axis=-1, keepdims=True)",
            "z = x.to(torch.float32); p = torch.softmax(z, dim=-1)  # shifts by the max itself",
        ),
        (
            [3, 11],
            "float16",
            1e-4,
            "z = x.astype(np.float16); z = z - z.max(axis=-1, keepdims=True); "
            "z = (z / np.float64(0.0001)).astype(z.dtype); e = np.exp(z); "
            "p = e / e.sum(axis=-1, keepdims=True, dtype=np.float32).astype(e.dtype)",
            "z = x.to(torch.float16); z = z - z.amax(dim=-1, keepdim=True); z = z / 0.0001; "
            "p = torch.softmax(z, dim=-1)  # shifts by the max itself",
        ),
    ],
)
def test_a_snippet_has_no_line_that_it_does_not_need(x, dtype, temperature, numpy, torch):
    fix = explain(x, dtype, temperature).fixes[0]
    assert (fix.numpy.replace("\n", "; "), fix.torch.replace("\n", "; ")) == (numpy, torch)


def test_the_json_names_the_sum_and_spells_out_what_json_cannot_hold():
    assert [explain([1], sum=way).to_dict()["sum"] for way in ("once", "stepwise")] == [
        "once",
        "stepwise",
    ]
    loss = explain([0, -30], "float16", true_class=1).to_dict()["loss"]
    assert (loss["of_softmax"], loss["of_log_softmax"], loss["gradient"]) == ("inf", 30, [1, -1])
    assert loss["fix"]["result"] == "The loss becomes 30; the true loss is 30."
    assert explain([0, nan], true_class=1).loss.fix is None


@pytest.mark.parametrize(("option", "last"), [("row", 1), ("true_class", 2)])
def test_an_index_out_of_range_is_told_the_range(option, last):
    with pytest.raises(InputError, match=f"from 0 to {last}, not"):
        explain([[1, 2, 3], [4, 5, 6]], **{option: 7})


@pytest.mark.parametrize(
    ("ndim", "axis", "names"),
    [
        (4, -1, ("batch", "head", "query")),
        (3, 1, ("dim 0 index", "dim 2 index")),
        (5, -1, tuple(f"dim {n} index" for n in range(4))),
    ],
)
def test_axes_get_their_usual_names_only_where_those_are_likely(ndim, axis, names):
    assert axis_names(ndim, axis) == names


def test_a_batch_opens_on_its_worst_row_unless_one_is_chosen():
    fine, naive, stable, both = np.tile([[0.0], [12], [-5], [nan]], 70_000)
    fine[1:] = naive[1:] = -inf
    assert explain([fine, naive, stable, both], "float16").focus == 3
    assert explain([fine, naive, stable], "float16").focus == 2
    assert explain([fine, naive], "float16").focus == 1
    assert explain([fine, fine, both], "float16", row=1).focus == 1


@pytest.mark.parametrize(
    ("x", "temperature", "true"),
    [([900, 0], 1, "≈ 1"), ([1, -inf, -inf], 1, "1"), ([2, 1], 0, "1"), ([inf, 1], 1, "1")],
)
def test_a_true_probability_is_called_1_only_when_it_is(x, temperature, true):
    row = explain(x, "float64", temperature).row()
    assert step_table(row, row.attempts["stable"]).lines[0][-1] == true
    assert not row.is_certain(1)


def test_a_shift_of_ones_own_is_in_the_first_line():
    assert as_text(Report.of([1, 2], "float32", b=5)).startswith(
        "2 scores in float32, naive with b = 5. Both"
    )


def test_each_row_can_have_its_own_temperature():
    x, temperatures = np.array([[1.0, 3], [2, 7]]), np.array([[0.5], [4]])
    found = Setup(temperature=temperatures).reference(x)
    assert found == pytest.approx(softmax(x / temperatures, -1))


@pytest.mark.parametrize(
    ("x", "dtype", "title", "last_line"),
    [
        ([90, 88], "float32", "with no shift", "p = z.exp() / z.exp().sum(dim=-1, keepdim=True)"),
        ([-inf, -inf], "float32", "Guard", "p = p.masked_fill(empty, 0)"),
        (
            [0] * 70_000,
            "float16",
            "Add up",
            "p = torch.softmax(z, dim=-1, dtype=torch.float32).to(z.dtype)",
        ),
    ],
)
def test_a_pytorch_snippet_makes_the_change_in_its_title(x, dtype, title, last_line):
    (fix,) = (fix for fix in explain(x, dtype).fixes if title in fix.title)
    assert fix.torch.splitlines()[-1] == last_line


def test_the_fix_that_leaves_the_fewest_rows_broken_leads():
    titles = [fix.title for fix in explain([[12, 11], [2049, 2048]], "float16").fixes]
    assert titles[:2] == ["Compute in float32 from the start", "Subtract the maximum"]
    titles = [fix.title for fix in explain([[12, 11], [nan, 1], [inf, 1]], "float16").fixes]
    assert titles[0] == "Clamp to float16's maximum"


def test_rounding_is_marked_at_the_probability_that_is_most_off():
    row = explain([20.5, 20.5, 20], "bfloat16", 0.3).row()
    stable = row.attempts["stable"]
    off = np.abs(stable.steps.probabilities - softmax(np.array([20.5, 20.5, 20]) / 0.3))
    assert (stable.cause.name, stable.culprits.tolist()) == ("rounding", [off.argmax()])
    assert off.argmax() != 0  # which is the largest probability

import subprocess
import sys

import numpy as np
import pytest
import scipy.special
from ml_dtypes import bfloat16
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

import movieclf
from movieclf import InputError, log_softmax, logsumexp, naive_softmax, softmax, stable_softmax
from movieclf.core import blocks
from tests.serving import ROOT
from tests.tools import true_values, ulps

FORMATS = [np.float16, bfloat16, np.float32, np.float64]
ACCURATE = ["softmax", "log_softmax", "logsumexp"]
EVERY = [softmax, log_softmax, logsumexp, naive_softmax, stable_softmax]


@pytest.mark.parametrize("function", ACCURATE)
@pytest.mark.parametrize(
    ("x", "dtype"),
    [
        ([0.2, 3, 10], "float64"),
        ([1000, 5000, 10000], "int64"),
        ([78, 15], "int64"),
        ([1, 2, 3], "uint8"),
        ([-100, 100], "int8"),
        ([-(2**63), 2**63 - 1], "int64"),
        ([2**62, 2**62 + 1], "int64"),
        ([2**64 - 3, 2**64 - 1], "uint64"),
        ([0, -800], "float64"),
        ([0, -40], "float64"),
        ([40, 0, 40], "float64"),
        ([0.1, 600.7], "float64"),
        ([0.1, 712.3], "float64"),
        ([709.5, 709.5], "float64"),
        ([-1000, -1001], "float64"),
        ([10000, 10001], "float32"),
        ([2**30, 2**30 - 64], "float32"),
        ([10.5, 10.5], "float16"),
        ([-17, -16.5], "float16"),
        ([256, 257], bfloat16),
        ([2, -inf], "float32"),
    ],
)
def test_hard_inputs_are_right_to_four_ulp(function, x, dtype):
    x = np.array(x, dtype)
    found = np.atleast_1d(getattr(movieclf, function)(x))
    exact = true_values(function, x.tolist())
    assert found.dtype == (np.float64 if x.dtype.kind in "iu" else x.dtype)
    infinite = np.array([value == -inf for value in exact])
    assert (found[infinite] == -inf).all()
    assert ulps(found[~infinite], [v for v in exact if v != -inf]) <= 4


@pytest.mark.parametrize("dtype", FORMATS)
@pytest.mark.parametrize("function", ["softmax", "log_softmax"])
def test_eight_ulp_at_any_spread_and_offset(function, dtype, rng):
    for _ in range(120):
        spread, offset = 10 ** rng.uniform(-2, 3), rng.choice([0, 80, 95, -90, 705, -730, 9000])
        x = (offset + rng.normal(0, spread, rng.choice([2, 5, 60]))).astype(dtype)
        assert ulps(getattr(movieclf, function)(x), true_values(function, x.tolist())) <= 8


@pytest.mark.parametrize(("dtype", "edge"), [(np.float32, 16.7), (np.float64, 36.8)])
@pytest.mark.parametrize("classes", [16, 128, 1000])
def test_terms_below_half_an_ulp_are_not_lost_from_the_sum(dtype, edge, classes):
    x = np.array([0] + [-edge] * (classes - 1), dtype)
    assert ulps(softmax(x), true_values("softmax", x.tolist())) <= 8


@pytest.mark.parametrize("top", [80, 86.9, 88.6, 92.3])
def test_a_long_row_near_overflow_keeps_its_small_probabilities(top, rng):
    x = np.append(np.full(20_000, top), rng.uniform(-5, 15, 500)).astype(np.float32)
    exact = scipy.special.softmax(x.astype(np.float64))
    assert ulps(softmax(x)[-501:], exact[-501:]) <= 8


@pytest.mark.parametrize("dtype", FORMATS)
@pytest.mark.parametrize("width", [3, 100])
def test_limits_are_returned_and_bad_rows_stay_alone(dtype, width):
    rows = [[1, 1, inf], [inf, 0, inf], [-inf] * 3, [1, nan, 1], [inf, nan, 0], [5, 5, -inf]]
    x = np.pad(np.array(rows), ((0, 0), (0, width - 3)), constant_values=-inf).astype(dtype)
    expected = np.array([[0, 0, 1], *[[nan] * 3] * 4, [0.5, 0.5, 0]])
    for temperature in 1, 0, 0.3, 7, inf:
        assert_array_equal(softmax(x, temperature=temperature)[:, :3].astype(float), expected)
        logs = log_softmax(x, temperature=temperature)[:, :3].astype(float)
        assert_allclose(np.exp(logs), expected, rtol=0.01)
    assert_allclose(logsumexp(x).astype(float), [inf, inf, -inf, nan, nan, 5.693], rtol=0.01)


def test_extreme_temperatures():
    assert_array_equal(softmax([1, 3, 3], temperature=0), [0, 0.5, 0.5])
    assert_array_equal(softmax([1, 3], temperature=-0.0), [0, 1])
    assert_array_equal(softmax(np.float16([3, 11]), temperature=1e-5), [0, 1])
    x = [1e308, -1e308]
    assert ulps(softmax(x, temperature=1e308), true_values("softmax", x, 1e308)) <= 4


@pytest.mark.parametrize(("dtype", "count"), [(np.float16, 65536), (bfloat16, 512)])
@pytest.mark.parametrize("axis", [0, 1])
def test_long_sums_do_not_stall_on_any_axis(dtype, count, axis):
    x = np.zeros((count, 2) if axis == 0 else (2, count), dtype)
    assert (softmax(x, axis).astype(float) == 1 / count).all()


@pytest.mark.parametrize("axis", [0, 1, -1, (0, 2), (2, 0), (), None])
@pytest.mark.parametrize("function", EVERY)
def test_any_axis_and_layout_agrees_with_scipy_and_leaves_the_input(function, axis, rng):
    name = function.__name__ if function.__name__ in ACCURATE else "softmax"
    block = rng.normal(0, 5, (3, 70, 8))
    for x in block, np.asfortranarray(block), block[::-1, :, ::2], block.astype(">f8"):
        x.flags.writeable = False
        expected = getattr(scipy.special, name)(x.astype(float), axis=axis)
        assert_allclose(function(x, axis=axis), expected, rtol=1e-11, atol=1e-14)


@pytest.mark.parametrize("classes", [2, 7, 300])
@pytest.mark.parametrize("function", ACCURATE)
def test_blocks_and_threads_change_nothing(function, classes, rng, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 16_000)
    monkeypatch.setattr(blocks, "cores", lambda: 3)
    x = rng.normal(0, 5, (30_001 // classes, classes))
    x[::97] += 5000
    expected = getattr(scipy.special, function)(x, axis=-1)
    assert_allclose(getattr(movieclf, function)(x), expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("dtype", FORMATS)
@pytest.mark.parametrize("classes", [2, 3, 7, 60, 700])
@pytest.mark.parametrize("function", [softmax, log_softmax, logsumexp])
def test_a_row_has_the_same_bits_in_any_batch(function, classes, dtype, rng):
    x = (rng.normal(0, 4, (300, classes)) + rng.choice([0, -20], (300, 1))).astype(dtype)
    alone = np.array([function(row) for row in x])
    for neighbour in 0, 87, 5000, -5000, inf, -inf, nan:
        batch = np.vstack([x, np.full((1, classes), neighbour, dtype)])
        for layout in batch, np.asfortranarray(batch):
            assert np.ascontiguousarray(function(layout)[:-1]).tobytes() == alone.tobytes()


def test_one_core_starts_no_thread(monkeypatch):
    monkeypatch.setattr(blocks, "cores", lambda: 1)
    monkeypatch.setattr(blocks, "ThreadPoolExecutor", None)
    assert (softmax(np.zeros((1_000_000, 2))) == 0.5).all()


def test_empty_and_scalar_inputs():
    assert softmax([]).shape == stable_softmax([]).shape == (0,)
    assert softmax(np.empty((0, 3))).shape == (0, 3)
    assert logsumexp([]) == -inf
    assert (softmax(3.0), logsumexp(3.0)) == (1, 3)


def test_the_textbook_formulas_fail_as_taught():
    assert np.isnan(naive_softmax([1000, 5000, 10000])).all()
    assert_array_equal(stable_softmax([1000, 5000, 10000]), [0, 0, 1])
    assert_array_equal(naive_softmax([709.5, 709.5]), [0, 0])
    assert_array_equal(naive_softmax(np.float16([-17, -16.5])), [0.5, 0.5])
    assert_array_equal(naive_softmax(np.float32([90, 88])), [nan, 0])
    assert naive_softmax(np.ones(3, bfloat16)).dtype == bfloat16


@pytest.mark.parametrize("function", EVERY)
@pytest.mark.parametrize("x", ["12", [[1, 2], [3]], [1j], [None, 1], {"a": 1}, [10**400]])
def test_bad_scores_raise_the_one_error(function, x):
    with pytest.raises(InputError):
        function(x)


@pytest.mark.parametrize(
    "options",
    [{"axis": 1}, {"axis": (0, 0)}, {"axis": "x"}, {"temperature": -1}, {"temperature": nan}],
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        softmax([1, 2], **options)


def test_importing_the_library_loads_nothing_heavy():
    code = (
        "import movieclf, sys; print(*{'streamlit', 'pandas', 'scipy', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b""

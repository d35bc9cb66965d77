"""Optional tools, and the oracles built on them."""

import shutil

import ml_dtypes
import numpy as np
import pyarrow as pa
import pytest

from tests.serving import browser_path


def need(module):
    return pytest.importorskip(module, reason=f"{module} is missing: run python3 start.py test")


def need_torch():
    return pytest.importorskip("torch", reason="PyTorch is not installed: .ci/run runs these tests")


def need_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH: .ci/run installs it")


def need_browser():
    need("playwright")
    if not browser_path():
        pytest.skip("no browser on PATH: install Chromium (apt install chromium) or Chrome")


def rows(chart, name):
    """One of a chart's datasets, as the browser receives it."""
    return pa.ipc.open_stream(chart.data[name]).read_all().to_pylist()


def run_snippet(code, x):
    names = {"np": np, "ml_dtypes": ml_dtypes, "x": np.array(x, float)}
    with np.errstate(all="ignore"):
        exec(code, names)
    return names


def true_values(function, row, temperature=1):
    """softmax, log_softmax or logsumexp of one row, in 1,500-bit arithmetic."""
    mp = need("mpmath")
    with mp.workprec(1500):
        z = [mp.mpf(v) / mp.mpf(temperature) for v in row]
        top = max(z)
        log_total = top + mp.log(mp.fsum(mp.exp(v - top) for v in z))
        exact = {
            "softmax": lambda: [mp.exp(v - log_total) for v in z],
            "log_softmax": lambda: [v - log_total for v in z],
            "logsumexp": lambda: [log_total],
        }
        return exact[function]()


def ulps(found, exact):
    """The largest error, in units of the last place of the true value in `found`'s format."""
    found = np.atleast_1d(found)
    info = ml_dtypes.finfo(found.dtype)
    worst = 0
    for value, true in zip(found.astype(float).tolist(), exact, strict=True):
        power = np.frexp(max(abs(float(true)), float(info.smallest_normal)))[1] - 1
        error = abs(true - value) / 2.0 ** int(power) / float(info.eps)
        assert error == error, f"{value} for {float(true)}"
        worst = max(worst, float(error))
    return worst

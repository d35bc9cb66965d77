import os
import subprocess
import sys

import numpy as np
import pytest

from tests.browsing import expect, site, visit  # noqa: F401  (fixtures)
from tests.serving import ROOT


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def command(tmp_path):
    """Run movieclf as a process of its own, in an empty folder."""

    def run(*arguments, input=b"", env=None):
        return subprocess.run(
            [sys.executable, "-m", "movieclf", *map(str, arguments)],
            input=input.encode() if isinstance(input, str) else input,
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
        )

    return run


def pytest_sessionfinish(session):
    """CI has every tool, so there a skip means that something went untested."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") == "true" and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, which CI counts as a failure.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED

"""A real server on loopback and a real browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parents[1]
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextmanager
def serve(command=(*STREAMLIT_RUN, "app.py"), cwd=ROOT, env=None):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    options += ["--server.port", str(port), "--server.headless", "true"]
    process = subprocess.Popen(
        [*command, *options], cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.DEVNULL
    )
    try:
        url, deadline = f"http://127.0.0.1:{port}/", time.monotonic() + 60
        while not _is_up(url):
            assert process.poll() is None and time.monotonic() < deadline, (
                "the server did not start"
            )
            time.sleep(0.1)
        yield Server(url, process.pid)
    finally:
        process.kill()
        process.wait()


def _is_up(url):
    try:
        return build_opener(ProxyHandler({})).open(f"{url}_stcore/health", timeout=2).status == 200
    except OSError:
        return False


def browser_path():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=browser_path(), args=quiet)


def settle(page, milliseconds=250):
    page.wait_for_timeout(milliseconds)
    page.wait_for_selector("[data-test-script-state=notRunning]", timeout=120_000)
    page.wait_for_timeout(milliseconds)


def edit_cell(page, row, x, text):
    """Type into the Train tab's table, which is a canvas: `x` is in pixels from its left."""
    box = page.get_by_test_id("data-grid-canvas").first.bounding_box()
    page.mouse.dblclick(box["x"] + x, box["y"] + 35 * row + 52, delay=60)
    cell = page.locator("#portal textarea")
    cell.fill(text)
    return cell

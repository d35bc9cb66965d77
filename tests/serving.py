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
def serve(command=(*STREAMLIT_RUN, "app.py"), cwd=ROOT, env=None, base=""):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--server.address", "127.0.0.1", "--browser.gatherUsageStats", "false"]
    options += ["--server.port", str(port), "--server.headless", "true"]
    options += ["--server.baseUrlPath", base]
    process = subprocess.Popen(
        [*command, *options], cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.DEVNULL
    )
    try:
        url, deadline = f"http://127.0.0.1:{port}/{base}".rstrip("/") + "/", time.monotonic() + 60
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


def grip(page, name):
    """Press the mouse on a handle, and give its place."""
    box = page.get_by_role("slider", name=f"Drag {name}").bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    page.mouse.down()
    return place

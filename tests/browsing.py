"""Fixtures and gestures for the tests that use a real browser against a real server."""

from contextlib import contextmanager

import pytest

from tests.serving import chromium, serve, settle
from tests.tools import need, need_browser

FILMS = "title,fights,kisses,genre\nBrawl,90,2,Action\nVows,3,70,Romance\nNew,80,9,\n"


@pytest.fixture(scope="module")
def expect():
    expect = need("playwright.sync_api").expect
    expect.set_options(timeout=20_000)
    return expect


@pytest.fixture(scope="module")
def site(expect):
    need_browser()
    with serve() as server, chromium() as browser:
        yield server, browser


@pytest.fixture
def visit(site):
    """Open a link as a new viewer. No visit may make an outside request or raise an error."""
    server, browser = site
    url = server.url
    pages, faults = [], []

    def outside(route):
        faults.append(route.request.url)
        route.abort()

    def open_link(link="", size=(1366, 768), **options):
        page = browser.new_page(viewport={"width": size[0], "height": size[1]}, **options)
        pages.append(page)
        page.route(lambda address: not address.startswith(url), outside)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(link if link.startswith(url) else url + link)
        page.wait_for_selector(".top")
        settle(page)
        return page

    yield open_link
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.close()
    assert not faults


@contextmanager
def stalled(site):
    """As on a busy host, all that the viewer does meanwhile reaches the server at once."""
    process = need("psutil").Process(site[0].pid)
    process.suspend()
    try:
        yield
    finally:
        process.resume()


@contextmanager
def answers_held_back(page):
    """As on a slow network, the server acts but the page has yet to hear of it."""
    waiting, holding = [], False

    def relay(socket):
        socket.connect_to_server().on_message(
            lambda data: waiting.append((socket, data)) if holding else socket.send(data)
        )

    page.route_web_socket("**/stream", relay)
    page.reload()
    page.wait_for_selector(".top")
    settle(page, 600)
    holding = True
    yield
    holding = False
    for socket, data in waiting:
        socket.send(data)
    settle(page, 600)


def verdict(page):
    return page.locator(".verdict:visible")


def bar(page, reading):
    return page.locator(f"svg [aria-label='{reading}']")


def button(page, name):
    return page.get_by_role("button", name=name).first


def box(page, label):
    return page.get_by_label(label, exact=True)


def enter(page, label, text, key="Enter"):
    box(page, label).fill(text)
    box(page, label).press(key)
    settle(page)


def upload(page, text, name="mine.csv", where="[role=tabpanel]"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator(f"{where} input[type=file]").first.set_input_files(file)
    settle(page, 400)


def downloaded(page, label):
    with page.expect_download() as download:
        button(page, label).click()
    return download.value.path().read_bytes()


def shared_link(page):
    button(page, "Share link").click()
    link = page.locator(".share code").inner_text()
    page.locator(".share button").press("Escape")
    return link

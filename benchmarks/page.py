"""Waits in Chromium, from a key press or click until the redrawn chart has been painted."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page

from benchmarks.common import duration, films, report, versus, vocabulary
from tests.serving import STREAMLIT_RUN, chromium, grip, serve, settle

HERE = Path(__file__).parent
CHART = "[data-testid=stVegaLiteChart]"
STABLE = ".st-key-bars"
MAP = "[aria-label^='The likeliest genre']"
MARKS = "svg .role-mark"

# Starts its clock at the next input event, and stops it a frame after the marks have changed.
WATCH = """([chart, marks]) => {
  const look = () => [...(document.querySelector(chart)?.querySelectorAll(marks) ?? [])]
    .map(mark => mark.innerHTML).join('');
  const before = look();
  window.waited = new Promise(done => {
    let start;
    for (const type of ['keydown', 'pointerup', 'pointermove', 'change'])
      addEventListener(type, e => { start ??= e.timeStamp }, {capture: true, once: true});
    const observer = new MutationObserver(() => {
      if (start === undefined || ['', before].includes(look())) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    observer.observe(document.body, {subtree: true, childList: true, attributes: true});
    setTimeout(() => done(null), 60000);
  });
}"""
FIRST_CHART = f"""new MutationObserver((_, observer) => {{
  if (!document.querySelector('{CHART} {MARKS} path')) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => {{ window.opened = performance.now() }}));
}}).observe(document, {{subtree: true, childList: true}})"""


def run() -> None:
    # The plain app runs from this folder, where it finds none of our settings.
    with (
        serve() as ours,
        serve((*STREAMLIT_RUN, "plain_app.py"), HERE) as plain,
        chromium() as browser,
    ):
        report(["Wait", "movieclf", "Plain app", "Speed"], _beside(browser, ours.url, plain.url))
        report(["Wait", "Time"], _edits(browser, ours.url))


def _open(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(FIRST_CHART)
    page.goto(url)
    page.wait_for_function("window.opened", polling=100)
    settle(page)
    return page


def _timed(page: Page, chart: str, act: Callable[[], object]) -> float:
    page.wait_for_timeout(100)
    page.evaluate(WATCH, [chart, MARKS])
    act()
    waited = page.evaluate("window.waited")
    settle(page, 60)
    return waited / 1000


def _enter(page: Page, label: str, text: object, chart: str, key: str = "Enter") -> float:
    page.get_by_label(label, exact=True).first.fill(str(text))
    return _timed(page, chart, lambda: page.keyboard.press(key))


def _beside(browser: Browser, ours: str, plain: str) -> Iterator[list[str]]:
    pages = {STABLE: _open(browser, ours), CHART: _open(browser, plain)}
    waits = [
        [_enter(page, "Fight scenes", 84 + turn % 9, chart) for chart, page in pages.items()]
        for turn in range(85)
    ]
    for average in statistics.median, statistics.mean:  # the plain app's waits fall in two groups
        times = map(average, zip(*waits[5:], strict=True))
        yield [f"Enter in a scene count, {average.__name__}", *versus(*times)]
    plain_edit, page = statistics.median(turn[1] for turn in waits[5:]), pages[STABLE]
    x, y = grip(page, "Action")
    moves = [
        _timed(page, STABLE, lambda n=n: page.mouse.move(x - 8 * (n % 2) - 2, y))
        for n in range(1, 42)
    ]
    yield ["Dragging a count, beside that Enter", *versus(statistics.median(moves), plain_edit)]
    for page in pages.values():
        page.close()

    def opening(url: str) -> float:
        with _open(browser, url) as page:
            return page.evaluate("window.opened") / 1000

    waits = [[opening(f"{ours}?fights=57&kisses=55"), opening(plain)] for _ in range(11)]
    yield [
        "Opening a link, empty cache",
        *versus(*map(statistics.median, zip(*waits, strict=True))),
    ]


def _edits(browser: Browser, url: str) -> Iterator[list[str]]:
    def row(name: str, once: Callable[[int], float], turns: int = 11) -> list[str]:
        return [name, duration(statistics.median(map(once, range(turns))))]

    def paste(text: str) -> float:
        return _enter(page, "Input vector", text, STABLE, "Control+Enter")

    def click(turn: int) -> float:
        box = page.locator(MAP).bounding_box()
        spot = box["x"] + 150 + 45 * turn, box["y"] + 100
        page.mouse.move(*spot)
        return _timed(page, MAP, lambda: (page.mouse.down(), page.mouse.up()))

    def edit(turn: int) -> float:
        return _enter(page, "fights, row 2", 20 + turn, MAP)

    def upload(rows: int, turn: int) -> float:
        with TemporaryDirectory() as folder:
            films(rows, seed=turn).to_csv(path := Path(folder, "films.csv"), index=False)
            chooser = page.locator("input[type=file]").first
            return _timed(page, MAP, lambda: chooser.set_input_files(path))

    with _open(browser, f"{url}?tab=vector") as page:
        yield row("Vector: new numbers", lambda n: paste(f"100, 101, {99 + n / 2}"))
        yield row("Vector: temperature", lambda n: _enter(page, "Temperature", 2 + n, STABLE))
        yield row("Vector: 128,256 pasted values", lambda n: paste(vocabulary(128_256, n)), 3)
    with _open(browser, f"{url}?tab=train&table=synthetic") as page:
        yield row("Train: edit a cell", edit)
        yield row("Train: click the map", click)
        yield row("Train: upload 1,000 rows", lambda n: upload(1000, n), 3)
        yield row("Train: upload 150,000 rows", lambda n: upload(150_000, n), 3)
        yield row("Train: click the map of 150,000 rows", click)

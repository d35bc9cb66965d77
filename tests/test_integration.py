"""The app as Community Cloud serves it, in Firefox, and its downloads in LibreOffice."""

import re
import subprocess
import sys
import time

import pytest

from tests.browsing import FILMS, bar, box, button, shared_link, verdict
from tests.serving import STREAMLIT_RUN, chromium, serve
from tests.test_tables import results_of
from tests.tools import need, need_browser, need_program

# The outer page stands in for Community Cloud's: it gives the frame its query, and follows the
# frame's messages to keep its own address up to date.
HOST = """<!doctype html><body style="margin: 0"><script>
const frame = Object.assign(document.createElement("iframe"), {src: "/~/app/" + location.search});
frame.style = "width: 100vw; height: 100vh; border: 0";
frame.sandbox = "allow-forms allow-same-origin allow-scripts allow-downloads";
document.body.append(frame);
onmessage = ({data}) =>
  data.type === "SET_QUERY_PARAM" && history.replaceState(null, "", "/" + data.queryParams);
</script>"""


def test_in_an_iframe_under_a_sub_path(expect):
    need_browser()
    with serve(base="~/app") as server, chromium() as browser:
        root = server.url.removesuffix("~/app/")

        def framed(address):
            page = browser.new_page(viewport={"width": 1200, "height": 800})
            outer = lambda url: url.partition("?")[0] == root  # noqa: E731
            page.route(outer, lambda route: route.fulfill(content_type="text/html", body=HOST))
            page.goto(address)
            return page, page.frame_locator("iframe")

        page, app = framed(root + "?fights=87")
        expect(verdict(app)).to_have_text("Love story, 73.1%")
        box(app, "Kiss scenes").fill("85")
        box(app, "Kiss scenes").press("Enter")
        expect(page).to_have_url(root + "?fights=87&kisses=85")
        link = shared_link(app)
        assert link == page.url
        expect(bar(framed(link)[1], "Stable softmax: Action 88.1%")).to_be_visible()
        page.evaluate("history.back()")
        expect(verdict(app)).to_have_text("Love story, 73.1%")

        app.get_by_role("tab", name="Train").click()
        file = {"name": "f.csv", "mimeType": "text/csv", "buffer": FILMS.encode()}
        app.locator("input[type=file]").set_input_files(file)
        expect(verdict(app)).to_contain_text("New: Action")
        page.wait_for_url("**held=*")
        page.reload()
        expect(verdict(app)).to_contain_text("New: Action")
        with page.expect_download() as download:
            button(app, "Table CSV").click()
        assert download.value.path().read_text("utf-8-sig") == FILMS


def test_the_first_screen_an_edit_and_a_drag_in_firefox():
    webdriver = need("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = need_program("firefox-esr")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(need_program("geckodriver"))
    with serve() as server, webdriver.Firefox(options, service) as firefox:
        firefox.set_window_size(1366, 900)
        firefox.implicitly_wait(30)
        firefox.get(server.url)

        def labelled(label):
            return firefox.find_element("css selector", f"[aria-label='{label}']")

        assert labelled("Naive softmax: Action ✗ NaN").is_displayed()
        assert labelled("Stable softmax: Action 88.1%").is_displayed()
        keys = webdriver.Keys
        labelled("Fight scenes").click()
        labelled("Fight scenes").send_keys(keys.END, keys.BACKSPACE * 2, "87", keys.ENTER)
        assert labelled("Naive softmax: Love story 73.1%").is_displayed()
        hand = webdriver.ActionChains(firefox)
        hand.click_and_hold(labelled("Drag Love story")).move_by_offset(60, 0).perform()
        assert labelled("Naive softmax: Love story ✗ NaN").is_displayed()
        assert firefox.find_element("css selector", ".verdict").text == "Love story, >99.9%"


@pytest.mark.parametrize("separator", [",", ";"])
def test_libreoffice_shows_accents_and_runs_no_title(separator, tmp_path):
    titles = ["Amélie", "泰坦尼克号", "=1+1", "+2+3", "@SUM(1)", "-4+5"]
    lines = [
        f"{title},{i},{9 - i},{'Comédie' if i > 2 else '=2*3'}" for i, title in enumerate(titles)
    ]
    table = "\n".join(["title,a,b,genre", *lines]).replace(",", separator)
    (tmp_path / "results.csv").write_bytes(results_of(table).for_excel())
    office = [need_program("soffice"), f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"]
    # Only the separator is given, as in the import dialog: the encoding is left to LibreOffice.
    reading = f"--infilter=CSV:{ord(separator)},34"
    command = [*office, "--headless", reading, "--convert-to", "xlsx", "results.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    header, *rows = need("openpyxl").load_workbook(tmp_path / "results.xlsx").active.iter_rows()
    assert [cell.value for cell in header[:2]] == ["title", "a"] and header[-1].value == "p_Comédie"
    assert [row[0].value.removeprefix("'") for row in rows] == titles
    assert {row[column].data_type for row in rows for column in (0, 3, 4)} == {"s"}
    assert [row[1].value for row in rows] == [*range(6)]


def test_leaving_frees_the_table(expect, tmp_path):
    need_browser()
    script = tmp_path / "counted.py"
    script.write_text(
        "import streamlit as st\nfrom movieclf.ui import capacity, page\n"
        "capacity.PATROL = 0.2\npage.main()\nst.text(f'{capacity.claimed() // 10**6} MB held')\n"
    )
    with (
        serve((*STREAMLIT_RUN, str(script)), env={"PYTHONPATH": ":".join(sys.path)}) as server,
        chromium() as browser,
    ):
        watcher, viewer = browser.new_page(), browser.new_page()
        for page in watcher, viewer:
            page.goto(server.url + "?tab=train")
        table = (FILMS + "Filler,50,4,Action\n" * 60_000).encode()
        viewer.locator("input[type=file]").set_input_files(
            {"name": "f.csv", "mimeType": "text/csv", "buffer": table}
        )
        expect(viewer.get_by_text(re.compile("^[1-9] MB held"))).to_be_visible()
        viewer.close()
        time.sleep(3)
        watcher.get_by_role("tab", name="Film").click()
        expect(verdict(watcher)).to_have_text("Action, 88.1%")
        expect(watcher.get_by_text("0 MB held")).to_be_visible()

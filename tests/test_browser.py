"""The page in a real browser, against a real server."""

import csv
import io
from urllib.parse import quote

import pytest

from movieclf import Model
from tests.serving import chromium, edit_cell, serve, settle
from tests.tools import need, need_browser

MAP = "[aria-label^='The likeliest genre']"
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
        yield server.url, browser


@pytest.fixture
def visit(site):
    """Open a link as a new viewer. No visit may make an outside request or raise an error."""
    url, browser = site
    pages, faults = [], []

    def outside(route):
        faults.append(route.request.url)
        route.abort()

    def open_link(link="", width=1366, theme="light"):
        page = browser.new_page(viewport={"width": width, "height": 768}, color_scheme=theme)
        pages.append(page)
        page.route(lambda address: not address.startswith(url), outside)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(link if link.startswith(url) else url + link)
        page.wait_for_selector("h1")
        settle(page)
        return page

    yield open_link
    for page in pages:
        faults += page.get_by_test_id("stException").all_inner_texts()
        page.close()
    assert not faults


def verdict(page):
    return page.locator(".verdict:visible")


def enter(page, label, text, key="Enter"):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press(key)
    settle(page)


def upload(page, text, name="mine.csv", where=".st-key-extras"):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator(f"{where} input[type=file]").set_input_files(file)
    settle(page)


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).first.click()
    return download.value.path().read_bytes()


def test_the_whole_answer_is_on_the_first_screen(visit, expect):
    page = visit()
    expect(verdict(page)).to_have_text("Action, 88.1%")
    for label in "Action ✗ NaN", "Action 88.1%", "Love story 11.9%":
        expect(page.locator(f"svg [aria-label='{label}']")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("exp(90) is above")).to_be_in_viewport(ratio=1)
    page.get_by_text("(14, 37)").click()
    expect(verdict(page)).to_have_text("Love story, >99.9%")


def test_reload_back_forward_and_share(visit, expect):
    page = visit()
    enter(page, "Fight scenes", "87")
    page.get_by_role("tab", name="Vector").click()
    enter(page, "Input vector", "-17 -16.5", "Control+Enter")
    page.get_by_role("radio", name="float16", exact=True).click()
    failing = "Naive softmax fails: exp underflows"
    expect(verdict(page)).to_have_text(failing)
    settle(page)
    page.get_by_role("button", name="Share link").click()
    expect(verdict(visit(page.get_by_test_id("stCode").inner_text().strip()))).to_have_text(failing)
    for step, shown in [
        (page.go_back, "Both are right"),
        (page.go_back, "Naive softmax fails: exp overflows"),
        (page.go_back, "Love story, 73.1%"),
        (page.go_back, "Action, 88.1%"),
        (page.go_forward, "Love story, 73.1%"),
        (page.reload, "Love story, 73.1%"),
    ]:
        step()
        expect(verdict(page)).to_have_text(shown)
    expect(page.get_by_label("Fight scenes", exact=True)).to_have_value("87")


def test_back_pressed_quickly_does_not_bounce(visit, expect):
    page = visit()
    first = page.url
    for fights in "10", "20", "30":
        enter(page, "Fight scenes", fights)
    for _ in range(3):
        page.go_back()
    settle(page)
    expect(verdict(page)).to_have_text("Action, 88.1%")
    assert page.url == first


def test_quick_edits_all_count(visit, expect):
    page = visit("?fights=0&kisses=8")
    for _ in range(8):
        page.get_by_label("Fight scenes", exact=True).press("ArrowUp")
    expect(verdict(page)).to_contain_text("A tie")
    settle(page)
    assert "fights=8" in page.url


def test_an_example_by_keyboard_alone(visit, expect):
    page = visit()

    def tab_to(name):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent").startswith(name):
                page.keyboard.press("Enter")
                return settle(page)
        return pytest.fail(f"Tab does not reach {name}")

    for name in "Examples", "Zeros without NaN", "Show the answer":
        tab_to(name)
    expect(verdict(page)).to_contain_text("the sum overflows")
    assert "example=zeros" in page.url


def test_users_text_stays_text(visit, expect):
    text = "![x](http://127.0.0.1:9/x.png)<img src=x>'\\ :red[a.b]"
    page = visit(f"?x=1,2&b=0&names={quote(text)},b&t={quote(text)}&answer={quote(text)}")
    expect(page.locator(".cells").first).to_contain_text(text)
    expect(page.get_by_test_id("stAlert").first).to_contain_text(text[:30])
    expect(page.locator(".role-mark.mark-line")).to_have_count(2)
    upload(train := visit("?tab=train"), FILMS.replace("fights", text).replace("Action", text))
    expect(verdict(train)).to_contain_text(text)
    expect(train.locator(f"{MAP} .role-mark.mark-rect")).to_be_visible()
    for shown in page, train:
        assert not shown.locator(
            "[role=tabpanel] :is(img, a[href]), [role=alert] :is(img, a)"
        ).count()


def test_hovering_a_sweep_reads_values_with_no_round_trip(visit, expect):
    page = visit("?b=-100")
    chart = page.locator("[aria-label^='The probabilities against b']")
    chart.scroll_into_view_if_needed()
    page.context.set_offline(True)
    chart.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text("88.1%")


def test_the_worked_solution_and_a_chart_download(visit):
    page = visit()
    page.get_by_test_id("stVegaLiteChart").first.hover()
    assert downloaded(page, "Download as PNG").startswith(b"\x89PNG")
    page.get_by_text("Download the worked solution").click()
    assert rb"\frac{0.1353}{1.135}" in downloaded(page, "Markdown with LaTeX")


def test_an_edit_retrains_and_travels_in_the_link(visit, expect):
    page = visit("?tab=train")
    before = verdict(page).inner_text()
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Add row")).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)  # it is not safe
    edit_cell(page, 2, 260, "2").press("Enter")
    expect(verdict(page)).to_contain_text("Test 1: Love story")
    edit_cell(page, 0, 260, "many").press("Enter")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Row 2, column fights: many is not")
    edit_cell(page, 0, 260, "40").press("Enter")
    expect(verdict(page)).to_contain_text("Test 1: Love story")
    settle(page)
    expect(verdict(visit(page.url))).to_have_text(verdict(page).inner_text())
    page.get_by_role("button", name="Undo all edits").click()
    expect(verdict(page)).to_have_text(before)


def test_a_click_classifies_a_spot_or_a_film_and_the_slider_replays(visit, expect):
    page = visit("?tab=train")
    cells, films = (
        page.locator(f"{MAP} .role-mark.mark-{m}").first.locator("path") for m in ("rect", "symbol")
    )
    cells.last.click()
    expect(verdict(page)).to_contain_text("This spot: Action")
    films.nth(1).click()
    expect(verdict(page)).to_contain_text("Example 2: Love story")
    cells.last.click()
    expect(verdict(page)).to_contain_text("This spot: Action")
    page.get_by_text("Replay the training").click()
    page.get_by_role("slider").press("Home")
    expect(verdict(page)).to_contain_text("A tie, 50.0%")


def test_a_click_beyond_the_largest_count_stops_at_it(visit, expect):
    page = visit("?tab=train&films=" + quote("t,a,b,g\nP,1e100,9,A\nQ,-1e100,9,B"))
    page.locator(f"{MAP} .role-mark.mark-rect").first.locator("path").last.click()
    expect(verdict(page)).to_contain_text("This spot: A")
    assert float(page.get_by_label("a", exact=True).input_value()) == 1e100


def test_an_upload_survives_other_tabs_and_classifies_a_second_file(visit, expect):
    page = visit("?tab=train")
    upload(page, FILMS + "Filler,50,4,Action\n" * 300)
    expect(page.get_by_text("the link leaves it out")).to_be_visible()
    for tab, shown in ("Film", "88.1%"), ("Train", "New: Action"):
        page.get_by_role("tab", name=tab).click()
        expect(verdict(page)).to_contain_text(shown)
    assert Model.from_json(downloaded(page, "Model JSON")).genres == ["Action", "Romance"]
    assert downloaded(page, "Table CSV").decode("utf-8-sig").startswith(FILMS)

    page.get_by_text("Classify a second file").click()
    upload(page, "KISSES,name,Fights\n60,=2+2,1\n", "second.csv", ".st-key-result")
    text = downloaded(page, "second file's results").decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["name"], row["predicted"]) == ("'=2+2", "Romance")
    expect(visit(page.url).get_by_test_id("stAlert")).to_contain_text("too long to carry the table")


def test_the_reading_can_be_corrected_and_an_upload_waits_until_cleared(visit, expect):
    def choose(label, option):
        page.get_by_role("combobox", name=label).click()
        page.get_by_role("option", name=option, exact=True).click()
        settle(page)

    page = visit("?tab=train")
    upload(
        page,
        "title,a,b,size,mood\nP,9,1,big,sad\nQ,8,2,big,glad\nR,1,9,small,sad\nS,2,7,small,glad",
    )
    expect(page.get_by_test_id("stAlert")).to_contain_text("Choose the genre column")
    expect(page.get_by_role("combobox", name="Genre column")).to_be_in_viewport(ratio=1)
    choose("Genre column", "size")
    expect(verdict(page)).to_contain_text("P: big")
    choose("Table", "Machine Learning in Action")
    expect(verdict(page)).to_contain_text("Query: Romance")
    choose("Table", "mine.csv")
    expect(verdict(page)).to_contain_text("P: big")
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(verdict(page)).to_contain_text("Test 1: Action")
    settle(page)
    assert page.url.endswith("?tab=train")


def test_presenting_keeps_the_inputs_and_the_result(visit, expect):
    page = visit("?present=1")
    expect(page.get_by_text("exp(90) is above")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Fight scenes", exact=True)).to_be_visible()
    expect(page.get_by_text("The steps")).to_have_count(0)
    assert verdict(page).evaluate("e => parseFloat(getComputedStyle(e).fontSize)") >= 40


@pytest.mark.parametrize(("width", "theme"), [(390, "dark"), (1366, "light")])
@pytest.mark.parametrize(
    "link", ["?b=1", "?x=[[0.123456789,-1e9,3],[1,2,3]]&t=0.07&dtype=float16", "?tab=train&step=1"]
)
def test_nothing_scrolls_sideways_and_every_chart_is_described(visit, link, width, theme):
    page = visit(link, width, theme)
    page.wait_for_selector("svg.marks")
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    spill = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    assert page.locator(".pair > div, .stHtml").evaluate_all(spill) == []
    for chart in page.get_by_test_id("stVegaLiteChart").all():
        assert len(chart.get_attribute("aria-label")) > 20

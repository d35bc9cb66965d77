"""The Film and Vector tabs, the lecture and the address, in a real browser."""

import re
from urllib.parse import quote

import pytest

from tests.browsing import (
    FILMS,
    answers_held_back,
    bar,
    box,
    button,
    downloaded,
    enter,
    shared_link,
    stalled,
    upload,
    verdict,
)
from tests.serving import grip, settle


@pytest.mark.parametrize("size", [(1366, 768), (390, 780), (760, 560)])
@pytest.mark.parametrize(
    ("link", "bars"),
    [
        ("", ["Naive softmax: Love story 0%", "Stable softmax: Love story 11.9%"]),
        ("?x=1,2,3&b=100", ["Naive softmax: x2 ✗ NaN", "Stable softmax: x2 66.5%"]),
        ("?x=1,2,3&b=100&present=1", ["Naive softmax: x2 ✗ NaN", "Stable softmax: x2 66.5%"]),
    ],
)
def test_the_verdict_and_both_methods_are_on_the_first_screen(visit, expect, link, bars, size):
    page = visit(link, size)
    for part in verdict(page), *(bar(page, reading) for reading in bars):
        expect(part).to_be_in_viewport(ratio=1)


def test_the_bars_are_as_long_as_their_probabilities(visit):
    page = visit("?fights=3&kisses=1")
    widths = [
        [rect.bounding_box()["width"] for rect in layer.locator("path").all()]
        for layer in page.locator(".st-key-bars .role-mark.mark-rect").all()[:2]
    ]
    shares = [length / room for room, length in zip(*widths, strict=True)]
    assert shares == pytest.approx([0.881, 0.119] * 2, abs=0.01)


def test_a_drag_needs_no_server_and_back_undoes_it(visit, expect):
    page = visit()
    sent = []
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.on("Network.webSocketFrameSent", sent.append)
    x, y = grip(page, "Action")
    page.mouse.move(x - 150, y, steps=5)
    expect(bar(page, "Naive softmax: Love story >99.9%")).to_be_visible()
    expect(verdict(page)).to_have_text("Love story, >99.9%")
    expect(page.locator(".heads b")).to_have_text(["✓ right", "✓ right"])
    expect(page.get_by_text("exp(90) is above")).to_be_hidden()
    page.mouse.move(x + 40, y, steps=5)
    expect(page.locator(".heads b")).to_have_text(["✗ exp overflows", "✓ right"])
    expect(bar(page, "Stable softmax: Action >99.9%")).to_be_visible()
    assert not sent
    value = page.get_by_role("slider", name="Drag Action").get_attribute("aria-valuenow")
    page.mouse.up()
    expect(box(page, "Fight scenes")).to_have_value(value)
    expect(page.get_by_text(f"exp({value}) is above")).to_be_visible()
    settle(page)
    assert sent and page.url.endswith(f"?fights={value}")
    page.go_back()
    expect(bar(page, "Stable softmax: Action 88.1%")).to_be_visible()
    expect(verdict(page)).to_have_text("Action, 88.1%")


def test_handles_answer_the_keyboard_and_a_finger(visit, expect):
    page = visit(size=(390, 780), has_touch=True)
    for _ in range(3):
        page.get_by_role("slider", name="Drag Action").press("ArrowLeft")
    expect(box(page, "Fight scenes")).to_have_value("87")
    expect(bar(page, "Naive softmax: Love story 73.1%")).to_be_visible()
    place = page.get_by_role("slider", name="Drag shift").bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, left in ("touchStart", 0), ("touchMove", 60), ("touchMove", 170), ("touchEnd", None):
        points = [] if left is None else [{"x": place["x"] + 9 - left, "y": place["y"] + 9}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".heads b").first).to_have_text("✗ exp underflows")
    expect(page.get_by_text("and 0 / 0 is NaN")).to_be_visible()


def test_one_click_sets_the_best_shift_and_one_resets_it(visit, expect):
    page = visit("?x=1000,1001&answer=nan,nan")
    button(page, "b = −max").click()
    expect(box(page, "Shift b")).to_have_value("-1001")
    expect(page.locator(".heads > div").first).to_contain_text("softmax(x + b)✓ right")
    page.get_by_role("tab", name="Film").click()
    expect(bar(page, "Naive softmax: Action ✗ NaN")).to_be_visible()  # that b was the vector's
    page.get_by_role("tab", name="Vector").click()
    settle(page)  # until the run ends, the Film tab's box is there too
    expect(box(page, "What your code printed for these scores")).to_have_value("nan,nan")
    button(page, "Reset b").click()
    expect(verdict(page)).to_have_text("Naive softmax fails: exp overflows")
    page.get_by_role("slider", name="Drag temperature").press("End")
    expect(box(page, "Temperature")).to_have_value("1000")
    expect(verdict(page)).to_have_text("Both are right")


def test_reload_back_forward_and_share(visit, expect):
    page = visit(permissions=["clipboard-read"])
    enter(page, "Fight scenes", "87")
    page.get_by_role("tab", name="Vector").click()
    enter(page, "Input vector", "-17 -16.5", "Control+Enter")
    page.get_by_role("radio", name="float16", exact=True).click()
    failing = "Naive softmax fails: exp underflows"
    expect(verdict(page)).to_have_text(failing)
    settle(page)
    button(page, "Share link").press("Enter")
    page.keyboard.press("Enter")  # Copy has the focus
    expect(verdict(visit(page.evaluate("navigator.clipboard.readText()")))).to_have_text(failing)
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
    expect(box(page, "Fight scenes")).to_have_value("87")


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


def test_quick_edits_all_count_and_1e3_is_a_thousand(visit, expect):
    page = visit("?fights=0&kisses=8")
    for _ in range(8):
        box(page, "Fight scenes").press("ArrowUp")
    expect(verdict(page)).to_contain_text("A tie")
    box(page, "Fight scenes").select_text()
    page.keyboard.type("1e3\n")
    expect(page.get_by_text("exp(1000) is above")).to_be_visible()
    enter(page, "Kiss scenes", "-5")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Kiss scenes: -5 is not")
    expect(verdict(page)).to_have_count(0)


def test_uploaded_scores_stay_out_of_the_address_and_survive_a_reload(visit, expect):
    page = visit("?tab=vector")
    upload(page, "77.25\n78.25\n", "scores.txt")
    page.reload()
    expect(bar(page, "Stable softmax: x1 73.1%")).to_be_visible()
    enter(page, "Temperature", "2")
    assert "77" not in page.url.partition("?")[2].partition("held=")[0]
    expect(bar(visit(shared_link(page)), "Stable softmax: x1 62.2%")).to_be_visible()
    expect(visit(page.url).get_by_test_id("stAlert")).to_contain_text("does not carry the numbers")


def test_an_example_by_keyboard_leaves_nothing_behind_and_takes_nothing_along(visit, expect):
    page = visit("?answer=0.5,0.5&b=-3")
    button(page, "Examples").press("Enter")
    for key in ["ArrowDown"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".lecture")).to_contain_text("Two scores that just fit6 of 9")
    button(page, "Show the answer").press("Enter")
    expect(verdict(page)).to_contain_text("the sum overflows")
    settle(page)
    assert page.url.endswith("?example=zeros&reveal=1")
    page.get_by_role("tab", name="Film").click()
    expect(page.get_by_role("radio", name="float32")).to_be_checked()


def test_a_clicker_goes_through_the_lecture(visit, expect):
    page = visit("?present=1")
    for key, place, shown in [
        ("PageDown", "1 of 9", "Predict first"),
        ("ArrowRight", "1 of 9", "x / sum(x) is not the softmax"),
        ("PageDown", "2 of 9", "Predict first"),
        ("PageUp", "1 of 9", "x / sum(x) is not the softmax"),
    ]:
        page.keyboard.press(key)
        expect(verdict(page)).to_have_text(shown)
        expect(page.locator(".lecture span")).to_have_text(place)
    for _ in range(6):  # faster than the server answers
        page.keyboard.press("PageDown")
    expect(page.locator(".lecture")).to_contain_text("Scores in the thousands4 of 9")
    enter(page, "Input vector", "5, 6", "Control+Enter")
    page.get_by_text("Why the shift is allowed").click()
    expect(page.locator(".katex")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(page.locator(".lecture span")).to_have_text("5 of 9")


def test_what_the_class_reads_scales_with_the_screen(visit, expect):
    heights = []
    for size in (1024, 768), (1920, 1080):
        page = visit("?example=gpt2&reveal=1&present=1", size)
        parts = bar(page, "Stable softmax: long 7.3%"), page.locator(".question"), verdict(page)
        for part in parts:
            expect(part).to_be_in_viewport(ratio=1)
        heights.append(parts[0].bounding_box()["height"])
    assert heights[0] >= 17 and heights[1] > 1.3 * heights[0]


def test_users_text_stays_text(visit, expect):
    text = "![x](http://127.0.0.1:9/x.png)<img src=x>'\\ :red[a.b]"
    page = visit(f"?x=1,2&names={quote(text)},b&t={quote(text)}&answer={quote(text)}")
    expect(page.locator(".cells").first).to_contain_text(text)
    expect(page.get_by_test_id("stAlert").first).to_contain_text(text[:30])
    upload(train := visit("?tab=train"), FILMS.replace("fights", text).replace("Action", text))
    expect(verdict(train)).to_contain_text(text)
    expect(train.locator(".st-key-map image")).to_be_visible()
    for shown in page, train:
        assert not shown.locator(":is([role=tabpanel], [role=alert]) :is(img, a[href])").count()


def test_a_download_has_what_was_typed_without_enter(visit):
    page = visit("?x=[[90,88],[1,2]]")
    page.get_by_text("Download the worked solution").click()
    assert rb"\frac{0.1353}{1.135}" in downloaded(page, "Markdown with LaTeX")
    box(page, "Shift b").fill("-7")
    assert b"shift b -7" in downloaded(page, "Markdown with LaTeX")
    box(page, "Row").fill("1")
    assert "Row 1. Both are right" in downloaded(page, "Whole report").decode()
    settle(page)
    page.get_by_test_id("stVegaLiteChart").hover()
    settle(page)  # the toolbar slides out
    assert downloaded(page, "Download as PNG").startswith(b"\x89PNG")


@pytest.mark.parametrize(("width", "theme"), [(390, "dark"), (1366, "light")])
@pytest.mark.parametrize(
    "link", ["?b=1", "?x=[[0.123456789,-1e9,3],[1,2,3]]&t=0.07&dtype=float16", "?tab=train&step=1"]
)
def test_nothing_scrolls_sideways_and_every_chart_is_described(visit, link, width, theme):
    page = visit(link, (width, 768), color_scheme=theme)
    page.wait_for_selector("svg.marks")
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    spill = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    assert page.locator(".pair > div, .stHtml").evaluate_all(spill) == []
    for chart in page.get_by_test_id("stVegaLiteChart").all():
        assert len(chart.get_attribute("aria-label")) > 20


def test_a_busy_server_loses_neither_of_two_moves(visit, site, expect):
    page = visit("?fights=50&kisses=40")
    with stalled(site):
        for name in "Action", "Love story":
            page.get_by_role("slider", name=f"Drag {name}").press("ArrowRight")
        page.wait_for_timeout(800)
        button(page, "Present").click()
        page.wait_for_timeout(100)
    expect(page).to_have_url(re.compile("fights=51&kisses=41.*present"))


def test_the_title_icon_and_width_outlast_an_edit_and_back(visit):
    def looks():
        icon = page.locator("link[rel~=icon]").get_attribute("href")
        return page.title(), icon, page.locator(".top").bounding_box()["width"]

    page = visit()
    before = looks()
    assert before[0] == "movieclf: see softmax break" and before[2] > 1200
    enter(page, "Fight scenes", "7")
    assert looks() == before
    page.go_back()
    settle(page)
    assert looks() == before


def test_a_box_that_is_behind_does_not_undo_a_move(visit):
    page = visit("?fights=50&kisses=40")
    with answers_held_back(page):
        for name in "Action", "Action", "Love story":
            page.get_by_role("slider", name=f"Drag {name}").press("ArrowRight")
            page.wait_for_timeout(900)
    assert page.url.endswith("?fights=52&kisses=41")


def test_a_box_that_is_behind_does_not_leave_the_lecture(visit, expect):
    page = visit("?example=gpt2&present=1")
    with answers_held_back(page):
        for _ in range(4):
            page.keyboard.press("PageUp")
            page.wait_for_timeout(600)
    expect(page.locator(".lecture span")).to_have_text("7 of 9")


def test_boxes_that_load_after_the_first_move_still_get_their_values(visit, expect):
    page, late = visit("?fights=12&kisses=10&dtype=float16"), []
    page.route(re.compile("/(ButtonGroup|NumberInput)[^/]*js"), lambda route: late.append(route))
    page.reload(wait_until="commit")
    page.get_by_role("slider", name="Drag Action").press("ArrowRight")
    expect(page).to_have_url(re.compile("fights=13"))
    assert len(late) >= 2
    for route in late:
        route.continue_()
    expect(box(page, "Kiss scenes")).to_have_value("10")
    expect(page.get_by_role("radio", name="float16", exact=True)).to_be_checked()
    page.go_back()
    expect(box(page, "Fight scenes")).to_have_value("12")
    assert page.url.endswith("?fights=12&kisses=10&dtype=float16")


def test_a_box_that_is_behind_does_not_undo_a_move_or_a_film_at_the_next_edit(visit):
    page = visit("?fights=50&kisses=40")
    with answers_held_back(page):
        page.get_by_role("slider", name="Drag Action").press("ArrowRight")
        page.wait_for_timeout(900)
        enter(page, "Kiss scenes", "7")
    assert page.url.endswith("?fights=51&kisses=7")
    enter(page, "Fight scenes", "50")  # now the old value is meant
    assert page.url.endswith("?fights=50&kisses=7")
    with answers_held_back(page):
        page.get_by_role("combobox", name="A film from the exercise").click()
        page.get_by_role("option", name="Test 1:").click()
        page.wait_for_timeout(900)
        page.get_by_role("radio", name="float64").click()
        page.wait_for_timeout(600)
    assert page.url.endswith("?fights=78&kisses=15&dtype=float64")

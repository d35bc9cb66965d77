"""The Train tab in a real browser."""

import csv
import io
from urllib.parse import quote

from movieclf import Model
from tests.browsing import (
    FILMS,
    answers_held_back,
    box,
    button,
    downloaded,
    enter,
    shared_link,
    stalled,
    upload,
    verdict,
)
from tests.serving import settle
from tests.test_link import hundred_films


def table_csv(page):
    return downloaded(page, "Table CSV").decode("utf-8-sig")


def choose(page, label, option):
    page.get_by_role("combobox", name=label).scroll_into_view_if_needed()
    settle(page)  # a list closes if the page scrolls under it
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def click_the_map(page, across, up):
    plane = page.locator(".st-key-map image").bounding_box()
    page.mouse.click(plane["x"] + across * plane["width"], plane["y"] + (1 - up) * plane["height"])


def test_an_edit_retrains_and_travels_in_the_address(visit, expect):
    page = visit("?tab=train")
    before = verdict(page).inner_text()
    enter(page, "fights, row 4", "2")
    expect(verdict(page)).to_contain_text("Test 1: Love story")
    enter(page, "fights, row 2", "many")
    expect(page.get_by_test_id("stAlert")).to_contain_text("Row 2, column fights: many is not")
    assert "Example 1,many,15" in table_csv(page)
    box(page, "fights, row 2").fill("40")
    assert "Example 1,40,15" in table_csv(page)  # with no Enter
    expect(verdict(page)).to_contain_text("Test 1: Love story")
    expect(verdict(visit(page.url))).to_have_text(verdict(page).inner_text())
    button(page, "Undo all edits").click()
    expect(verdict(page)).to_have_text(before)
    expect(box(page, "fights, row 2")).to_have_value("105")


def test_no_keystroke_of_a_new_row_is_lost(visit):
    page = visit("?tab=train&table=book")
    for pause, title in (600, "Heat"), (120, "Ronin"), (0, "Speed"):
        button(page, "Add a film").click()
        for cell in title, "60", "2", "Action":
            page.keyboard.type(cell, delay=pause / 10)
            page.keyboard.press("Tab")
            page.wait_for_timeout(pause)
    button(page, "Delete row 2").click()
    lines = table_csv(page).splitlines()
    assert lines[-3:] == [f"{title},60,2,Action" for title in ("Heat", "Ronin", "Speed")]
    assert lines[1].startswith("Film 2,")


def test_a_busy_server_loses_no_edit(visit, site):
    page = visit("?tab=train")
    for fights in "41", "42", "43", "44":
        with page.expect_download() as download, stalled(site):
            box(page, "fights, row 2").fill(fights)
            button(page, "Table CSV").click(delay=100)
            page.wait_for_timeout(100)
        assert f"Example 1,{fights},15" in download.value.path().read_text()
        settle(page)


def test_a_click_that_overtakes_the_new_address_is_not_taken_for_back(visit, expect):
    page = visit("?tab=train")
    with page.expect_download() as download, answers_held_back(page):
        enter(page, "fights, row 2", "41")
        page.wait_for_timeout(1500)
        button(page, "Table CSV").click()
        page.wait_for_timeout(500)
    assert "Example 1,41,15" in download.value.path().read_text()
    expect(box(page, "fights, row 2")).to_have_value("41")


def test_on_a_busy_server_an_edit_stays_with_its_own_table(visit, site, expect):
    page = visit("?tab=train")
    upload(page, FILMS)
    with stalled(site):
        box(page, "fights, row 2").fill("41")
        button(page, "Clear").click(delay=100)
        page.wait_for_timeout(100)
    expect(box(page, "title, row 2")).to_have_value("Example 1")
    assert "Brawl" not in table_csv(page)


def test_an_upload_is_kept_whole_by_reload_back_and_share_but_not_by_the_address(visit, expect):
    page, films = visit("?tab=train"), hundred_films()
    addresses = []
    page.on("framenavigated", lambda frame: addresses.append(frame.url))
    upload(page, films)
    choose(page, "Title column", "director")
    enter(page, "kisses, row 2", "777")
    edited = table_csv(page)
    assert ",777," in edited and edited.splitlines()[2:] == films.splitlines()[2:]
    director = films.splitlines()[1].split(",")[2]
    page.get_by_role("spinbutton", name="fights").fill("12345")
    page.keyboard.press("Enter")
    settle(page)

    page.reload()
    expect(verdict(page)).to_contain_text(f"{director}, changed")
    assert table_csv(page) == edited
    other = visit(shared_link(page))
    expect(verdict(other)).to_have_text(verdict(page).inner_text())
    assert table_csv(other) == edited
    for shown in "777", films.splitlines()[1].split(",")[4]:
        page.go_back()
        expect(verdict(page)).to_contain_text(f"{director}: ")
        expect(box(page, "kisses, row 2")).to_have_value(shown)
    assert table_csv(page) == films
    assert addresses and all(len(url) < 130 and "at=" not in url for url in addresses)
    expect(visit(page.url).get_by_test_id("stAlert")).to_contain_text("does not carry the table")


def test_a_click_classifies_a_spot_or_a_film_even_twice(visit, expect):
    page = visit("?tab=train")
    for _ in range(2):
        click_the_map(page, 0.9, 0.6)
        expect(verdict(page)).to_contain_text("This spot: Action")
        settle(page)
        assert abs(int(box(page, "fights").input_value()) - 100) <= 1
        page.locator(".st-key-map .role-mark.mark-symbol").nth(1).locator("path").nth(1).click()
        expect(verdict(page)).to_contain_text("Example 2: Love story")
        settle(page)


def test_a_click_beyond_the_largest_count_stops_at_it(visit, expect):
    page = visit("?tab=train&films=" + quote("t,a,b,g\nP,1e100,9,A\nQ,-1e100,9,B"))
    click_the_map(page, 0.99, 0.1)
    expect(verdict(page)).to_contain_text("This spot: A")
    assert float(box(page, "a").input_value()) == 1e100


def test_the_replay_plays_in_the_browser_and_closing_it_returns_to_the_model(visit, expect):
    page = visit("?tab=train&table=synthetic")
    trained, image = verdict(page).inner_text(), page.locator(".st-key-map image")
    button(page, "Replay the training").click()
    expect(verdict(page)).to_have_text("A1: A tie, 33.3%")
    expect(page.locator(".player")).to_contain_text("Step 0 of")
    settle(page)
    level, address = image.evaluate("e => e.href.baseVal"), page.url
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".player")).not_to_contain_text("Step 0 of")
    settle(page, 100)
    assert page.url == address and image.evaluate("e => e.href.baseVal") != level
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    page.get_by_role("slider", name="Training step").press("Home")
    expect(verdict(page)).to_have_text("A1: A tie, 33.3%")
    button(page, "Close the replay").click()
    expect(verdict(page)).to_have_text(trained)


def test_an_upload_survives_other_tabs_and_classifies_a_second_file(visit, expect):
    page = visit("?tab=train")
    upload(page, FILMS + "Filler,50,4,Action\n" * 30_000)
    expect(page.get_by_text("uploaded again after a reload")).to_be_visible()
    for tab, shown in ("Film", "88.1%"), ("Train", "New: Action"):
        page.get_by_role("tab", name=tab).click()
        expect(verdict(page)).to_contain_text(shown)
    assert Model.from_json(downloaded(page, "Model JSON")).genres == ["Action", "Romance"]
    assert table_csv(page).startswith(FILMS)

    page.get_by_text("Classify a second file").click()
    upload(page, "KISSES,name,Fights\n60,=2+2,1\n", "second.csv", ".st-key-details")
    text = downloaded(page, "second file's results").decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["name"], row["predicted"]) == ("'=2+2", "Romance")
    button(page, "Share link").click()
    expect(page.get_by_text("leaves out the table and the second file")).to_be_visible()


def test_a_doubt_is_answered_and_an_upload_waits_until_cleared(visit, expect):
    page = visit("?tab=train")
    rows = "P,9,1,big,sad\nQ,8,2,big,glad\nR,1,9,small,sad\nS,2,7,small,glad"
    upload(page, f"title,a,b,size,mood\n{rows}")
    expect(button(page, "size")).to_be_in_viewport(ratio=1)
    button(page, "size").click()
    expect(verdict(page)).to_contain_text("P: big")
    choose(page, "Table", "Machine Learning in Action")
    expect(verdict(page)).to_contain_text("Query: Romance")
    choose(page, "Table", "mine.csv")
    expect(verdict(page)).to_contain_text("P: big")
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(verdict(page)).to_contain_text("Test 1: Action")
    settle(page)
    assert page.url.endswith("?tab=train")


def test_a_presented_map_takes_most_of_the_screen(visit):
    page = visit("?tab=train&table=book&present=1", (1024, 768))
    drawn = page.get_by_test_id("stVegaLiteChart").bounding_box()
    assert drawn["width"] > 650 and drawn["y"] + drawn["height"] < 768
    assert box(page, "kisses").bounding_box()["x"] < drawn["x"]

"""The pages, driven in headless Chromium."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect
from web_fixtures import (  # noqa: F401
    AWKWARD_NAMES,
    chromium,
    eventually,
    picture_study,
    searched_study,
    serve,
)

from venustas import Recipe, Study
from venustas.judging.records import form_records, winner_records
from venustas.web import blind
from venustas.web.guard import Keys

# ruff: noqa: F811

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, serve):  # after `serve`, so that it closes before the server does
    """Fails on a script error, and on any request to another host."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on(
        "request", lambda r: urlsplit(r.url).hostname in (None, "127.0.0.1") or faults.append(r)
    )
    yield page
    page.context.close()
    assert not faults


@pytest.fixture
def web(serve, tmp_path_factory):
    return serve(searched_study(tmp_path_factory))


def pair(page):
    """The forms on show, once the page takes a vote."""
    expect(page.locator("#left")).to_have_attribute("aria-disabled", "false")
    sources = (page.get_attribute(f"#{side} img", "src") for side in ("left", "right"))
    return tuple(parse_qs(urlsplit(source).query)["id"][0] for source in sources)


def said(web):
    return [(vote.left, vote.right, vote.winner) for vote in web.folder.votes.standing()]


def test_the_atlas_zooms_moves_and_comes_back_to_the_same_place(web, page):
    page.goto(web.url + "/atlas")
    forms, winners = Study(web.folder.path).atlas(), web.folder.jobs.latest_finds()[1]
    expect(page.locator("#map figure")).to_have_count(len(forms))
    assert page.locator("#map .winner").count() == len(winners)
    cell = page.locator(f"#map figure[data-id='{forms[0]['id']}']")
    small = cell.bounding_box()
    cell.hover()
    page.mouse.wheel(0, -700)
    eventually(lambda: cell.bounding_box()["width"] > 2 * small["width"])
    expect(cell.locator("img")).to_have_attribute("src", re.compile("^/picture"))
    page.mouse.down(), page.mouse.move(600, 380, steps=3), page.mouse.up()
    assert urlsplit(page.url).path == "/atlas"  # a drag is no click
    place = cell.bounding_box()
    cell.locator("a").click()
    page.wait_for_url(re.compile("/form"))
    page.click("h1 .star")
    eventually(lambda: forms[0]["id"] in web.folder.forms.starred())
    page.go_back()
    expect(cell.locator(".star")).to_have_attribute("aria-pressed", "true")
    eventually(lambda: cell.bounding_box() == place)
    page.click("#whole")
    assert cell.bounding_box() == pytest.approx(small, abs=1)


def test_voting_by_click_and_key_with_undo(web, page):
    page.goto(web.url)
    page.fill("#voter", "Zaza")
    page.press("#voter", "Enter")
    expected = []
    for winner, act in [
        ("left", lambda: page.click("#left")),
        ("right", lambda: page.dblclick("#right", delay=60)),
        ("tie", lambda: page.click("#tie")),
        ("left", lambda: page.keyboard.press("ArrowLeft")),
        ("right", lambda: page.keyboard.press("ArrowRight")),
        ("tie", lambda: page.keyboard.press("ArrowDown")),
    ]:
        expected.append((*pair(page), winner))
        act()
    following = pair(page)
    assert said(web) == expected
    assert all(
        v.voter == "Zaza" and v.time and v.response_ms > 0 for v in web.folder.votes.standing()
    )

    page.click("#undo")
    assert pair(page) == expected[-1][:2]
    expect(page.locator("#count")).to_have_text("5 votes")
    assert said(web) == expected[:-1]
    page.click("#left")
    assert pair(page) == following
    assert said(web) == [*expected[:-1], (*expected[-1][:2], "left")]
    page.reload()
    expect(page.locator("#count")).to_have_text("6 votes")


@pytest.mark.parametrize("arrives", [False, True], ids=["vote lost", "answer lost"])
def test_a_failed_save_is_shown_and_its_retry_counts_once(web, page, arrives):
    def fail(route):
        if arrives:
            route.fetch()
        route.abort()

    page.goto(web.url)
    shown = pair(page)
    picture = page.get_attribute("#left img", "src")
    page.route("**/api/votes", fail, times=1)
    page.click("#right")
    expect(page.get_by_role("alert")).to_contain_text("Your vote is not saved yet")
    assert (page.get_attribute("#left img", "src"), len(said(web))) == (picture, arrives)
    page.keyboard.press("ArrowLeft")
    page.get_by_text("Try again").click()
    expect(page.locator("#count")).to_have_text("1 vote")
    assert said(web) == [(*shown, "right")]


def test_a_guest_on_a_phone_gives_a_name_and_votes_on_pictures(serve, page, tmp_path_factory):
    keys, name = Keys.new(), "<img src=x onerror=alert(1)>"
    web = serve(picture_study(tmp_path_factory), keys)
    page.set_viewport_size({"width": 375, "height": 667})
    page.goto(f"{web.url}/?key={keys.guest}")
    page.get_by_label("Your name").fill(name)
    page.get_by_text("Begin").click()
    shown = pair(page)
    for part in ("#left", "#right", "#tie"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.click("#left")
    expect(page.locator("#count")).to_have_text("1 vote")
    assert said(web) == [(*shown, "left")]
    pair(page)
    page.fill("#voter", "Bo")
    page.dispatch_event("#left", "click")  # a tap that leaves the focus in the name
    eventually(lambda: len(said(web)) == 2)
    assert [vote.voter for vote in web.folder.votes.standing()] == [name, "Bo"]
    assert keys.guest not in page.url


def test_the_blind_test_hides_which_is_the_winner_until_the_end(web, page, monkeypatch):
    monkeypatch.setattr(blind, "ROUND", 4)
    winners = {one.id for one in winner_records(web.folder)}
    page.goto(f"{web.url}/blind")
    for wins in (True, True, True, False):
        left, right = pair(page)
        assert (left in winners) != (right in winners)
        markup = page.eval_on_selector_all(".pair button", "all => all.map(b => b.innerHTML)")
        assert markup[0].replace(left, "") == markup[1].replace(right, "")
        assert "%" not in page.inner_text("main")
        page.click("#left" if (left in winners) == wins else "#right")
    expect(page.locator("#phrase")).to_contain_text("75.0% of 4 votes")
    assert Study(web.folder.path).status()["blind_test"]["win_rate"] == 0.75


def test_browsing_to_a_form_starring_and_turning_it(web, page):
    third = form_records(web.folder)[2]
    page.goto(f"{web.url}/browse")
    page.locator(".forms img").nth(2).click()
    expect(page.locator("#judgement")).to_contain_text(f"{third.percentile:.1f} percentile")
    expect(page.locator("#measures")).to_contain_text("convexity")
    expect(page.locator("#maps img")).to_have_count(5)
    expect(page.locator("#similar figure")).to_have_count(6)

    page.hover("#picture", position={"x": 200, "y": 200})
    box = page.locator("#picture").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 250, box["y"] + 200)
    page.mouse.up()
    expect(page.locator("#picture")).to_have_attribute("src", re.compile("azimuth=25&elevation=24"))

    page.click("h1 .star")
    expect(page.locator("h1 .star")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Browse").click()
    page.get_by_role("link", name="Starred").click()
    expect(page.locator(".forms figure")).to_have_attribute("data-id", third.id)
    page.click(".star")
    expect(page.locator(".star")).to_have_attribute("aria-pressed", "false")
    assert not web.folder.forms.starred()


def test_pictures_with_any_name_show_and_take_a_star(serve, page, tmp_path_factory):
    web = serve(picture_study(tmp_path_factory))
    page.goto(f"{web.url}/browse")
    widths = "async (all) => Promise.all(all.map((i) => i.decode().then(() => i.naturalWidth)))"
    assert page.eval_on_selector_all(".forms img", widths) == [512] * len(AWKWARD_NAMES)
    page.get_by_alt_text("Form a b&c#d%20").click()
    page.click("h1 .star")
    expect(page.locator("h1 .star")).to_have_attribute("aria-pressed", "true")
    assert web.folder.forms.starred() == ["a b&c#d%20"]
    assert not re.search("Edit|Download|Drag", page.inner_text("body"))


def test_editing_varying_downloading_and_saving(web, page):
    start = web.folder.forms.ids()[0]
    weights, picture = web.folder.forms.recipe(start).weights.copy(), page.locator("#picture")
    page.goto(f"{web.url}/form?id={start}")
    page.get_by_text("Edit this form").click()
    expect(picture).to_have_attribute("data-id", start)
    expect(page.locator("#score")).to_contain_text("percentile")

    page.locator('[data-at="[0,1,0]"]').fill("0.25")
    weights[0, 1, 0] = 0.25
    page.get_by_text("Twist").click()
    page.get_by_label("turns").fill("0.5")
    ornament = web.folder.forms.recipe(start).ornaments[0] | {"twist": 0.5}
    edited = web.folder.space.recipe_with(weights, ornament).id
    expect(picture).to_have_attribute("data-id", edited)

    page.click("#vary")
    expect(page.locator("#variations img")).to_have_count(8)
    neighbour = page.locator("#variations button").first
    chosen = neighbour.get_attribute("data-id")
    neighbour.click()
    expect(picture).to_have_attribute("data-id", chosen)
    with page.expect_download() as download:
        page.click("#download")
    assert Recipe.load(download.value.path()).id == chosen != edited

    page.click("#back")
    expect(picture).to_have_attribute("data-id", edited)
    page.click("#save")
    page.locator("#saved a").click()
    expect(page.locator("#judgement")).to_contain_text("Saved from the editor")
    assert web.folder.forms.ids("edited") == [edited]


def test_each_form_gets_a_close_up_that_can_fill_its_place(web, page):
    page.goto(web.url)
    left, _ = pair(page)
    close = page.locator("#left .close-up")
    expect(close).to_have_attribute("src", re.compile(left))
    expect(page.locator("#left img").first).to_have_attribute("src", re.compile("kind=large"))
    small = close.bounding_box()["width"]
    page.keyboard.press("ArrowUp")
    assert close.bounding_box()["width"] > 2 * small > 200
    close.click()
    eventually(lambda: said(web))
    assert said(web)[0][::2] == (left, "left")


def test_undo_never_takes_back_the_last_persons_vote(web, page):
    page.goto(web.url)
    page.fill("#voter", "Ada")
    pair(page)
    page.click("#left")
    pair(page)
    expect(page.locator("#undo")).to_be_enabled()
    page.fill("#voter", "Bo")
    page.dispatch_event("#undo", "click")  # a tap that leaves the focus in the name
    page.keyboard.press("z")
    expect(page.locator("#undo")).to_be_disabled()
    expect(page.locator("#count")).to_have_text("0 votes")
    assert web.folder.votes.counts() == {"Ada": 1}


def test_a_tab_left_open_votes_in_no_other_study(web, serve, page, tmp_path_factory):
    """The other is a copy, so it has the very same forms."""
    other = serve(searched_study(tmp_path_factory))
    page.goto(web.url)
    shown = pair(page)

    def to_the_other(route):
        headers = {"venustas-study": route.request.headers["venustas-study"]}
        answer = other.client.post("/api/votes", json=route.request.post_data_json, headers=headers)
        route.fulfill(status=answer.status_code, body=answer.text)

    page.route("**/api/votes", to_the_other, times=1)
    page.click("#left")
    expect(page.get_by_role("alert")).to_contain_text("belongs to another study")
    page.get_by_text("Try again").click()
    expect(page.locator("#count")).to_have_text("1 vote")
    assert (said(web), said(other)) == ([(*shown, "left")], [])


def test_each_blind_round_has_its_own_result_even_if_a_job_ends_meanwhile(web, page, monkeypatch):
    monkeypatch.setattr(blind, "ROUND", 2)
    study, library = Study(web.folder.path), web.folder.forms.library()

    def vote(for_the_winner):
        page.click("#left" if (pair(page)[0] in library) != for_the_winner else "#right")

    page.goto(f"{web.url}/blind")
    vote(True), vote(True)
    expect(page.locator("#phrase")).to_contain_text("job 1's winners in 100.0% of 2 votes")
    page.get_by_text("Another 2 pairs").click()
    vote(False)
    study.optimize(evaluations=100)
    vote(True)
    expect(page.locator("#phrase")).to_contain_text("job 1's winners in 50.0% of 2 votes")
    overall = "job 1's winners beat library favourites in 75.0% of 4 votes"
    expect(page.locator("#all-rounds")).to_contain_text(overall)
    report = unescape((study.path / "report.html").read_text("utf-8"))
    assert overall in report and "No blind test of job 2's winners" in report

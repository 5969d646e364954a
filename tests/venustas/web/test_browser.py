"""The pages, driven in headless Chromium."""

import json
import re
from base64 import b64decode
from dataclasses import replace
from html import unescape
from io import BytesIO
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
import trimesh
from PIL import Image
from playwright.sync_api import expect
from web_fixtures import (  # noqa: F401
    AWKWARD_NAMES,
    chromium,
    eventually,
    picture_study,
    searched_study,
    serve,
    served,
)

from venustas import Recipe, Study, operations
from venustas.forms.elements.vessels import Vase
from venustas.judging.records import form_records, winner_records
from venustas.store.folder import Folder
from venustas.store.plans import Budget, Steering
from venustas.web import blind
from venustas.web.enlarging import Enlarger
from venustas.web.guard import Keys

# ruff: noqa: F811

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def tab():
    """One for all tests, since each new one is a new process. It notes what has gone wrong."""
    with chromium() as browser:
        page, faults = browser.new_page(), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on(
            "request", lambda r: urlsplit(r.url).hostname in (None, "127.0.0.1") or faults.append(r)
        )
        yield page, faults


@pytest.fixture
def page(tab, serve, monkeypatch):  # after `serve`, so that it leaves before the server ends
    """Fails on a script error, and on any request to another host.

    The stored picture stands in for the enlarged ones, of which a voting page asks for dozens.
    """
    page, faults = tab
    monkeypatch.setattr(
        Enlarger, "_drawn", lambda self, form, _: self._folder.forms.picture(form).read_bytes()
    )
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    yield page
    page.evaluate("try { localStorage.clear() } catch {}")
    page.unroute_all()
    page.goto("about:blank")
    page.context.clear_cookies()
    assert not faults


@pytest.fixture
def web(serve, tmp_path_factory):
    return serve(searched_study(tmp_path_factory))


def pair(page):
    """The forms on show, once the page takes a vote."""
    expect(page.locator("#left")).to_have_attribute("aria-disabled", "false")
    sources = (page.get_attribute(f"#{side} img", "src") for side in ("left", "right"))
    return tuple(parse_qs(urlsplit(source).query)["id"][0] for source in sources)


def type_in(field, text):
    field.fill(text)
    field.press("Enter")


def variations(page):
    expect(page.locator("#variations button:enabled img")).to_have_count(8)
    return page.eval_on_selector_all("#variations button", "all => all.map(b => b.dataset.id)")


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


def test_a_click_counts_though_a_close_up_arrives_while_it_is_held(web, page):
    held, is_down = [], False

    def hold(route):
        route.continue_() if is_down else held.append(route)

    def note_close_ups(route):
        answer = route.fetch()
        closes = {web.url + path for one in answer.json() for path in one["close"]}
        page.route(lambda url: url in closes, hold)
        route.fulfill(response=answer)

    page.route("**/api/questions", note_close_ups, times=1)
    page.goto(web.url)
    shown = pair(page)
    page.hover("#left")
    page.mouse.down()
    expect(page.locator("#left .close-up")).to_have_count(0)
    is_down = True
    for route in held:
        route.continue_()
    expect(page.locator("#left .close-up")).to_have_count(1)
    page.mouse.up()
    expect(page.locator("#count")).to_have_text("1 vote")
    assert said(web) == [(*shown, "left")]


@pytest.mark.parametrize("arrives", [False, True], ids=["vote lost", "answer lost"])
def test_a_failed_save_is_shown_and_its_retry_counts_once(web, page, arrives):
    def fail(route):
        if arrives:
            route.fetch()
        route.abort()

    page.goto(web.url)
    shown = pair(page)
    expect(page.locator("#left img[src*='kind=large']")).to_be_visible()  # the last to arrive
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
    page.goto(f"{web.url}/?key={keys.guest(web.folder.token)}")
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
    assert "key" not in page.url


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
    page.reload()
    page.get_by_text("Undo the last vote").click()
    assert pair(page) == (left, right)
    page.click("#left" if left in winners else "#right")
    expect(page.locator("#phrase")).to_contain_text("100.0% of 4 votes")


def test_a_star_on_a_forms_page_is_lit_after_back(web, page):
    third = form_records(web.folder)[2]
    page.goto(f"{web.url}/browse")
    page.locator(".forms img").nth(2).click()
    expect(page.locator("#judgement")).to_contain_text(f"Score {third.score:.2f}")
    expect(page.locator("#measures")).to_contain_text("convexity")
    expect(page.locator("#maps img")).to_have_count(5)
    expect(page.locator("#similar figure")).to_have_count(6)

    page.click("h1 .star")
    expect(page.locator("h1 .star")).to_have_attribute("aria-pressed", "true")
    assert third.id in page.get_by_role("link", name="Edit", exact=True).get_attribute("href")
    page.go_back()
    expect(page.locator(".forms .star").nth(2)).to_have_attribute("aria-pressed", "true")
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

    page.get_by_text("Level 2", exact=True).last.click()
    type_in(page.locator("""[data-at='["weights",0,1,0]'] [type=number]"""), "0.25")
    weights[0, 1, 0] = 0.25
    page.get_by_text("Twist").click()
    page.get_by_label("turns", exact=True).fill("0.5")
    ornament = web.folder.forms.recipe(start).ornaments[0] | {"twist": 0.5}
    edited = web.folder.space.recipe_with(weights, ornament).id
    expect(picture).to_have_attribute("data-id", edited)

    page.click("#vary")
    eight = variations(page)
    chosen = eight[0]
    page.locator("#variations button").first.click()
    expect(picture).to_have_attribute("data-id", chosen)
    with page.expect_download() as download:
        page.click("#download")
    assert Recipe.load(download.value.path()).id == chosen != edited

    page.keyboard.press("Control+z")
    expect(picture).to_have_attribute("data-id", edited)
    eventually(lambda: variations(page) == eight)
    page.reload()
    expect(picture).to_have_attribute("data-id", edited)
    assert start != form_records(web.folder)[0].id  # which a bare address would open
    page.goto(f"{web.url}/edit")
    page.get_by_text("Take them up").click()
    expect(picture).to_have_attribute("data-id", edited)
    page.get_by_text("Download the recipe").scroll_into_view_if_needed()
    for tool in ("#save", "#back"):
        expect(page.locator(tool)).to_be_in_viewport(ratio=1)
    page.click("#save")
    page.locator("#saved a").click()
    expect(page.locator("#judgement")).to_contain_text("Saved from the editor")
    assert web.folder.forms.ids("edited") == [edited]
    page.get_by_text("Put it away").click()
    expect(page.get_by_text("Bring it back")).to_be_visible()
    assert edited not in web.folder.forms.ids()
    page.click("h1 .star")
    eventually(lambda: web.folder.forms.ids("edited") == [edited])


def test_a_move_outlasts_a_variation_and_saved_stands_only_beside_the_saved_form(web, page):
    page.goto(f"{web.url}/edit")
    picture, massing = page.locator("#picture"), page.get_by_label("Massing, typed")
    page.click("#vary")
    before = variations(page)
    type_in(massing, "50")
    eventually(lambda: not set(variations(page)) & set(before))
    chosen = variations(page)[3]
    page.locator("#variations button").nth(3).click()
    expect(picture).to_have_attribute("data-id", chosen)
    expect(massing).to_have_value("50")

    held = []
    page.route("**/api/edit/save", lambda route: held.append(route), times=1)
    page.click("#save")
    eventually(lambda: page.wait_for_timeout(20) or held)
    type_in(massing, "70")
    expect(picture).not_to_have_attribute("data-id", chosen)
    held[0].continue_()
    page.wait_for_url(re.compile(chosen))
    expect(page.locator("#saved")).to_be_hidden()
    page.click("#back")
    expect(page.locator("#saved")).to_have_text(f"Saved as {chosen}")

    page.route("**/api/edit/draw", lambda route: route.fulfill(status=400, body="No memory."))
    type_in(massing, "90")
    expect(page.locator("#score")).to_contain_text("could not be drawn")
    expect(page.locator("#save")).to_be_disabled()
    expect(page.locator("#saved")).to_be_hidden()


def test_the_3d_view_turns_alike_both_ways_by_touch_and_draws_the_form(web, page):
    form = web.folder.forms.ids()[0]
    page.set_viewport_size({"width": 320, "height": 400})
    page.goto(f"{web.url}/form?id={form}")
    viewer, touch = page.locator("#viewer"), page.context.new_cdp_session(page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe(*places):
        for kind, points in zip(("Start", "Move", "Move", "End"), (*places, []), strict=True):
            fingers = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(points)]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})

    def camera():
        return json.loads(viewer.get_attribute("data-camera"))

    swipe([(100, 150)], [(150, 150)], [(200, 150)])
    swipe([(100, 120)], [(100, 170)], [(100, 220)])
    eventually(lambda: (camera()["azimuth"], camera()["elevation"]) == pytest.approx((5, 64)))
    expect(viewer).to_have_class("moved")

    def outline(picture):
        greys = Image.open(BytesIO(picture)).convert("L").point(lambda grey: 255 * (grey > 24))
        return np.asarray(greys.crop(greys.getbbox()).resize((64, 64))) > 127

    drawn = b64decode(page.eval_on_selector("canvas", "c => c.toDataURL()").partition(",")[2])
    for elevation, is_alike in ((64, True), (24, False)):
        asked = {"id": form, "azimuth": 5, "elevation": elevation}
        own = outline(web.client.get("/turned", params=asked).content)
        assert ((own == outline(drawn)).mean() > 0.98) == is_alike
    swipe([(120, 200), (170, 200)], [(110, 200), (180, 200)], [(95, 200), (195, 200)])
    eventually(lambda: camera()["zoom"] == pytest.approx(2))
    viewer.press("0")
    expect(viewer).not_to_have_class("moved")
    touch.detach()


def test_a_held_key_is_one_vote_and_undo_outlasts_a_reload(web, page):
    page.goto(web.url)
    first = pair(page)
    page.focus("#left")
    page.keyboard.down("Enter")
    eventually(lambda: said(web))
    pair(page)
    page.keyboard.down("Enter")  # as the keyboard repeats it
    page.keyboard.up("Enter")
    page.reload()
    pair(page)
    assert said(web) == [(*first, "left")]
    type_in(page.locator("#voter"), "Ada")
    expect(page.locator("footer")).to_contain_text(re.compile(r"0 votes.*1 more in the study"))
    type_in(page.locator("#voter"), "")
    page.click("#undo")
    assert (pair(page), said(web)) == (first, [])


def test_a_guests_pending_vote_outlasts_a_restart_and_its_tab(page, tmp_path_factory):
    folder, keys, later = searched_study(tmp_path_factory), Keys.new(), Keys.new()
    with served(folder, keys) as web:
        page.goto(f"{web.url}/?key={keys.guest(folder.token)}")
        type_in(page.get_by_label("Your name"), "Bo")
        shown = pair(page)
    with served(folder, later, port=urlsplit(web.url).port) as web:
        page.click("#left")
        expect(page.get_by_role("alert")).to_contain_text("Ask whoever runs the server")
        expect(page.get_by_text("Try again")).to_be_focused()
        page.reload()
        expect(page.locator("meta[name=viewport]")).to_have_count(1)
        expect(page.locator("p")).to_contain_text("Ask whoever runs the server")
        page.goto(f"{web.url}/?key={later.guest(folder.token)}")
        expect(page.locator("#count")).to_have_text("1 vote")
        assert said(web) == [(*shown, "left")]
        page.goto("about:blank")


def test_from_an_empty_folder_to_a_vote_on_a_dragged_profile(serve, page, tmp_path):
    web = serve(tmp_path / "new")
    page.route("**/api/setup/preview", lambda route: route.abort(), times=1)  # the column's is slow
    page.goto(web.url)
    page.get_by_text("Levels, sets and seed").click()
    with page.expect_request("**/api/setup/preview") as asked:
        page.route("**/api/setup/preview", lambda route: route.abort(), times=1)
        page.check("[value=vase]")
    assert asked.value.post_data_json["options"] == {}
    type_in(page.locator("[data-option=levels]"), "3")
    type_in(page.locator("[data-option=height]"), "tall")
    expect(page.locator("#preview-fault")).to_contain_text("'tall' is not a length")
    for rows, is_refused in (([("wide", "tall")], True), (Vase.usual, False)):
        (tmp_path / "p.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        with page.expect_response("**/api/setup/profile"):
            page.set_input_files("[data-kind=profile]", tmp_path / "p.csv")
        expect(page.locator("#trouble")).to_be_visible(visible=is_refused)
        expect(page.locator("[data-kind=profile]")).to_have_value("")
    type_in(page.locator("[data-option=height]"), "30cm")
    expect(page.locator("#description")).to_contain_text("300 mm high")
    page.locator("#profile circle").last.hover()
    box = page.locator("#profile circle").last.bounding_box()
    page.mouse.down(), page.mouse.move(box["x"] + 50, box["y"] + 5), page.mouse.up()
    page.check("[name=fine][value=without]")
    page.fill("[name=elevation]", "30")
    page.fill("[name=count]", "8")
    page.get_by_text("Start voting").click()
    shown = pair(page)
    page.keyboard.press("ArrowRight")
    folder = Folder(tmp_path / "new/vase")
    assert eventually(folder.votes.standing)[0][1:4] == (*shown, "right")
    vase = folder.space.cage.element
    assert (vase.height, folder.settings.view.elevation, len(folder.forms.ids())) == (300, 30, 8)
    assert vase.profile[-1][0] > 80 and vase.profile[:-1] == vase.usual[:-1]
    assert not any(one.uses("fine_depth") for one in folder.forms.recipes(folder.forms.ids()))


def test_a_search_stops_and_continues_outlives_the_server_and_ends_in_winners(
    page, tmp_path_factory, monkeypatch
):
    folder = searched_study(tmp_path_factory)
    first, second = (one.id for one in form_records(folder)[:2])
    try:
        with served(folder) as web:
            page.goto(f"{web.url}/search?from={first}")
            page.check("[name=origin][value=blend]")
            page.check(f"#picks [value={second}]")
            page.get_by_text("Keep parts").click()
            page.get_by_label("Level 1").check()
            page.get_by_text("More options").click()
            page.fill("[data-option=workers]", "1")
            page.get_by_text("Rules that").click()
            page.click("#add-rule")
            type_in(page.get_by_label("Value"), "2")
            expect(page.locator("#search .fault")).to_contain_text("No form can obey convexity>2")
            type_in(page.get_by_label("Value"), "0.1")
            expect(page.get_by_alt_text("The best form so far")).to_be_visible()
            page.goto("about:blank")
        monkeypatch.setattr(operations, "start", operations.optimize)  # spares a second process
        assert folder.search_lock.is_held()
        steering = folder.jobs.get(2).plan.steering
        assert steering == Steering(first, ("1",), ("convexity>0.1",), blend=second)
        with served(folder) as web:
            page.goto(f"{web.url}/search")
            page.get_by_role("button", name="Stop").click()
            expect(page.locator("#winners h2")).to_have_text("The winners of job 2 so far")
            job = folder.jobs.get(2)
            budget = Budget(evaluations=job.progress.evaluations + 50)
            folder.jobs.save(2, replace(job.plan, budget=budget), job.progress)
            page.get_by_text("Continue").click()
            expect(page.locator("#winners h2")).to_have_text("The winners of job 2")
            assert folder.jobs.get(2).progress.evaluations == budget.evaluations
            offered = page.eval_on_selector_all("#picks input", "all => all.map(box => box.value)")
            assert {one.id for one in winner_records(folder, 2)} <= set(offered)
            page.get_by_text("Take the blind test").click()
            assert set(pair(page)) & {one.id for one in winner_records(folder, 2)}
            page.goto("about:blank")
    finally:
        if folder.search_lock.is_held():
            Study(folder.path).job().stop()


def test_a_solid_is_downloaded_only_at_the_size_that_is_typed(web, page):
    form = web.folder.forms.ids()[0]
    page.goto(f"{web.url}/make?id={form}")
    size = page.locator("[data-product=print] [data-option=size]")
    for wrong, reason in (("big", "is not a length"), ("0.08", "millimetres")):
        type_in(size, wrong)
        expect(page.locator("[data-product=print] .fault")).to_contain_text(reason)
    page.locator("[data-product=print] summary").click()
    page.fill("[data-product=print] [data-option=detail]", "0.5mm")
    type_in(size, "3cm")
    expect(page.locator("#result img")).to_be_visible()
    page.reload()
    with page.expect_download() as download:
        page.click("#download")
    solid = trimesh.load_mesh(download.value.path(), "stl")
    assert solid.is_watertight and solid.extents.max() == pytest.approx(30, abs=0.01)
    assert download.value.suggested_filename == f"{form}-solid-30mm.stl"
    size.fill("60mm")
    expect(page.locator("#download")).to_be_hidden()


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

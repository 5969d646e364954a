"""The server, through HTTP."""

import json
import re
import socket
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import count

import httpx
import numpy as np
import pytest
from PIL import Image
from studies import printed
from web_fixtures import eventually, picture_study, searched_study, serve, served  # noqa: F401

from venustas import Study
from venustas.cli import main
from venustas.judging.records import form_records, winner_records
from venustas.store.folder import Folder
from venustas.store.votes import Vote
from venustas.web import app, browsing, follower
from venustas.web.guard import MAX_BODY_BYTES, STUDY_HEADER, Keys

# ruff: noqa: F811

HTML = {"accept": "text/html"}


@pytest.fixture
def web(serve, tmp_path_factory):
    return serve(searched_study(tmp_path_factory))


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    """One server for the tests that store nothing."""
    with served(searched_study(tmp_path_factory)) as web:
        yield web


def ballot(folder, name="v1", **changes):
    left, right = folder.forms.ids()[:2]
    return {
        "id": name,
        "left": left,
        "right": right,
        "winner": "left",
        "source": "random",
    } | changes


def shown(response):
    assert response.status_code == 200
    return re.findall(r'<figure data-id="([^"]+)"', response.text)


def pixels(source):
    return np.asarray(Image.open(BytesIO(source)), int)


def test_a_retry_counts_once_and_only_its_voter_takes_a_vote_back(web):
    vote = ballot(web.folder, voter=" Ada\t", response_ms=700)
    assert [web.client.post("/api/votes", json=vote).status_code for _ in "12"] == [200, 200]
    (stored,) = web.folder.votes.standing()
    assert stored._asdict() == vote | {"voter": "Ada", "time": stored.time}
    web.client.post("/api/undo", json={"id": "v1", "voter": "Bo"})
    assert web.folder.votes.standing()
    web.client.post("/api/undo", json={"id": "v1", "voter": "Ada"})
    web.client.post("/api/votes", json=vote)
    assert not web.folder.votes.standing()
    assert web.client.get("/api/progress?voter=Ada").json()["count"] == 0


def test_a_bad_vote_in_a_crowd_fails_alone(web):
    votes = [ballot(web.folder, f"v{k}", **({} if k % 5 else {"left": "no"})) for k in range(100)]
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda vote: web.client.post("/api/votes", json=vote), votes))
    assert [answer.status_code for answer in answers] == [400, 200, 200, 200, 200] * 20
    assert {vote.id for vote in web.folder.votes.standing()} == {
        f"v{k}" for k in range(100) if k % 5
    }


def test_a_vote_that_cannot_be_written_is_not_acknowledged(unchanged, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(unchanged.folder.votes, "add_together", full)
    answer = unchanged.client.post("/api/votes", json=ballot(unchanged.folder))
    assert (answer.status_code, "disk is full" in answer.text) == (503, True)


@pytest.mark.parametrize(
    "change",
    [
        {"winner": "both"},
        {"voter": "a\x1bb"},
        {"voter": "x" * 61},
        {"response_ms": 10**30},
        {"id": ""},
    ],
)
def test_a_malformed_vote_gets_one_line(unchanged, change):
    answer = unchanged.client.post("/api/votes", json=ballot(unchanged.folder, **change))
    assert answer.status_code == 422
    assert next(iter(change)) in answer.text and "\n" not in answer.text
    assert not unchanged.folder.votes.standing()


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "elsewhere.example"},
        {"host": "127.0.0.1.elsewhere.example"},
        {"origin": "http://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
    ],
)
def test_other_hosts_and_origins_are_refused(unchanged, headers):
    client = unchanged.client
    assert client.get("/browse", headers=headers).status_code == 403
    answer = client.post("/api/votes", json=ballot(unchanged.folder), headers=headers)
    assert answer.status_code == 403
    assert not unchanged.folder.votes.standing()


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "localhost:9000", "origin": "http://localhost:9000"},
        {"host": "[::1]:9000"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"},
    ],
)
def test_local_names_and_links_are_let_in(unchanged, headers):
    assert unchanged.client.get("/", headers=headers).status_code == 200


def test_a_large_request_is_refused_whether_or_not_it_says_its_size(unchanged):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body[:1000], body[1000:]])):
        assert unchanged.client.post("/api/votes", content=content).status_code == 413


def test_a_guest_votes_under_a_name_and_does_nothing_else(serve, tmp_path_factory):
    keys = Keys.new()
    web = serve(searched_study(tmp_path_factory), keys)
    client, vote = web.client, ballot(web.folder)
    assert [client.get(path).status_code for path in ("/", "/?key=wrong", "/?key=é")] == [403] * 3
    assert client.post("/api/votes", json=vote).status_code == 403

    page = client.get("/", params={"key": keys.guest(web.folder.token)}, follow_redirects=True)
    assert "Your name" in page.text and "/browse" not in page.text
    assert client.get(client.get("/api/questions").json()[0]["pictures"][0]).status_code == 200
    assert client.post("/api/votes", json=vote).status_code == 400
    assert client.post("/api/votes", json=vote | {"voter": "Bo"}).status_code == 200
    assert client.post("/api/votes", json=vote | {"voter": "Bo", "source": "blind"}).is_client_error
    routes = {(route.path, *route.methods) for pages in app.PAGES for route in pages.router.routes}
    opened = {path for path, method in routes if client.request(method, path).status_code != 403}
    assert len(routes) > 50 and opened == {
        *("/", "/picture", "/enlarged"),
        *("/api/questions", "/api/votes", "/api/undo", "/api/progress"),
    }
    assert client.get("/", headers={"host": "elsewhere.example"}).status_code == 403

    client.get("/", params={"key": keys.owner})
    assert client.get("/browse").status_code == 200
    assert [one.voter for one in web.folder.votes.standing()] == ["Bo"]


def test_pairs_are_random_until_the_judge_has_loaded(serve, tmp_path_factory, monkeypatch):
    may_load, real = threading.Event(), follower.Asker
    monkeypatch.setattr(follower, "Asker", lambda *given: may_load.wait(60) and real(*given))
    web = serve(searched_study(tmp_path_factory))

    def sources():
        return {one["source"] for one in web.client.get("/api/questions?count=30").json()}

    early, status = sources(), web.client.post("/api/votes", json=ballot(web.folder)).status_code
    may_load.set()
    assert (early, status) == ({"random"}, 200)
    eventually(lambda: sources() == {"random", "informative", "duel"})


def test_the_vote_page_gives_the_accuracy_of_the_judge_that_scores(web, capsys):
    assert "After 30 more" in web.client.get("/api/progress").json()["advice"]
    forms, rng = [one.id for one in form_records(web.folder)], np.random.default_rng(0)
    pairs = (sorted(rng.choice(len(forms), 2, replace=False)) for _ in range(300))
    votes = (Vote(f"v{k}", forms[a], forms[b], "left", "Ada") for k, (a, b) in enumerate(pairs))
    web.folder.votes.add(votes)

    def progress(voter):
        return web.client.get("/api/progress", params={"voter": voter}).json()

    assert progress("Ada")["prediction"] == ""  # the judge has yet to learn from any
    assert (progress("Ada")["count"], progress("ADA")["count"], progress("Bo")["count"]) == (
        300,
        300,
        0,
    )
    assert "Now search" in progress("Bo")["advice"] and progress("Bo")["total"] == 300
    accuracy = Study(web.folder.path).train()["accuracy"]
    said = printed(capsys, "status", web.folder.path).splitlines()[3:5]
    assert progress("Ada")["prediction"] == " ".join(said) and f"{accuracy:.1%}" in said[1]


def test_the_grid_orders_by_judge_or_by_votes_and_has_pages(web, monkeypatch):
    best = [one.id for one in form_records(web.folder)]
    monkeypatch.setattr(browsing, "PAGE_SIZE", len(best) // 2 + 1)
    assert shown(web.client.get("/browse")) + shown(web.client.get("/browse?page=2")) == best
    winners = [one.id for one in winner_records(web.folder)]
    assert shown(web.client.get("/browse?job=1")) == winners
    for k, (winner, loser) in enumerate([(-1, -2), (-2, 5)]):
        web.folder.votes.add([Vote(f"v{k}", best[winner], best[loser], "left")])
        order = shown(web.client.get("/browse?order=votes"))
    assert order[:4] == [best[-1], best[-2], best[5], best[0]]


def test_a_running_job_shows_its_progress_and_best_form(web):
    web.folder._db.write("UPDATE jobs SET finished = 0")
    job = web.folder.jobs.last()
    web.folder.jobs.save(1, job.plan, replace(job.progress, phase="searching"))
    with web.folder.work_lock.held():  # as `generate` does
        assert "is paused" in web.client.get("/parts/job").text
    with web.folder.search_lock.held():
        text = web.client.get("/parts/job").text
    assert "is searching" in text and "data:image/png" in text and "400 forms" in text


@pytest.mark.parametrize("path", ["/browse", "/browse?job=1", "/form?id={}", "/edit"])
def test_pages_say_that_they_rest_on_the_starter_taste(unchanged, path):
    text = unchanged.client.get(path.format(unchanged.folder.forms.ids()[0])).text
    assert "starter taste" in text and "30 more votes" in text and "venustas run" not in text


def test_turning_starts_from_the_stored_picture(unchanged):
    form, view = unchanged.folder.forms.ids()[0], unchanged.folder.settings.view
    stored = pixels(unchanged.folder.forms.picture(form).read_bytes())

    def gap(turn):
        camera = {"azimuth": view.azimuth + turn, "elevation": view.elevation}
        answer = unchanged.client.get("/turned", params={"id": form, **camera})
        return np.abs(pixels(answer.content) - stored).mean()

    assert gap(0) < 0.1 and gap(30) > 3


def as_edit(recipe):
    return {"weights": recipe.weights.tolist(), "ornament": recipe.ornament.tolist()}


def test_the_editor_scores_a_form_as_the_library_does(unchanged):
    best = form_records(unchanged.folder)[0]
    edit = as_edit(unchanged.folder.forms.recipe(best.id))
    judged = eventually(lambda: unchanged.client.post("/api/edit/draw", json=edit).json()["judged"])
    assert (judged["id"], judged["score"]) == (best.id, pytest.approx(best.score, abs=0.01))


def test_variations_differ_and_stay_in_the_ranges(serve, tmp_path):
    web = serve(Folder(Study.create(tmp_path / "new", levels=4).path))
    space = web.folder.space
    start = space.recipe(np.full(space.size, 200))
    answer = web.client.post("/api/edit/variations", json=as_edit(start) | {"reach": 0.5})
    varied = [space.recipe_with(**one) for one in answer.json()]
    assert len({one.id for one in (start, *varied)}) == 9
    assert any((one.ornament != start.ornament).any() for one in varied)
    values = np.array([space.values_of(one) for one in varied])
    assert ((space.bounds[0] <= values) & (values <= space.bounds[1])).all()


def test_a_guest_sees_large_pictures_and_close_ups_and_the_stored_one_stays(
    serve, tmp_path_factory
):
    keys = Keys.new()
    web = serve(searched_study(tmp_path_factory), keys)
    web.client.get("/", params={"key": keys.guest(web.folder.token)}, follow_redirects=True)
    pair = web.client.get("/api/questions").json()[0]
    stored = web.folder.forms.picture(pair["left"]).read_bytes()
    images = [Image.open(BytesIO(web.client.get(pair[k][0]).content)) for k in ("large", "close")]
    assert [image.size for image in images] == [(1024, 1024), (640, 640)]
    assert (
        np.abs(np.subtract(images[0].reduce(2), Image.open(BytesIO(stored)), dtype=int)).mean() < 2
    )
    assert web.client.get(pair["pictures"][0]).content == stored
    assert web.client.get("/enlarged", params={"id": "nothing", "kind": "close"}).status_code == 404


@pytest.mark.parametrize("weights", [[], [[[0] * 7] * 12], [[[0] * 7, [0]]], [[[1e9] * 7] * 5]])
def test_weights_that_do_not_fit_are_refused(unchanged, weights):
    assert unchanged.client.post("/api/edit/save", json={"weights": weights}).is_client_error


@pytest.mark.parametrize("path", ["/form?id=<b>`<b>`", "/picture?id=../preview", "/nowhere"])
def test_what_is_not_there_gets_a_page_that_says_so(unchanged, path):
    answer = unchanged.client.get(path, headers=HTML)
    assert answer.status_code == 404
    assert "Nothing to show" in answer.text and "<b>" not in answer.text


def test_a_study_without_forms_says_what_to_do_and_can_be_edited(serve, tmp_path):
    web = serve(Folder(Study.create(tmp_path / "new", levels=3, cage="column", sets=2).path))
    assert all(
        "No forms yet" in web.client.get(path).text for path in ("/", "/browse", "/search", "/make")
    )
    assert "Draw them" in web.client.get("/parts/library").text
    assert "needs winners" in web.client.get("/blind", headers=HTML).text
    page = web.client.get("/edit").text
    assert page.count("""data-at='["weights""") == 2 * (3 * 7 - 2)
    edit = json.loads(re.search("data-form='(.*?)'", page)[1])
    assert web.client.post("/api/edit/draw", json=edit).json()["judged"] is None
    saved = web.client.post("/api/edit/save", json=edit).json()
    assert "no judge" in web.client.get(saved["page"]).text


@contextmanager
def command(folder, *options):
    words = [sys.executable, "-m", "venustas", "serve", str(folder.path), "--port", "0", "--json"]
    with subprocess.Popen([*words, *options], stdout=subprocess.PIPE) as process:
        try:
            yield process, json.loads(process.stdout.readline())
        finally:
            process.kill()


def test_kill_9_loses_no_acknowledged_vote(tmp_path_factory):
    folder, acknowledged, numbers = picture_study(tmp_path_factory), [], count()
    vote = ballot(folder)

    def keep_voting(client):
        for number in numbers:
            try:
                answer = client.post("/api/votes", json=vote | {"id": f"v{number}"})
            except httpx.TransportError:
                return
            acknowledged.append(answer.raise_for_status().json()["id"])

    with (
        ThreadPoolExecutor(8) as pool,
        command(folder) as (process, addresses),
        httpx.Client(
            base_url=addresses["url"],
            timeout=120,
            trust_env=False,
            headers={STUDY_HEADER: folder.token},
        ) as client,
    ):
        assert addresses["url"].startswith("http://127.0.0.1:") and addresses["share"] is None
        voters = [pool.submit(keep_voting, client) for _ in range(8)]
        eventually(lambda: len(acknowledged) > 150)
        process.kill()
        assert [voter.result() for voter in voters] == [None] * 8
    assert set(acknowledged) <= {one.id for one in Folder(folder.path).votes.standing()}


def test_sharing_prints_two_links_and_sigterm_ends_it_cleanly(tmp_path):
    folder = Folder(Study.create(tmp_path / "new", levels=2).path)
    with command(folder, "--share") as (process, addresses):
        own, _, owner_key = addresses["url"].partition("?")
        for key, status in ((addresses["share"].partition("?")[2], 403), (owner_key, 200)):
            with httpx.Client(
                base_url=own, follow_redirects=True, trust_env=False, timeout=60
            ) as client:
                assert client.get(f"/?{key}").status_code == 200
                assert client.get("/browse").status_code == status
        process.terminate()
        assert process.wait(60) == 0


def test_a_port_in_use_gets_one_line(unchanged, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            main(["serve", str(unchanged.folder.path), "--port", str(taken.getsockname()[1])]) == 1
        )
    assert "choose another" in capsys.readouterr().err


def test_the_editors_percentiles_follow_a_growing_library(web):
    form = form_records(web.folder)[12]
    edit = {"weights": (web.folder.forms.recipe(form.id).weights * 0.99).tolist()}

    def percentile():
        judged = web.client.post("/api/edit/draw", json=edit).json()["judged"]
        return judged and judged["percentile"]

    before = eventually(percentile)
    Study(web.folder.path).generate(29)
    eventually(lambda: percentile() != before)


def test_the_taste_and_a_heat_map_are_shown(serve, study):
    web = serve(study.path)  # of 80 forms, since among 24 the best measure could be chance
    taste = web.client.get("/parts/explanation").text
    assert "simulated votes of the starter taste favour" in taste
    assert taste.count("/picture?") >= 6 and taste.count("data:image/png") == 8
    assert not re.search(
        r"log odds|\w_(extrude|blend)|less segments|-\d\.\d\d", re.sub("<.*?>", "", taste)
    )
    heat = web.client.get("/heat", params={"id": web.folder.forms.ids()[0]})
    pixels = np.asarray(Image.open(BytesIO(heat.content)), int)
    assert np.abs(pixels[..., 0] - pixels[..., 2]).max() > 50


@pytest.mark.parametrize("named", ["", "another"])
def test_a_write_that_does_not_name_this_study_is_refused(unchanged, named):
    form, headers = unchanged.folder.forms.ids()[0], {STUDY_HEADER: named}
    writes = {"/api/votes": ballot(unchanged.folder), "/api/star": {"id": form, "starred": True}}
    for path, body in writes.items():
        answer = unchanged.client.post(path, json=body, headers=headers)
        assert answer.status_code == 409 and "another study" in answer.text
    assert not unchanged.folder.votes.standing() and not unchanged.folder.forms.starred()


def test_a_port_is_taken_even_where_the_system_would_share_it(unchanged, monkeypatch, capsys):
    """Here, as on Windows and macOS, binding it a second time succeeds."""
    monkeypatch.setattr(socket, "create_server", partial(socket.create_server, reuse_port=True))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", str(unchanged.folder.path), "--port", port]) == 1
    assert "choose another" in capsys.readouterr().err


def test_a_lost_picture_is_drawn_again_when_a_page_asks_for_it(web):
    form = web.folder.forms.ids()[0]
    stored = web.folder.forms.picture(form).read_bytes()
    web.folder.forms.picture(form).unlink()
    assert web.client.get("/picture", params={"id": form}).content == stored


def test_an_old_jobs_tab_and_report_say_which_judge_they_rest_on(serve, tmp_path_factory):
    web = serve(searched_study(tmp_path_factory, reported=True))
    Study(web.folder.path).train()
    for text in (
        web.client.get("/browse?job=1").text,
        (web.folder.path / "report.html").read_text("utf-8"),
    ):
        assert "rests on judge 1, and not on the current one, judge 2" in text
    assert "rests on" not in web.client.get("/browse").text

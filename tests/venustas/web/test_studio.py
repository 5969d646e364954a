"""Setting up, switching, learning and making, through HTTP; and what the owner alone may do."""

import json
import re
import shutil
import threading
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from studies import cast_simulated, printed
from web_fixtures import (  # noqa: F401
    eventually,
    picture_study,
    searched_study,
    serve,
    served,
    upload,
)

from venustas import Recipe, Study, VenustasError, operations
from venustas.forms.io.picturefile import png_bytes
from venustas.forms.recipes.controls import CONTROL_NAMES
from venustas.judging.records import form_records
from venustas.judging.training import train
from venustas.options import ExportOptions
from venustas.progress import reported_to
from venustas.store.folder import Folder
from venustas.store.votes import Vote
from venustas.web import follower, learner, server
from venustas.web.guard import STUDY_HEADER, Keys
from venustas.web.products import PRODUCTS

# ruff: noqa: F811

DATA = Path(__file__).parents[3] / "data"
HTML = {"accept": "text/html"}


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with served(searched_study(tmp_path_factory)) as web:
        yield web


def made(web, form, product, suffix, **more):
    """The finished order's part of the page, and its download."""
    asked = {"form": form, "product": product, "suffix": suffix, **more}
    order = web.client.post("/api/make", json=asked).raise_for_status().json()
    eventually(lambda: web.client.get("/parts/made", params=order).status_code == 200)
    file = web.client.get("/made", params=order | {"what": "download"})
    return web.client.get("/parts/made", params=order).text, file


def test_a_dropped_mesh_starts_the_study_that_init_would(serve, tmp_path):
    web, mesh = serve(tmp_path / "new"), DATA / "cages/obelisk.obj"
    assert web.client.get("/", headers={STUDY_HEADER: ""}).headers["location"] == "/studies"
    assert upload(
        web.client, "Obélisque 1.obj", b"# padding\n" * 20_000 + mesh.read_bytes()
    ).is_success
    options = {"levels": "3", "azimuth": "10", "without": ["fine"], "seed": " "}
    setup = {"cage": "mesh", "upload": "u1", "options": options}
    shown = web.client.post("/api/setup/preview", json=setup).json()
    assert len(set(shown["pictures"])) == 6 and shown["camera"]["azimuth"] == 10
    web.client.post("/api/setup/start", json=setup | {"name": "Ünï", "count": 4}).raise_for_status()
    typed = Study.create(tmp_path / "typed", cage=mesh, levels=3, azimuth=10, without=["fine"])
    typed.generate(4)
    eventually(lambda: Folder(tmp_path / "new/Ünï").forms.ids() == Folder(typed.path).forms.ids())
    with pytest.raises(VenustasError, match="another choice of ornaments"):
        Study.open_or_create(typed.path, always=["fine"])

    upload(web.client, "broken.obj", b"v 1 2", "u2")
    refusal = web.client.post("/api/setup/preview", json=setup | {"upload": "u2"})
    assert refusal.status_code == 400 and refusal.text.startswith("broken.obj: ")


def test_dropped_pictures_start_a_study_whatever_their_names(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(follower.Follower, "start", lambda _: None)  # spares loading the teacher
    web, names = serve(tmp_path), ["Screenshot 1.02\u202fPM", "why?", "Ünï", "a b"]
    for k, name in enumerate(names):
        upload(web.client, f"{name}.png", png_bytes(np.full((8, 8), 60 * k, np.uint8)))
    start = {"cage": "pictures", "upload": "u1", "name": "mine"}
    web.client.post("/api/setup/start", json=start).raise_for_status()
    assert set(Folder(tmp_path / "mine").forms.ids()) == {one.replace("?", "_") for one in names}


def test_an_ornament_can_be_always_there(tmp_path):
    space = Folder(Study.create(tmp_path / "s", levels=3, always=["fine"]).path).space
    points = space.draw(np.random.default_rng(0), 50)
    assert all(space.recipe(point).uses("fine_depth") for point in points)


@pytest.mark.parametrize(
    "name", ["../out", "/tmp/out", "a\\b", ".hidden", "", "NUL", "a\0", "é" * 101]
)
def test_no_name_leads_out_of_the_served_folder(web, name):
    before = sorted(web.folder.path.parent.glob("*"))
    assert upload(web.client, name, b"x").is_client_error
    start = {"cage": "cube", "name": name, "options": {"levels": "1"}}
    assert web.client.post("/api/setup/start", json=start).status_code == 400
    assert web.client.post("/api/studies/open", json={"name": name}).status_code == 400
    assert sorted(web.folder.path.parent.glob("*")) == before and web.studio.studies() == [
        web.folder.path
    ]


def test_no_option_names_a_file(web, tmp_path):
    form, mesh = web.folder.forms.ids()[0], str(DATA / "cages/obelisk.obj")
    (recipe := tmp_path / "r.json").write_text(web.folder.forms.recipe(form).to_text())
    order = {"form": form, "product": "mesh", "suffix": ".obj"}
    for path, body in [
        ("setup/preview", {"cage": mesh}),
        ("setup/preview", {"cage": "cube", "options": {"cage": mesh}}),
        (
            "setup/preview",
            {"cage": "vase", "options": {"profile": str(DATA / "cages/profile.csv")}},
        ),
        ("setup/preview", {"cage": "mesh", "upload": "../pictures"}),
        ("setup/start", {"cage": "cube", "name": "a", "taste_from": str(web.folder.path)}),
        ("search/start", {"options": {"start": str(recipe)}}),
        ("search/start", {"options": {"like": str(web.folder.forms.picture(form))}}),
        ("search/start", {"options": {"scheduler": "tcp://127.0.0.1:1"}}),
        ("make", order | {"form": str(recipe)}),
        ("make", order | {"suffix": "/../../x.obj"}),
        ("make", order | {"options": {"cage": mesh}}),
        ("make", order | {"options": {"beside": [str(recipe)]}}),
        ("make", order | {"options": {"take": [f"a={recipe}"]}}),
    ]:
        assert web.client.post(f"/api/{path}", json=body).is_client_error, body
    huge = {"upload": "u1", "name": "a.obj", "size": 10**9, "at": 0}
    assert "MB at most" in web.client.post("/api/upload", params=huge, content=b"x").text


def test_each_tab_and_each_guest_keeps_to_its_own_study(serve, tmp_path_factory, tmp_path):
    first, second = (
        Folder(shutil.move(searched_study(tmp_path_factory).path, tmp_path / name)) for name in "ab"
    )
    (tmp_path / "elsewhere").symlink_to(picture_study(tmp_path_factory).path)
    web = serve(tmp_path, keys := Keys.new())
    client, (left, right) = web.client, first.forms.ids()[:2]
    del client.headers[STUDY_HEADER]

    def vote(study, name):
        ballot = {"id": name, "left": left, "right": right, "winner": "tie", "source": "random"}
        headers = {STUDY_HEADER: study.token}
        return client.post("/api/votes", json=ballot | {"voter": name}, headers=headers).status_code

    client.get("/", params={"key": keys.guest(first.token)})
    assert (vote(first, "bo"), vote(second, "bo")) == (200, 403)
    assert first.token in client.get("/").text
    client.get("/", params={"key": keys.owner})
    assert re.findall(r'"name": "(.*?)"', client.get("/studies").text) == ["a", "b"]
    opened = client.post(
        "/api/studies/open", json={"name": "b"}, headers={STUDY_HEADER: first.token}
    )
    client.get(opened.json()["next"], headers=HTML)
    assert second.token in client.get("/browse").text and vote(first, "ada") == 200
    assert (first.votes.counts(), second.votes.counts()) == ({"ada": 1, "bo": 1}, {})
    with pytest.raises(VenustasError, match="name one of those in it"):
        Study(tmp_path)


def test_the_judge_follows_the_votes_and_passing_judges_are_cleared(
    serve, tmp_path_factory, monkeypatch
):
    for name, value in (("_TICK", 0.02), ("_REST_PER_WORK", 0), ("_KEPT", 1), ("_QUIET", 0.1)):
        monkeypatch.setattr(learner, name, value)
    web = serve(searched_study(tmp_path_factory), learns=True)
    study, judges = Study(web.folder.path), web.folder.judges
    least_first = [one.id for one in form_records(web.folder)][::-1]
    contrary = {form: -place for place, form in enumerate(least_first)}
    assert web.client.get("/api/progress").json()["loved"] == []
    with web.folder.work_lock.held(), web.folder.search_lock.held():  # as a job does, all night
        for count, total in ((150, 150), (1, 151)):
            cast_simulated(study, count, contrary)
            eventually(lambda total=total: judges.training(judges.current()).votes == total)
        eventually(lambda: judges.is_lost(2))
    loved = [one["id"] for one in web.client.get("/api/progress").json()["loved"]]
    assert len(loved) == 6 and set(loved) <= set(least_first[:12])
    assert judges.current() == 3 and study.winners()[0]["judge"] == 1 and not judges.is_lost(1)
    with pytest.raises(VenustasError, match="step on the way"):
        study.score(loved[0], judge=2)


def test_a_passing_judge_gives_way_to_one_that_the_user_trained_meanwhile(tmp_path_factory):
    folder = searched_study(tmp_path_factory)

    def meanwhile(*_):
        if folder.judges.current() == 1:
            with reported_to(lambda *_: None):
                train(folder, "weights", None, 0)

    with reported_to(meanwhile):
        judge = train(folder, None, None, 0, is_passing=True)
    assert (judge.number, judge.training.input) == (folder.judges.current(), "weights")


def test_a_search_that_waits_is_cancelled_at_once_and_growth_takes_new_ranges(
    serve, tmp_path_factory, monkeypatch
):
    web, begun, may_end = serve(searched_study(tmp_path_factory)), [], threading.Event()

    def generate(folder, count, _):
        begun.append((count, folder.space.high[0, 1, 0]))
        may_end.wait(60)

    monkeypatch.setattr(operations, "generate", generate)
    web.client.post("/api/library/grow", json={"count": 77}).raise_for_status()
    web.client.post("/api/search/start", json={}).raise_for_status()
    waiting = web.client.get("/parts/job").text
    refusal = web.client.post("/api/library/grow", json={"count": 99}).text
    web.client.post("/api/search/stop")
    cancelled = web.client.get("/parts/job").text
    ranges = json.loads(re.search("data-values='(.*?)'", web.client.get("/settings").text)[1])
    ranges["high"][0][1][0] = 0.77
    web.client.post("/api/ranges/save", json=ranges)
    may_end.set()
    assert "cannot grow during a search" in refusal
    assert "Getting ready" in waiting and "Getting ready" not in cancelled
    assert eventually(lambda: begun[1:]) == [(77, 0.77)] and web.folder.jobs.last_number() == 1


def test_ranges_are_saved_with_the_users_comments_and_a_wrong_one_changes_nothing(serve, tmp_path):
    path = Study.create(tmp_path / "s", cage="vase", levels=3).path / "study.toml"
    path.write_text("# my note\n" + path.read_text())
    web, crease = serve(path.parent), CONTROL_NAMES.index("crease")
    ranges = json.loads(re.search("data-values='(.*?)'", web.client.get("/settings").text)[1])
    ranges["low"][2][1][0], ranges["high"][2][1][0], ranges["elevation"] = 0.1, 0.2, 40.0
    ranges["least"][0][crease], ranges["most"][0][crease] = 1.0, 2.0
    mark = web.client.post("/api/ranges/save", json=ranges).raise_for_status().json()
    assert "have changed since" in web.client.post("/api/ranges/save", json=ranges).text
    ranges |= mark
    saved = Folder(path.parent)
    assert saved.space.low.tolist() == ranges["low"] and saved.space.dials.high[0, crease] == 2
    assert saved.settings.view.elevation == 40 and (text := path.read_text()).startswith(
        "# my note"
    )
    Study(path.parent).generate(1)
    for wrong in ({"elevation": 10.0}, {"low": ranges["high"], "high": ranges["low"]}, {"low": []}):
        assert web.client.post("/api/ranges/save", json=ranges | wrong).status_code == 400
    assert path.read_text() == text

    edit = json.loads(re.search("data-form='(.*?)'", web.client.get("/edit").text)[1])
    varied = web.client.post("/api/edit/variations", json=edit | {"reach": 0.3, "locked": [0, 2]})
    for part in ("weights", "ornament"):
        assert all(one[part][::2] == edit[part][::2] for one in varied.json())
    assert any(one["weights"][1] != edit["weights"][1] for one in varied.json())


def test_a_list_comes_as_a_zip_that_is_numbered_as_browse_numbers_it(web):
    for form in [one.id for one in form_records(web.folder)][::-9]:
        web.folder.forms.star(form)
    page = web.client.get("/browse?show=starred").text
    shown = re.findall(r'<figure data-id="(\w+)".*?<b>(\d+)\.</b>', page, re.S)
    _, file = made(web, "starred", "recipe", ".json")
    assert 'filename="starred-recipe.zip"' in file.headers["content-disposition"]
    with ZipFile(BytesIO(file.content)) as archive:
        assert archive.namelist() == [f"{int(k):02}-{form}.json" for form, k in shown] != []
        assert Recipe.from_json(json.loads(archive.read(archive.namelist()[0]))).id == shown[0][0]


def test_what_cannot_be_made_says_why(web):
    text, file = made(web, web.folder.forms.ids()[0], "picture", ".png", options={"size": "huge"})
    assert "Cannot read the picture size" in text and file.status_code == 404


def test_make_offers_every_option_of_export():
    offered = {name for one in PRODUCTS.values() for name in (*one.offered, *one.fixed)}
    # The page's address gives the job, the editor takes zones, and the rest are about files.
    elsewhere = {"job", "take", "format", "force", "up", "triangles"}
    assert offered == ExportOptions.__annotations__.keys() - elsewhere


def test_an_edit_far_outside_the_ranges_says_so_everywhere_and_a_voted_one_stays(web):
    start = web.folder.forms.recipe(library := web.folder.forms.ids()[0])
    weights = start.weights.copy()
    weights[0, -1, 3] = web.folder.space.high[0, -1, 3] + 1  # which hardly shows
    saved = web.client.post("/api/edit/save", json={"weights": weights.tolist()}).json()
    assert "outside what the judge has seen" in web.client.get(saved["page"]).text
    assert Study(web.folder.path).score(saved["id"])[0]["outside"]
    web.folder.votes.add([Vote("v", saved["id"], library, "left")])
    for form, reason in ((saved["id"], "has to stay"), (library, "Only an edited form")):
        assert reason in web.client.post("/api/put-away", json={"id": form}).text


def test_votes_go_out_and_come_in_as_files(serve, tmp_path_factory):
    web = serve(picture_study(tmp_path_factory))
    upload(web.client, "votes.csv", "left;right;winner\nÜnï;plain;left\n".encode())
    asked = {"upload": "u1", "options": {"voter": "Ada"}}
    assert web.client.post("/api/votes/import", json=asked).json()["said"] == "Imported 1 vote."
    assert "Ünï,plain,left,Ada" in web.client.get("/votes.csv").text
    web.client.post("/api/votes/revert", json={"number": 1})
    assert not web.folder.votes.standing()


def test_a_study_of_pictures_is_never_told_to_run(serve, tmp_path_factory, tmp_path, capsys):
    web = serve(picture_study(tmp_path_factory))
    (tmp_path / "v.csv").write_text("left,right,winner\n-5,plain,left\n")
    said = [printed(capsys, "votes", "import", web.folder.path, tmp_path / "v.csv")]
    said += [printed(capsys, "votes", "revert", web.folder.path, 1)]
    paths = "/atlas /blind /search /make /explain /settings /browse /api/progress"
    said += [web.client.get(path, headers=HTML).text for path in paths.split()]
    assert not re.search(r"venustas run|then search", " ".join(said))
    with pytest.raises(VenustasError, match="your own pictures"):
        Study(web.folder.path).job()


def test_reading_all_votes_holds_up_no_pair_that_is_ready(tmp_path_factory, monkeypatch):
    folder, reading, may_end = picture_study(tmp_path_factory), threading.Event(), threading.Event()
    own = follower.Follower(folder, None, np.random.default_rng(0))
    own.questions(1)
    monkeypatch.setattr(
        follower, "random_questions", lambda *_: reading.set() or (may_end.wait(60) and [])
    )
    (slow := threading.Thread(target=own._restock_random, kwargs={"anew": True})).start()
    reading.wait(60)
    assert len(own.questions(4)) == 4 and slow.is_alive()
    may_end.set()
    slow.join()


def test_a_restart_keeps_a_fallback_port_and_a_new_folder_opens_the_browser(
    tmp_path, monkeypatch, capsys
):
    opened = []
    monkeypatch.setattr(server._Server, "run", lambda *_: None)
    monkeypatch.setattr(server, "_open_browser", opened.append)
    with server._listening("127.0.0.1", 0) as taken:
        monkeypatch.setattr(server, "DEFAULT_PORT", taken.getsockname()[1])
        first = printed(capsys, "serve", tmp_path / "new")
    assert printed(capsys, "serve", tmp_path / "new", "--no-browser") == first
    assert first == f"Open {opened[0]} to set up a study. Ctrl-C stops the server.\n"
    assert len(opened) == 1 and str(server.DEFAULT_PORT) not in first

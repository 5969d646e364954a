"""Small studies, servers and a browser, for the tests of vote files and web pages."""

import os
import shutil
import socket
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
import uvicorn
from PIL import Image

from venustas import Study
from venustas.search.drawing import DrawnForm
from venustas.store.folder import Folder
from venustas.web.app import create_app
from venustas.web.guard import STUDY_HEADER
from venustas.web.studio import Studio

AWKWARD_NAMES = ["=1+1", "a b&c#d%20", "Ünï", "-5", "'@x", "o'clock, noon", "plain"]
_QUIET = [
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
]


@cache
def _searched(base: Path) -> Path:
    study = Study.create(base / "searched", levels=5, ornament="none")
    study.generate(24)
    study.train()
    study.optimize(evaluations=400, climbs=4)
    return study.path


@cache
def _pictured(base: Path) -> Path:
    (base / "photos").mkdir()
    for k, name in enumerate(AWKWARD_NAMES):
        pixels = np.random.default_rng(k).integers(256, size=(6, 8, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(base / "photos" / f"{name}.png")
    return Study.create(base / "pictured", pictures=base / "photos").path


def searched_study(factory, *, reported=False) -> Folder:
    """A fresh copy of 24 forms, a judge of the starter taste, and a job's winners.

    Unless `reported`, it has no report, which a server would write again after every vote.
    """
    path = shutil.copytree(_searched(factory.getbasetemp()), factory.mktemp("s") / "study")
    if not reported:
        (path / "report.html").unlink()
    return Folder(path)


def picture_study(factory) -> Folder:
    """A fresh copy of a study of pictures with awkward names, and no judge."""
    return Folder(shutil.copytree(_pictured(factory.getbasetemp()), factory.mktemp("s") / "study"))


def named_study(factory, names) -> Folder:
    """A study whose forms are names with nothing to look at, which is all that vote files need."""
    folder = picture_study(factory)
    folder.forms.add(
        [DrawnForm(name, b"", np.zeros((64, 64), np.uint8)) for name in names], "picture"
    )
    return folder


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return value


@contextmanager
def served(folder, keys=None, *, learns=False, port=0):
    """The pages on a loopback port of this process, which loads TensorFlow only once.

    `folder` may be a path. Unless the study `learns`, its judge stays as it is, and a study of
    pictures has random pairs, which spares loading the teacher.
    """
    studio = Studio(getattr(folder, "path", folder), None, 0)
    site, app = studio.current, create_app(studio, keys)
    if site and not learns:
        site.learner.start = lambda: None
        if site.folder.settings.space is None:
            site.follower.start = lambda: None
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(
                base_url=url,
                timeout=120,
                trust_env=False,
                headers={STUDY_HEADER: (site or studio).token},
            ) as client:
                eventually(lambda: server.started)
                yield SimpleNamespace(
                    url=url, client=client, folder=site and site.folder, site=site, studio=studio
                )
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *given, **named: stack.enter_context(served(*given, **named))


def program(*names):
    """Skips the test where none is on PATH, except in CI, which installs them."""
    if (path := next(filter(None, map(shutil.which, names)), None)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no {names[0]} on PATH")
    return path


def upload(client, name, content, token="u1"):
    """As the pages send a file. Returns the last answer."""
    for at in range(0, max(len(content), 1), 60_000):
        asked = {"upload": token, "name": name, "size": len(content), "at": at}
        answer = client.post("/api/upload", params=asked, content=content[at : at + 60_000])
    return answer


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # The first is the same engine without the browser's own windows, which cost as much again.
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)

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
from venustas.web.site import Site

AWKWARD_NAMES = ["=1+1", "a b&c#d%20", "Ünï", "-5", "'@x", "o'clock, noon", "plain"]
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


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


def searched_study(factory) -> Folder:
    """A fresh copy of 24 forms, a judge of the starter taste, and a job's winners."""
    return Folder(shutil.copytree(_searched(factory.getbasetemp()), factory.mktemp("s") / "study"))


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
def served(folder, keys=None):
    """The pages on a loopback port of this process, which loads TensorFlow only once."""
    site = Site(folder, None, 0)
    server = uvicorn.Server(uvicorn.Config(create_app(site, keys), log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(
                base_url=url, timeout=120, trust_env=False, headers={STUDY_HEADER: folder.token}
            ) as client:
                eventually(lambda: server.started)
                yield SimpleNamespace(url=url, client=client, folder=folder, site=site)
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda folder, keys=None: stack.enter_context(served(folder, keys))


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)

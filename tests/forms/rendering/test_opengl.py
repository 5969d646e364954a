"""pyrender on OSMesa, and on a system that keeps OpenGL to the main thread."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes.util import find_library

import numpy as np
import pytest
from awkward import library_recipes

from venustas import VenustasError
from venustas.forms.rendering import opengl as engine
from venustas.forms.rendering.opengl_process import CanvasProcess
from venustas.forms.rendering.render import draft
from venustas.forms.rendering.view import View

ON_OSMESA = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from venustas import Recipe
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.rendering.render import render
from venustas.forms.rendering.view import View

recipe = Recipe(builtin_cage("cube"), np.full((1, 4, 7), 0.2))

def difference(side):
    view = View().resized(side)
    theirs = render(recipe, view, "pyrender").picture
    return np.abs(theirs - render(recipe, view).picture.astype(float)).mean()

print(max(difference(64), *ThreadPoolExecutor(2).map(difference, [96, 64, 32])))
"""


@pytest.fixture
def as_on_macos(monkeypatch):
    """Runs a function on a worker thread, which may not open a canvas in this process."""
    helper = CanvasProcess()
    monkeypatch.setattr(engine, "_NEEDS_MAIN_THREAD", True)
    monkeypatch.setattr(engine, "_CANVAS_PROCESS", helper)

    def on_a_thread(function, *arguments):
        with monkeypatch.context() as patch, ThreadPoolExecutor(1) as pool:
            patch.setattr(engine, "local_canvas", lambda: pytest.fail("off the main thread"))
            return pool.submit(function, *arguments).result()

    yield on_a_thread
    helper.close()


def test_several_threads_draw_as_one_does(opengl):
    def drawn(recipe):
        return draft(recipe, View(), "pyrender")

    recipes = library_recipes("cube", 4, 4)
    with ThreadPoolExecutor(3) as threads:
        assert np.array_equal(list(map(drawn, recipes)), list(threads.map(drawn, recipes)))


def test_a_worker_thread_on_macos_draws_in_a_helper_process(opengl, as_on_macos, monkeypatch):
    for recipe in library_recipes("cube", 2, 4):
        arguments = recipe, View(), "pyrender"
        with monkeypatch.context() as patch:
            patch.setattr(engine, "_NEEDS_MAIN_THREAD", False)
            expected = draft(*arguments)
        assert np.array_equal(as_on_macos(draft, *arguments), expected)
    engine._CANVAS_PROCESS._process.kill()
    with pytest.raises(VenustasError, match="stopped; try again"):
        as_on_macos(draft, *arguments)
    # The next call starts another helper, whose errors reach the caller as they are.
    monkeypatch.setenv("PYOPENGL_PLATFORM", "none such")
    with pytest.raises(VenustasError, match="found no OpenGL"):
        as_on_macos(engine.require_opengl)


@pytest.mark.skipif(not find_library("OSMesa"), reason="OSMesa is not installed")
def test_osmesa_draws_like_numba_at_any_size_and_on_any_thread():
    environment = os.environ | {"PYOPENGL_PLATFORM": "osmesa"}
    assert float(subprocess.check_output([sys.executable, "-c", ON_OSMESA], env=environment)) < 0.5

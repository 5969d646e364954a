"""Both visibility engines on one thread, from weights to pixels, with whatever OpenGL is here.

uv run python benchmarks/renderers.py
"""

import time

import numpy as np
from scale import LEVELS, sized

from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.opengl import _CANVAS_THREAD
from venustas.forms.rendering.opengl_canvas import local_canvas
from venustas.forms.rendering.render import draft, render
from venustas.forms.rendering.view import default_view

FORMS = sized(100, 2)


def driver():
    platform = local_canvas()._renderer._platform
    from OpenGL import GL

    platform.make_current()
    return GL.glGetString(GL.GL_RENDERER).decode()


def main():
    print("OpenGL:", _CANVAS_THREAD.submit(driver).result())
    cage = builtin_cage("cube")
    space, view = default_space(cage, LEVELS, ornament=True), default_view(cage)
    recipes = [space.recipe(point) for point in space.draw(np.random.default_rng(), FORMS)]
    for name, draw in {"draft": draft, "picture": lambda *a: render(*a).input}.items():
        inputs = []
        for renderer in ("numba", "pyrender"):
            draw(recipes[0], view, renderer)
            began = time.perf_counter()
            inputs.append(np.array([draw(recipe, view, renderer) for recipe in recipes], float))
            print(f"{name} on {renderer}: {(time.perf_counter() - began) / FORMS * 1000:.1f} ms")
        print(f"  mean difference: {np.abs(np.subtract(*inputs)).mean():.3f} grey levels")


if __name__ == "__main__":
    main()

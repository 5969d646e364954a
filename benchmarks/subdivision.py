"""`venustas.subdivide` beside OpenSubdiv, on one thread.

    uv run python benchmarks/subdivision.py [CAGE.obj LEVELS]

It needs g++ and Debian's libosd-dev. Ours applies random weights; OpenSubdiv has none.
As OpenSubdiv's tables are built beforehand, ours first warms up on as many other forms.
A given cage is timed as it is, and again shaken a little so that it has no symmetry at all.
"""

import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scale import sized

from venustas import subdivide
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.io.cagefile import read_cage
from venustas.forms.recipes.defaults import default_space


def timed_ms(work, arguments):
    """The median and the mean processor time."""
    times = [
        timeit.timeit(partial(work, one), timer=time.thread_time, number=1) for one in arguments
    ]
    return 1000 * np.median(times), 1000 * np.mean(times)


def compare(title, program, method, cage, levels):
    lines = [
        [len(cage.vertices), len(cage.faces)],
        *cage.vertices,
        *([len(f), *f] for f in cage.faces),
    ]
    text = "\n".join(" ".join(map(str, line)) for line in lines)
    done = subprocess.run(
        [program, method, str(levels)], input=text, text=True, capture_output=True, check=True
    )
    count, theirs = map(float, done.stdout.split())

    for ornament in (False, True):
        space = default_space(cage, levels, ornament=ornament)
        recipes = list(map(space.recipe, space.draw(np.random.default_rng(), sized(600, 2))))
        vertices = subdivide(replace(recipes[0], ornament=None)).vertices
        assert len(vertices) == count
        cold, _ = timed_ms(subdivide, recipes[::2])
        ours, mean = timed_ms(subdivide, recipes[1::2])
        floor, _ = timed_ms(np.copy, [vertices] * len(recipes))
        print(
            f"{title}{', with ornament' * ornament}, {count:,.0f} vertices: ours {ours:.2f} ms "
            f"(mean {mean:.2f}, {cold:.2f} while warming up), "
            f"OpenSubdiv's {method} {theirs:.2f} ms, ratio {theirs / ours:.1f}; "
            f"copying the vertices {floor:.2f} ms"
        )


def main():
    with tempfile.TemporaryDirectory() as folder:
        program, source = Path(folder) / "opensubdiv", Path(__file__).with_name("opensubdiv.cpp")
        subprocess.run(
            [
                "g++",
                "-std=c++17",
                sized("-O3", "-O0"),
                "-march=native",
                source,
                "-losdCPU",
                "-o",
                program,
            ],
            check=True,
        )
        compare("cube, 8 levels", program, "stencils", builtin_cage("cube"), sized(8, 3))
        if len(sys.argv) > 1:
            cage, levels = read_cage(Path(sys.argv[1])), int(sys.argv[2])
            compare("the cage as it is", program, "refiner", cage, levels)
            noise = np.random.default_rng().normal(0, 1e-3 * cage.radius, cage.vertices.shape)
            compare(
                "with no symmetry",
                program,
                "refiner",
                Cage.checked(cage.vertices + noise, cage.faces),
                levels,
            )


if __name__ == "__main__":
    main()

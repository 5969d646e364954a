"""`venustas.subdivide` beside OpenSubdiv, on one thread.

    uv run python benchmarks/subdivision.py [CAGE.obj LEVELS]

It needs g++ and Debian's libosd-dev. Ours applies random weights; OpenSubdiv has none.
A given cage is timed as it is, and again shaken a little so that it has no symmetry at all.
"""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from scale import sized

from venustas import subdivide
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.io.cagefile import read_cage
from venustas.forms.recipes.defaults import default_space


def median_ms(work):
    work()
    return 1000 * np.median(timeit.repeat(work, number=1, repeat=sized(101, 1)))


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

    space = default_space(cage, levels)
    recipes = map(space.recipe, space.draw(np.random.default_rng(), 200))
    vertices = subdivide(next(recipes)).vertices
    assert len(vertices) == count
    ours, floor = median_ms(lambda: subdivide(next(recipes))), median_ms(vertices.copy)
    print(
        f"{title}, {len(vertices):,} vertices: ours {ours:.2f} ms, OpenSubdiv's {method} "
        f"{theirs:.2f} ms, ratio {theirs / ours:.1f}; copying the vertices {floor:.2f} ms"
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

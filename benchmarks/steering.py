"""`--like` on hidden forms, and `explain` on simulated voters of known taste.

uv run python benchmarks/steering.py
"""

import numpy as np
from judge import random_pairs, voted
from PIL import Image
from scale import LIBRARY, sized
from skimage.metrics import structural_similarity
from trial import copy_of, library
from voters import SPACE, pool

from venustas import Study, export
from venustas.forms.measures import MEASURES, measure
from venustas.models.regression import regress, standardised


def like():
    """Nearness is the structural similarity of 128-pixel pictures, which search never uses."""
    folder = copy_of(library("none"))
    study, target = Study(folder.path), folder.path / "target.png"

    def small(path):
        return np.asarray(Image.open(path).reduce(4))

    pictures = [small(form["picture"]) for form in study.forms()]
    for point in SPACE.draw(np.random.default_rng(1902), sized(5, 1)):
        export(SPACE.recipe(point), target)
        first, wanted = (
            study.optimize(evaluations=sized(3000, 16), like=target)["winners"][0],
            small(target),
        )
        nearest = max(structural_similarity(wanted, other) for other in pictures)
        found = structural_similarity(wanted, small(first["picture"]))
        print(f"first winner {found:.3f}, nearest library form {nearest:.3f}", flush=True)


def explain():
    """300 votes by a voter who wants more of one measure, at about 77% consistency."""
    values = np.array([list(measure(pixels).values()) for pixels in pool()["picture"][:LIBRARY]])
    varies = values.std(axis=0) > 0.005
    names, terms = np.array(list(MEASURES))[varies], standardised(values[:, varies])
    rng, runs = np.random.default_rng(1903), sized(200, 1)

    def named(taste):
        return regress(terms, voted(rng, taste, random_pairs(rng, LIBRARY, 300)), rng).named

    for k, name in enumerate(names):
        firsts = [named(1.4 * terms[:, k])[:1] for _ in range(sized(10, 1))]
        print(f"{name}: named first in {sum(one.measure == k for f in firsts for one in f)} of 10")
    alarms = sum(bool(named(np.zeros(LIBRARY))) for _ in range(runs))
    print(f"random votes: something named in {alarms} of {runs} runs")


if __name__ == "__main__":
    explain()
    like()

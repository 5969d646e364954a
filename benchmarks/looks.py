"""The judge's accuracy on tastes that were formed by looking, beside the teacher's.

    uv run python benchmarks/looks.py [RATINGS.jsonl ...]

The ratings are model-labelled, and votes on random pairs among two thirds of the forms are
simulated from them. Accuracy is the expected share of votes right on all pairs of the other third.
The starter taste is left out, except in the last rows: it has learnt from data/ratings, so those
rows are given only for other files.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from rated import OWN, log_odds_for, rated, remembered
from scale import sized
from scipy.special import expit

from venustas.judging.starter import starter_head
from venustas.models.blas import one_blas_thread
from venustas.models.head import fit_head
from venustas.models.kernel import Scaling
from venustas.models.network import Network
from venustas.models.pairs import Pairs
from venustas.models.teacher import Teacher, teacher_input
from venustas.search.drawing import input_of

COUNTS, SPLITS = sized((10, 60, 300, 1000), (10,)), sized(15, 1)


def accuracies(features, ratings, seed, has_starter=False, counts=COUNTS):
    rng, taste = np.random.default_rng(seed), ratings * log_odds_for(ratings)
    unseen, library = np.split(rng.permutation(len(taste)), [len(taste) // 3])
    left = rng.integers(len(library), size=max(COUNTS))
    right = (left + rng.integers(1, len(library), size=len(left))) % len(library)
    won = rng.random(len(left)) < expit(taste[library[left]] - taste[library[right]])
    votes = Pairs(left, right, won.astype(float), np.ones(len(won), bool))
    scaling = Scaling.of(features[library])
    base = starter_head(features[library], scaling) if has_starter else None
    a, b = (unseen[one] for one in np.triu_indices(len(unseen), 1))
    chance, found = expit(taste[a] - taste[b]), []
    for count in counts:
        scores = fit_head(features[library], scaling, votes[:count], base).assess(features).score
        found.append(np.where(scores[a] > scores[b], chance, 1 - chance).mean())
    return found


def row(title, features, tastes, has_starter=False):
    found = [
        accuracies(features, one, seed, has_starter) for one in tastes for seed in range(SPLITS)
    ]
    print(f"  {title:42}", *(f"{value:6.1%}" for value in np.mean(found, axis=0)), flush=True)


def by_teacher(pictures):
    return Teacher().features(np.array([teacher_input(Image.fromarray(one)) for one in pictures]))


def report(path):
    ratings, seen = rated(path)
    print(f"{path.name:44}", *(f"{count:6}" for count in COUNTS), "simulated votes")
    inputs = {
        k: np.array([input_of(one, k) for one in seen["pictures"]]) for k in ("picture", "detail")
    }
    for kind, pixels in ({"maps": seen["maps"]} | inputs).items():
        row(kind, features := Network.pretrained(kind).features(pixels), ratings.values())
    row("the teacher", remembered("teacher", seen["pictures"], by_teacher), ratings.values())
    if not path.is_relative_to(OWN):
        beauty = ratings["beauty"]
        row("detail, with the starter taste", features, ratings.values(), has_starter=True)
        for title, taste in (("beauty alone", beauty), ("the opposite of beauty", -beauty)):
            row(title, features, [taste])
            row("  with the starter taste", features, [taste], has_starter=True)


if __name__ == "__main__":
    with one_blas_thread():
        for path in sys.argv[1:] or [OWN / "cube.jsonl", OWN / "column.jsonl"]:
            report(Path(path).resolve())

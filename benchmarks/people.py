"""The judge on real people's ratings, in five folds by item.

    uv run python benchmarks/people.py FOLDER

FOLDER holds patterns/ (beauty ratings by the 80 participants of Nath, Brändle, Schulz, Dayan and
Brielmann) and lomas/ (Andy Lomas's scores of his own forms). A pair is two items that one rater
scored differently.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scale import sized
from scipy.stats import rankdata

from venustas.forms.rendering.view import View
from venustas.library.own_pictures import picture_input
from venustas.models.accuracy import share_right
from venustas.models.head import fit_head
from venustas.models.judge import network_for
from venustas.models.kernel import Scaling
from venustas.models.pairs import Pairs

TRAINING_PAIRS = 17_000


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def pairs_of(ratings):
    """From each rater's {item: score}."""
    parts = []
    for rated in ratings:
        items, scores = np.array(list(rated)), np.array(list(rated.values()))
        a, b = np.triu_indices(len(items), 1)
        parts.append(
            np.array([items[a], items[b], scores[a] > scores[b]])[:, scores[a] != scores[b]]
        )
    left, right, won = np.hstack(parts)
    return Pairs(left, right, won.astype(float), np.ones(len(won), bool))


def cross_validate(features, pairs, seed):
    rng, right, count = np.random.default_rng(seed), 0, 0
    # Items that are the same stay on one side of each split.
    same = np.unique(features, axis=0, return_inverse=True)[1]
    folds = (rng.permutation(same.max() + 1) % 5)[same]
    for fold in range(5):
        held = folds == fold
        train = rng.permutation(np.flatnonzero(~held[pairs.left] & ~held[pairs.right]))
        head = fit_head(features, Scaling.of(features[~held]), pairs[train[:TRAINING_PAIRS]])
        result = share_right(
            head.assess(features).score, pairs[held[pairs.left] & held[pairs.right]]
        )
        right, count = right + result.share * result.count, count + result.count
    return right / count


def patterns(folder):
    rows = rows_of(folder / "ratings.csv")
    images, ratings = sorted({row["image"] for row in rows}), defaultdict(dict)
    for row in rows:  # where a rater saw a pattern twice, the first rating counts
        ratings[row["rater"]].setdefault(images.index(row["image"]), float(row["beauty_response"]))
    inputs = np.array([picture_input(folder / image, View(), "colour") for image in images])
    return network_for("colour").features(inputs), pairs_of(ratings.values())


def lomas(folder):
    """Each parameter is taken by its rank, as a byte is within its range."""
    rows = rows_of(folder / "LomasDataset.csv")
    parameters = np.array([list(row.values())[4:] for row in rows], float)
    return rankdata(parameters, axis=0), pairs_of(
        [{k: float(row["score"]) for k, row in enumerate(rows)}]
    )


if __name__ == "__main__":
    for load, splits in ((patterns, sized(5, 1)), (lomas, 1)):
        features, pairs = load(Path(sys.argv[1]) / load.__name__)
        found = [cross_validate(features, pairs, seed) for seed in range(splits)]
        print(f"{load.__name__}: {np.mean(found):.1%}; by split:", *(f"{one:.1%}" for one in found))

"""Embed the rated forms, from which the starter taste is learnt. Run it after pretraining.

    uv run python scripts/starter.py data/ratings venustas/judging/starter.npz

Each file holds forms of one cage. Its features and its ratings of beauty are both taken relative
to that file alone, so the taste is for what makes a form better than others of its kind.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from venustas import Recipe
from venustas.forms.rendering.render import render
from venustas.forms.rendering.view import default_view
from venustas.models.kernel import Scaling
from venustas.models.network import Network


def embedded(path):
    rows = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
    recipes = (Recipe.from_json(row["recipe"]) for row in rows)
    details = np.array([render(one, default_view(one.cage)).detail for one in recipes])
    features = Network.pretrained("detail").features(details)
    beauty = np.array([row["ratings"]["beauty"] for row in rows], float)
    return Scaling.of(features).embed(features), (beauty - beauty.mean()) / beauty.std()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    parts = map(embedded, sorted(args.folder.glob("*.jsonl")))
    embeddings, ratings = map(np.concatenate, zip(*parts, strict=True))
    np.savez_compressed(args.out, embeddings=embeddings.astype(np.float16), ratings=ratings)


if __name__ == "__main__":
    main()

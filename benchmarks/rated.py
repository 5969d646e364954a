"""Forms with model-labelled ratings, their pictures, and how noisy a simulated voter is."""

import json
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from scale import CACHE, sized
from scipy.optimize import brentq
from scipy.special import expit

from venustas import Recipe
from venustas.forms.rendering.render import render
from venustas.forms.rendering.view import default_view

OWN = Path(__file__).parents[1] / "data/ratings"
CEILING = 0.77  # of the votes, which someone who knew the taste would predict


@cache
def rated(path):
    """Each taste's ratings, and the forms' pictures and maps."""
    lines = Path(path).read_text(encoding="utf-8").splitlines()[: sized(None, 9)]
    rows = list(map(json.loads, lines))
    ratings = {
        name: np.array([row["ratings"][name] for row in rows]) for name in rows[0]["ratings"]
    }
    kept = CACHE / f"rated-{zlib.crc32(''.join(lines).encode()):x}.npz"
    if not kept.exists():
        recipes = [Recipe.from_json(row["recipe"]) for row in rows]
        with ThreadPoolExecutor(2) as threads:
            seen = list(threads.map(lambda one: render(one, default_view(one.cage)), recipes))
        CACHE.mkdir(exist_ok=True)
        np.savez(kept, pictures=[one.picture for one in seen], maps=[one.maps for one in seen])
    return ratings, dict(np.load(kept))


def log_odds_for(raw):
    """The factor that turns a taste into log odds, with so much noise that the ceiling holds."""
    gaps = np.abs(raw[:, None] - raw[:500])
    return brentq(lambda scale: expit(gaps * scale).mean() - CEILING, 1e-3, 1e4)


def remembered(name, pictures, work):
    """`work(pictures)`, which is too slow to do twice."""
    kept = CACHE / f"{name}-{zlib.crc32(pictures.tobytes()):x}.npy"
    if not kept.exists():
        CACHE.mkdir(exist_ok=True)
        np.save(kept, work(pictures))
    return np.load(kept)

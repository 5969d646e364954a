"""Simulated voters with hidden tastes, and the cube library that they vote on.

The tastes rest on the 3D mesh. Neither the judge nor its pretraining is given any of these
quantities. TUNING is for choosing the judge's and the search's settings; figures are reported on
REPORTING, whose voters weigh the surface as someone does who turns the object in their hand.
X_RAY voters have the same tastes but also weigh the surface buried inside, which no picture shows.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
from rated import log_odds_for
from scale import CACHE, LEVELS, LIBRARY
from scipy.spatial import ConvexHull, cKDTree
from scipy.special import expit

from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.rasteriser import visible_triangles
from venustas.forms.rendering.render import render
from venustas.forms.rendering.shot import coarser, shot_of
from venustas.forms.rendering.view import View, default_view
from venustas.forms.subdivision.surface import surface_of

POOL = 4 * LIBRARY  # forms, from which each seed draws a library and as many unseen forms
SPACE = default_space(builtin_cage("cube"), LEVELS, ornament=False)
VIEW = default_view(SPACE.cage)

TUNING = ("spiky", "like_outlines", "middling_folds")
REPORTING = ("massive", "creased", "like_reliefs", "middling_hollows", "cornered_and_smooth")
X_RAY = tuple(f"x-ray {name}" for name in REPORTING)

# The cube's symmetry maps every direction into the wedge x ≥ y ≥ z ≥ 0.
_WEDGE = np.array([(4, y, z) for y in range(5) for z in range(y + 1)], float)
_WEDGE /= np.linalg.norm(_WEDGE, axis=1, keepdims=True)


def exposure(surface):
    """How much of each 2 × 2 block of the patch's quads shows, over its copies and two cameras."""
    shots = [coarser(shot_of(surface, View(*angles), 192, 192)) for angles in ((11, 7), (29, 52))]
    shown = np.concatenate([visible_triangles(shot).ravel() for shot in shots])
    side = surface.side // 2
    return (
        np.bincount(shown[shown >= 0] // 2 % side**2, minlength=side**2).reshape(side, side) + 1e-9
    )


def geometry(recipe):
    """Quantities of the mesh, scaled to a radius of 1. One patch stands for all 24."""
    surface = surface_of(recipe)
    grid = np.moveaxis(surface.grids[0, :, 1:-1:2, 1:-1:2], 0, -1).astype(float)
    grid /= np.linalg.norm(grid, axis=-1).max()
    crossed = np.cross(grid[1:, 1:] - grid[:-1, :-1], grid[1:, :-1] - grid[:-1, 1:])
    areas = np.linalg.norm(crossed, axis=-1) / 2 + 1e-12
    normals = crossed / (2 * areas[..., None])
    centres = (grid[1:, 1:] + grid[:-1, :-1]) / 2
    radii = np.linalg.norm(centres, axis=-1)

    folded = -np.sort(-np.abs(centres.reshape(-1, 3)), axis=1)
    cell = cKDTree(_WEDGE).query(folded / radii.reshape(-1, 1))[1]
    outline = np.zeros(len(_WEDGE))
    np.maximum.at(outline, cell, radii.ravel())
    corners = folded[ConvexHull(folded, qhull_options="QJ").vertices]
    hull = ConvexHull((corners @ surface.patches.symmetries).reshape(-1, 3))

    bends = np.arccos(np.clip((normals[1:] * normals[:-1]).sum(axis=-1), -1, 1))
    bearings = radii.ravel(), (np.abs((normals * centres).sum(axis=-1)) / radii).ravel()
    below_hull = -(centres[::4, ::4] @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=-1)

    def quantities(weights):
        mean_radius = np.average(radii, weights=weights)
        relief = np.histogram2d(*bearings, (6, 3), [[0, 1]] * 2, weights=weights.ravel())[0]
        return {
            "radial_spread": np.sqrt(np.average((radii / mean_radius - 1) ** 2, weights=weights)),
            "folds": np.log(24 * areas[(weights >= 1) | (weights is areas)].sum() / hull.area),
            "hull_volume": hull.volume,
            "bend": np.average(bends, weights=weights[1:]),
            "hollow": np.average(below_hull, weights=weights[::4, ::4]),
            "cornered": (folded.sum(axis=1).max() / 3**0.5) - folded[:, 0].max(),
            "outline": outline,
            "relief": np.sqrt(relief.ravel() / relief.sum()),
        }

    buried_too = {f"x-ray {key}": value for key, value in quantities(areas).items()}
    return quantities(exposure(surface)) | buried_too


def geometries(recipes):
    rows = [geometry(recipe) for recipe in recipes]
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def raw_taste(name, g, pool):
    if name.startswith("x-ray "):
        g, pool = (
            {k[6:]: v for k, v in table.items() if k.startswith("x-ray ")} for table in (g, pool)
        )
        return raw_taste(name[6:], g, pool)

    def z(key):
        return (g[key] - pool[key].mean()) / pool[key].std()

    def likeness(key, favourites):
        return -np.linalg.norm(g[key][:, None] - pool[key][favourites], axis=-1).min(axis=1)

    return {
        "spiky": lambda: np.log(g["radial_spread"]),
        "like_outlines": lambda: likeness("outline", [0, 1, 2]),
        "middling_folds": lambda: -np.sqrt(0.25 + z("folds") ** 2),
        "massive": lambda: z("hull_volume") + 0.7 * z("hollow"),
        "creased": lambda: np.log(g["bend"]),
        "like_reliefs": lambda: likeness("relief", [3, 4, 5]),
        "middling_hollows": lambda: -np.sqrt(0.25 + z("hollow") ** 2),
        "cornered_and_smooth": lambda: z("cornered") - 0.7 * z("bend"),
    }[name]()


@cache
def pool():
    """The pool's bytes, inputs, maps and geometry. Made once, in a few minutes."""
    path = CACHE / "cubes.npz"
    if not path.exists():
        points = SPACE.draw(np.random.default_rng(1900), POOL)

        def made(point):
            recipe = SPACE.recipe(point)
            rendering = render(recipe, VIEW, samples=1)  # these inputs are far smaller
            seen = {"detail": rendering.detail, "picture": rendering.input, "maps": rendering.maps}
            return seen | geometry(recipe)

        with ThreadPoolExecutor(2) as threads:
            rows = list(threads.map(made, points))
        CACHE.mkdir(exist_ok=True)
        np.savez(path, weights=points, **{key: [row[key] for row in rows] for key in rows[0]})
    return dict(np.load(path))


@dataclass(frozen=True)
class Voter:
    """Prefers the left form with probability expit(difference of taste)."""

    name: str
    offset: float
    scale: float

    def taste(self, g):
        return (raw_taste(self.name, g, pool()) - self.offset) * self.scale


@cache
def voter(name):
    """The voter, made so noisy that knowing the taste predicts 77% of votes."""
    raw = raw_taste(name, pool(), pool())
    return Voter(name, raw.mean(), log_odds_for(raw))


def cast(rng, tastes, pairs):
    """Simulated votes on (n, 2) pairs: 1 where the left form won."""
    return (rng.random(len(pairs)) < expit(tastes[pairs[:, 0]] - tastes[pairs[:, 1]])).astype(float)


def split(seed):
    """A library and unseen forms, as indices into the pool. The favourites are in neither."""
    order = 6 + np.random.default_rng([1, seed]).permutation(POOL - 6)
    return order[:LIBRARY], order[LIBRARY : 2 * LIBRARY]

"""Growing the library: random forms and edited recipes."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from .folder import Folder
from .forms.errors import VenustasError
from .forms.io.picturefile import BACKGROUND
from .forms.recipes.recipe import Recipe
from .forms.recipes.space import Bytes, Space
from .forms.rendering.opengl import require_opengl
from .forms.rendering.render import draft
from .forms.subdivision.surface import check_levels
from .progress import Progress
from .search.evaluation import Studio, photograph, photograph_all
from .search.workers import Crew, Workers

MAX_FORMS = 100_000
_BATCH = 4  # forms to a task
_COMMIT_EVERY = 32  # forms
_MAX_REJECTED = 200  # in a row
_BLANK = 0.01  # of the frame
_ALIKE = 4.0  # root mean square grey levels between two inputs


def studio_of(folder: Folder) -> Studio:
    """The study's own studio, once it is known to work on this machine."""
    space, settings = folder.space, folder.settings
    check_levels(space.cage, space.low.shape[1])
    if settings.renderer == "pyrender":
        require_opengl()
    return Studio(space, settings.view, settings.renderer)


def draws(studio: Studio, seed: int, start: int = 0) -> Iterator[Bytes]:
    """Random bytes, each depending on the seed and its own number alone."""
    for number in itertools.count(start):
        yield studio.space.draw(np.random.default_rng([seed, number]), 1)[0]


def check_count(count: int, least: int = 1) -> None:
    if not least <= count <= MAX_FORMS:
        raise VenustasError(f"a library holds {least} to {MAX_FORMS:,} forms, not {count:,}")


def generate(folder: Folder, count: int, seed: int | None, crew: Crew) -> int:
    """Grow the library to `count` generated forms. Returns how many were added."""
    check_count(count)
    studio = studio_of(folder)
    seed = folder.settings.seed if seed is None else seed
    with folder.locked():
        before = have = len(folder.ids("origin = 'generated'"))
        folder.db.set_fact("library size", max(have, count))
        if have >= count:
            return 0
        counter = f"draws from seed {seed}"
        drawn, rejected, kept = folder.db.fact(counter, 0), 0, []
        points = draws(studio, seed, drawn)
        batches = ([next(points) for _ in range(_BATCH)] for _ in itertools.count())
        with (
            Progress("Generating", have / count) as progress,
            Workers(photograph_all, studio, crew, processes=studio.renderer != "numba") as workers,
        ):
            sieve = _Sieve(studio, folder.inputs(folder.ids()), count - have)
            for one in itertools.chain.from_iterable(workers.map(batches)):
                drawn, rejected = drawn + 1, rejected + 1
                if sieve.admits(one.input):
                    have, rejected = have + 1, 0
                    kept.append(one)
                    progress.update(have / count, f"{have:,} forms")
                is_stuck = rejected >= _MAX_REJECTED
                if len(kept) >= _COMMIT_EVERY or have == count or is_stuck:
                    folder.add(kept, "generated")
                    folder.db.set_fact(counter, drawn)
                    kept = []
                if is_stuck:
                    folder.db.set_fact("library size", have or count)
                    raise VenustasError(
                        f"after {have:,} forms, {rejected} in a row were blank or looked like one "
                        "in the library; widen the ranges in study.toml, or ask for fewer forms"
                    )
                if have == count:
                    break
    return have - before


class _Sieve:
    """Keeps blank pictures and near-duplicates out."""

    def __init__(self, studio: Studio, inputs: NDArray[Any], room: int) -> None:
        # On a fine cage all forms share an outline, so "alike" is relative to how much they vary.
        sample = [studio.space.recipe(point) for point in itertools.islice(draws(studio, 0), 8)]
        drafts = np.array([draft(recipe, studio.view).ravel() for recipe in sample], float)
        usual = np.median(pdist(drafts)) / np.sqrt(drafts.shape[1])
        self._alike = float(np.clip(usual / 5, 0.5, _ALIKE))
        self._inputs: list[NDArray[np.uint8]] = []
        self._thumbnails = np.empty(
            (len(inputs) + room, self._thumbnail(drafts[0]).size), np.float32
        )
        self._squares = np.empty(len(self._thumbnails), np.float32)
        for pixels in inputs:
            self._keep(pixels)

    def admits(self, pixels: NDArray[np.uint8]) -> bool:
        if (pixels > BACKGROUND + 10).mean() < _BLANK:
            return False
        # Averaging pixels can only shrink their difference, so thumbnails rule most forms out.
        small, count = self._thumbnail(pixels), len(self._inputs)
        squares = self._squares[:count] - 2 * self._thumbnails[:count] @ small + small @ small
        for k in np.flatnonzero(squares < (self._alike**2 + 0.1) * small.size):
            if np.mean((self._inputs[k] - pixels.astype(np.float32)) ** 2) < self._alike**2:
                return False
        self._keep(pixels)
        return True

    def _keep(self, pixels: NDArray[np.uint8]) -> None:
        small, k = self._thumbnail(pixels), len(self._inputs)
        self._thumbnails[k], self._squares[k] = small, small @ small
        self._inputs.append(pixels)

    @staticmethod
    def _thumbnail(pixels: NDArray[Any]) -> NDArray[np.float32]:
        strips = pixels.ravel()[: pixels.size // 16 * 16].reshape(-1, 16)
        return np.asarray(strips.mean(axis=1) - 100, np.float32)


def check_fits(space: Space, recipe: Recipe) -> None:
    if recipe.weights.shape != space.low.shape or space.recipe_with(recipe.weights).id != recipe.id:
        raise VenustasError("this recipe's cage, levels, boundary or sets differ from the study's")


def add_recipe(folder: Folder, recipe: Recipe) -> str:
    """Keep an edited form in the library. Returns its id."""
    check_fits(folder.space, recipe)
    if not folder.has(recipe.id):
        folder.add([photograph(studio_of(folder), recipe)], "edited")
    return recipe.id

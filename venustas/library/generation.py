"""Growing the library: random forms and edited recipes."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from ..forms.errors import VenustasError
from ..forms.recipes.recipe import Recipe
from ..forms.recipes.space import Bytes, Space
from ..progress import Progress
from ..search.drawing import DrawnForm, Scene, draw_form, draw_forms
from ..search.workers import Pool, Workers
from ..store.folder import Folder
from .scene import scene_of
from .sieve import Sieve

MAX_FORMS = 100_000
_BATCH = 4  # forms to a task
_COMMIT_EVERY = 32  # forms
_MAX_REJECTED = 200  # in a row


def draws(scene: Scene, seed: int, start: int = 0) -> Iterator[Bytes]:
    """Random bytes, each depending on the seed and its own number alone."""
    for number in itertools.count(start):
        yield scene.space.draw(np.random.default_rng([seed, number]), 1)[0]


def check_count(count: int, least: int = 1) -> None:
    if not least <= count <= MAX_FORMS:
        raise VenustasError(f"a library holds {least} to {MAX_FORMS:,} forms, not {count:,}")


def generate(
    folder: Folder,
    count: int,
    seed: int,
    pool: Pool,
    look: Callable[[list[DrawnForm]], object] = len,
) -> int:
    """Grow the library to `count` generated forms, which `look` gets too. Returns how many."""
    check_count(count)
    scene = scene_of(folder)
    with folder.work_lock.held():
        before = have = len(folder.forms.ids("generated"))
        folder.facts.library_size.set(max(have, count))
        if have >= count:
            return 0
        counter = folder.facts.draws(seed)
        drawn, rejected, kept = counter.get(), 0, []
        points = draws(scene, seed, drawn)
        batches = ([next(points) for _ in range(_BATCH)] for _ in itertools.count())
        with (
            Progress("Generating", have / count) as progress,
            Workers(draw_forms, scene, pool) as workers,
        ):
            sieve = Sieve(
                scene,
                itertools.islice(draws(scene, 0), 8),
                folder.forms.inputs(folder.forms.ids()),
                count - have,
            )
            for one in itertools.chain.from_iterable(workers.map(batches)):
                drawn, rejected = drawn + 1, rejected + 1
                if sieve.admits(one.picture):
                    have, rejected = have + 1, 0
                    kept.append(one)
                    progress.update(have / count, f"{have:,} forms")
                is_stuck = rejected >= _MAX_REJECTED
                if len(kept) >= _COMMIT_EVERY or have == count or is_stuck:
                    folder.forms.add(kept, "generated")
                    counter.set(drawn)
                    if kept:
                        look(kept)
                    kept = []
                if is_stuck:
                    folder.facts.library_size.set(have or count)
                    raise VenustasError(
                        f"after {have:,} forms, {rejected} in a row were blank or looked like one "
                        "in the library; widen the ranges in study.toml, or ask for fewer forms"
                    )
                if have == count:
                    break
    return have - before


def check_fits(space: Space, recipe: Recipe) -> None:
    is_same_shape = recipe.weights.shape == space.low.shape
    if not is_same_shape or space.recipe_with(recipe.weights, recipe.ornament).id != recipe.id:
        raise VenustasError("this recipe's cage, levels, boundary or sets differ from the study's")


def add_recipe(folder: Folder, recipe: Recipe) -> str:
    """Keep an edited form in the library. Returns its id."""
    check_fits(folder.space, recipe)
    if not folder.forms.is_lasting(recipe.id):
        folder.forms.add([draw_form(scene_of(folder), recipe)], "edited")
    return recipe.id


def is_beyond_ranges(space: Space, recipe: Recipe) -> bool:
    """Whether it is unlike any random form, so that a judge's score of it is a guess."""
    if space.cage != recipe.cage:
        return True
    if space.low.shape != recipe.weights.shape:
        return False
    (low, high), values = space.bounds, space.values_of(recipe)
    return bool((np.maximum(low - values, values - high) > (high - low) / 4 + 0.1).any())

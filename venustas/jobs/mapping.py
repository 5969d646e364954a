"""A job's atlas: what it starts from, and what it leaves in the study."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..forms.recipes.recipe import Recipe
from ..forms.recipes.space import Bytes, Space
from ..judging.features import form_features
from ..search.atlas import Atlas, niche_centres
from ..search.moves import NEIGHBOURS
from ..search.objective import Objective
from ..search.outcome import Outcome
from ..store.atlases import Entry
from ..store.folder import Folder
from ..store.plans import Plan
from .planning import rules_of

_MOST_FORMS = 3000  # of the library, that place the niches
_MOST_MEASURED = 96  # of an earlier atlas, where physical rules make each form slow


def first_atlas(
    folder: Folder,
    plan: Plan,
    objective: Objective,
    evaluate_all: Callable[[list[Bytes]], Iterable[Outcome]],
) -> Atlas:
    """It holds the best of the earlier atlases, of the plan's starts and of the library.

    All are judged afresh, since the judge, the rules or the ranges may have changed.
    """
    judge, space = objective.judge, objective.scene.space
    library = folder.forms.library()[:_MOST_FORMS]
    judged = judge.head.assess(form_features(folder, judge.input, judge.network, library))
    atlas = Atlas.empty(niche_centres(judged.embedding), space.size)

    earlier = [one for job in folder.atlases.jobs() for one in folder.atlases.entries(job)]
    order = np.argsort(judged.uncertainty - judged.score, kind="stable")
    _, firsts = np.unique(atlas.niches(judged.embedding[order]), return_index=True)
    forms = [library[k] for k in order[firsts]]
    if rules_of(plan.steering).are_physical:
        earlier, forms = earlier[:_MOST_MEASURED], []
    recipes = [folder.forms.parse_recipe(one.recipe) for one in earlier]
    seeds = {bytes(start.point): start.form for start in plan.starts}
    for recipe, start in zip(
        recipes + folder.forms.recipes(forms), [one.start for one in earlier] + forms, strict=True
    ):
        seeds.setdefault(_point_of(space, recipe).tobytes(), start)

    points = np.array([np.frombuffer(point, np.uint8) for point in seeds])
    batches = [points[k : k + NEIGHBOURS] for k in range(0, len(points), NEIGHBOURS)]
    atlas.offer(points, Outcome.joined(evaluate_all(batches)), list(seeds.values()))
    return atlas


def store_atlas(folder: Folder, number: int, found: Sequence[tuple[Recipe, str]]) -> None:
    """From each form's recipe and start, best first.

    A job under rules or a likeness maps only part of the space, so the last free one stays too.
    """
    beside = None
    if folder.jobs.get(number).plan.steering.is_narrow:
        earlier = (job for job in folder.atlases.jobs() if job != number)
        beside = next((j for j in earlier if not folder.jobs.get(j).plan.steering.is_narrow), None)
    entries = {one.id: Entry(one.id, folder.forms.recipe_text(one), start) for one, start in found}
    folder.atlases.keep(number, list(entries.values()), beside)


def _point_of(space: Space, recipe: Recipe) -> Bytes:
    return space.nearest(space.values_of(recipe))

"""A job's atlas as forms with scores. Its pictures are drawn when it is first looked at."""

import threading

from ..forms.errors import VenustasError
from ..progress import Progress
from ..store.folder import Folder
from .records import FormRecord, form_records

_BATCH = 4  # forms to a task


def atlas_job(folder: Folder, job: int | None) -> int | None:
    """That job, if its atlas is kept; by default the last one that has any, or None."""
    kept = folder.atlases.jobs()
    if job is not None and folder.jobs.get(job).number not in kept:
        have = f"the last is job {kept[0]}'s" if kept else "`venustas optimize STUDY` makes one"
        raise VenustasError(f"job {job} left no atlas, or a later job has built on it; {have}")
    return job or next(iter(kept), None)


def atlas_records(
    folder: Folder, job: int | None, judge: int | None, stop: threading.Event | None = None
) -> list[FormRecord]:
    """Best first, by the job's own judge unless another is given."""
    if (job := atlas_job(folder, job)) is None:
        return []
    draw_atlas(folder, job, stop)
    ids = [entry.form for entry in folder.atlases.entries(job)]
    records = form_records(folder, judge or folder.jobs.get(job).plan.judge, ids)
    return sorted(records, key=lambda record: (record.score is None, -(record.score or 0)))


def draw_atlas(folder: Folder, job: int, stop: threading.Event | None = None) -> None:
    """Add its forms to the study. Setting `stop` raises InterruptedError, keeping what is done."""
    present = set(folder.forms.ids())
    missing = [one.recipe for one in folder.atlases.entries(job) if one.form not in present]
    if not missing:
        return
    from ..library.restoring import any_thread_scene
    from ..search.drawing import draw_recipes
    from ..search.workers import Pool, Workers

    recipes = list(map(folder.forms.parse_recipe, missing))
    batches = [recipes[k : k + _BATCH] for k in range(0, len(recipes), _BATCH)]
    with (
        Progress("Drawing the atlas") as progress,
        Workers(draw_recipes, any_thread_scene(folder), Pool()) as workers,
    ):
        for done, drawn in enumerate(workers.map(batches, stop), 1):
            folder.forms.add(drawn, "atlas")
            progress.update(done / len(batches))

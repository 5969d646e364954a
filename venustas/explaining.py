"""`explain`: which measures predict the votes, and which weights matter to the judge."""

import threading

import numpy as np

from .folder import Folder
from .listing import Record, library_size, required_judge
from .progress import Progress
from .votes import vote_mark


def explanation(
    folder: Folder, judge: int | None = None, stop: threading.Event | None = None
) -> Record:
    """Kept in the study until the judge, the votes, the library or the ranges change."""
    summary = required_judge(folder, judge)
    mark, kept = _mark(folder, summary["judge"]), folder.db.fact("explanation", [None, None])
    if kept[0] != mark:
        kept = mark, _worked_out(folder, summary, stop)
        folder.db.set_fact("explanation", kept)
    found: Record = kept[1]
    return found


def _worked_out(folder: Folder, summary: Record, stop: threading.Event | None) -> Record:
    from .measure_effects import measure_effects
    from .models.blas import one_blas_thread
    from .weight_effects import narrower_ranges, weight_effects

    rng = np.random.default_rng(folder.settings.seed)
    with one_blas_thread(), Progress("Explaining") as progress:
        found = {key: summary[key] for key in ("judge", "taste")}
        found |= {"levels": [], "weights": [], "ranges": []}
        if folder.settings.space is not None:
            found |= weight_effects(folder, summary["judge"], rng, stop)
            # A judge that has learnt nothing has no losers to speak of.
            if summary["learnt"]:
                found["ranges"] = narrower_ranges(folder, summary["judge"])
        progress.update(0.6)
        found |= measure_effects(folder, summary, rng, stop)
        progress.update(1)
    return found


def _mark(folder: Folder, judge: int) -> list[object]:
    space = folder.settings.space
    ranges = None if space is None else [space.low.tolist(), space.high.tolist()]
    return [judge, vote_mark(folder), library_size(folder), ranges]

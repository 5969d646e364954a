"""A judge's explanation, which is kept until the votes, the library or the ranges change."""

import threading

import numpy as np

from ..judging.records import score_new_forms
from ..judging.summary import JudgeSummary
from ..progress import Progress
from ..store.cache import versioned
from ..store.explanations import Explanation, KeptExplanation, keep_explanation, kept_explanation
from ..store.folder import Folder


def explanation(
    folder: Folder, judge: JudgeSummary, stop: threading.Event | None = None
) -> Explanation:
    """Setting `stop` raises InterruptedError, unless the answer is at hand."""
    mark, kept = _mark(folder), kept_explanation(folder.path, judge.number)
    if kept is None or kept.mark != mark:
        kept = KeptExplanation(mark, _worked_out(folder, judge, stop))
        keep_explanation(folder.path, kept)
    return kept.found


def _worked_out(folder: Folder, judge: JudgeSummary, stop: threading.Event | None) -> Explanation:
    from ..judging.threads import Threads
    from ..models.blas import one_blas_thread
    from .measure_effects import measure_effects
    from .weight_effects import Trials, narrower_ranges, weight_effects

    def heed(done: float) -> None:
        if stop is not None and stop.is_set():
            raise InterruptedError
        progress.update(done)

    rng, space = np.random.default_rng(folder.settings.seed), folder.settings.space
    with one_blas_thread(), Progress("Explaining") as progress, Threads(2, heed) as threads:
        heed(0)
        score_new_forms(folder, judge.number)  # once, and not by each thread
        weighing = narrowing = None
        if space is not None:
            trials = Trials.drawn(space, folder.forms.library_size(), rng)
            weighing = threads.start(weight_effects, folder, judge.number, trials, threads.stop)
        measuring = threads.start(measure_effects, folder, judge, rng, threads.stop)
        # A judge that has learnt nothing has no losers to speak of.
        if space is not None and judge.training.learnt:
            narrowing = threads.start(narrower_ranges, folder, judge.number)
        levels, ornaments, weights = threads.result(weighing) if weighing else ((), (), ())
        measures, ranges = threads.result(measuring), threads.result(narrowing) if narrowing else ()
        progress.update(1)
    return Explanation(
        judge.number, judge.training.taste, measures, levels, weights, ranges, ornaments
    )


def _mark(folder: Folder) -> str:
    space = folder.settings.space
    ranges = None if space is None else [space.bounds.tolist(), space.dials.absent.tolist()]
    return versioned([folder.votes.mark(), folder.forms.library_size(), ranges])

"""A judge's explanation, which is kept until the votes, the library or the ranges change."""

import threading

import numpy as np

from ..judging.summary import JudgeSummary
from ..progress import Progress
from ..store.explanations import Explanation, KeptExplanation, keep_explanation, kept_explanation
from ..store.folder import Folder

_METHOD = 2  # rises when an explanation gains something that a kept one lacks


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
    from ..models.blas import one_blas_thread
    from .measure_effects import measure_effects
    from .weight_effects import narrower_ranges, weight_effects

    rng, has_weights = (
        np.random.default_rng(folder.settings.seed),
        folder.settings.space is not None,
    )
    with one_blas_thread(), Progress("Explaining") as progress:
        levels, ornaments, weights = (
            weight_effects(folder, judge.number, rng, stop) if has_weights else ((), (), ())
        )
        # A judge that has learnt nothing has no losers to speak of.
        ranges = (
            narrower_ranges(folder, judge.number) if has_weights and judge.training.learnt else ()
        )
        progress.update(0.6)
        measures = measure_effects(folder, judge, rng, stop)
        progress.update(1)
    return Explanation(
        judge.number, judge.training.taste, measures, levels, weights, ranges, ornaments
    )


def _mark(folder: Folder) -> str:
    space = folder.settings.space
    ranges = None if space is None else [space.bounds.tolist(), space.dials.absent.tolist()]
    return repr([folder.votes.mark(), folder.forms.library_size(), ranges, _METHOD])

"""Which measures predict a study's votes."""

import threading
from dataclasses import replace

import numpy as np

from ..forms.measures import MEASURES
from ..judging.records import form_records
from ..judging.summary import MIN_VOTES, JudgeSummary
from ..library.measuring import measures_of
from ..models.pairs import Pairs, simulated_pairs
from ..models.regression import FEWEST_FORMS, Effect, explained_share, regress, standardised
from ..store.explanations import MeasureEffect, MeasureFindings
from ..store.folder import Folder
from ..store.votes import voter_key
from ..votes.tally import tally

_MOST_VOTES = 20_000  # the latest; more would only make a slow regression name trifles
_ENOUGH_FORMS = 4000  # to measure, if they hold that many votes between them
_MOST_SIMULATED = 1000  # forms
_EXAMPLES = 3  # forms to each amount of a measure
_CONSTANT = 0.005  # a measure that varies less is set by the camera, not by the form


def measure_effects(
    folder: Folder, summary: JudgeSummary, rng: np.random.Generator, stop: threading.Event | None
) -> MeasureFindings:
    (forms, pairs, voters), judge = tally(folder), summary.training
    if judge.voter is not None:
        pairs = pairs[voters == voter_key(judge.voter)]
    is_real = judge.taste == "votes" or int((pairs.won != 0.5).sum()) >= MIN_VOTES
    if is_real:
        pairs = _among_few_forms(pairs)[-_MOST_VOTES:]
    elif judge.taste == "starter":
        forms = folder.forms.library()[:_MOST_SIMULATED]
        scores = [one.score for one in form_records(folder, summary.number, forms)]
        pairs = simulated_pairs(np.array(scores, float), rng)
    else:
        pairs = pairs[:0]
    voted, pairs = pairs.compacted()
    if len(voted) < FEWEST_FORMS:
        return MeasureFindings()

    values = measures_of(folder, [forms[k] for k in voted], stop)
    varies = values.std(axis=0) > _CONSTANT
    names = [name for name, kept in zip(MEASURES, varies, strict=True) if kept]
    varying = values[:, varies]
    terms = standardised(varying)
    found = regress(terms, pairs, rng)
    fitted, held_out = explained_share(terms, pairs, rng) or (None, None)

    def described(effect: Effect) -> MeasureEffect:
        return MeasureEffect(names[effect.measure], effect.is_curved, effect.size, effect.interval)

    def illustrated(effect: Effect) -> MeasureEffect:
        order = [forms[k] for k in voted[np.argsort(varying[:, effect.measure], kind="stable")]]
        count = min(_EXAMPLES, len(order) // 3)
        middle = (len(order) - count) // 2
        rows = order[:count], order[middle : middle + count], order[len(order) - count :]
        return replace(described(effect), examples=tuple(map(tuple, rows)))

    return MeasureFindings(
        votes=len(pairs),
        simulated=not is_real,
        named=tuple(map(illustrated, found.named)),
        others=tuple(map(described, found.others)),
        constant=tuple(name for name in MEASURES if name not in names),
        r2=fitted,
        held_out_r2=held_out,
    )


def _among_few_forms(pairs: Pairs) -> Pairs:
    """The votes among the most voted forms, of which it takes enough to give the regression its
    fill. Fewer are then measured, and each is ranked by more votes."""
    if len(pairs) <= _MOST_VOTES:
        return pairs
    ranked = pairs.among(np.argsort(-pairs.counts(0), kind="stable"))
    needed = np.maximum(ranked.left, ranked.right) + 1
    return pairs[needed <= max(np.sort(needed)[_MOST_VOTES - 1], _ENOUGH_FORMS)]

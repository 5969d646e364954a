"""Training a study's judge: on people's votes, on a carried taste, or on the starter taste."""

import threading
from collections import Counter
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from ..forms.errors import VenustasError
from ..forms.machine import usable_cores
from ..models.accuracy import Rate, held_out_accuracy, share_right
from ..models.arrays import Floats, Mask
from ..models.blas import one_blas_thread
from ..models.head import Assessment, Head, fit_head
from ..models.imitation import imitation
from ..models.inputs import OF_PICTURES, Input
from ..models.judge import Judge, network_for
from ..models.kernel import Scaling
from ..models.pairs import Pairs, simulated_pairs
from ..models.selection import PairSelector
from ..models.significance import has_learnt
from ..options import FEWEST_FORMS
from ..progress import Progress
from ..store.folder import Folder
from ..store.judges import Agreement, Taste, Training
from ..store.votes import VoteMark, voter_key
from ..votes.tally import tally
from .features import form_features, has_teacher, strays, usual_input
from .starter import starter_head, starter_scores
from .summary import (
    MIN_VOTES,
    InputAccuracy,
    JudgeSummary,
    judge_summary,
    missing_votes,
    required_judge,
)
from .threads import Threads

_FEWEST_OWN_VOTES = 10  # to adapt the group's judge to one voter
_MOST_IMITATED = 500  # library forms, whose scores pass a taste on to other features
_OUTGROWN = 1.5
_MOST_VOTERS = 20  # whose agreement is measured
_MOST_THREADS = 4  # since each fit of a large study takes 0.4 GB


@dataclass(frozen=True)
class _TrainingSet:
    forms: list[str]  # by their numbers in `pairs`
    in_library: Mask
    taste: Taste
    pairs: Pairs
    voters: NDArray[Any]  # each vote's, by their key
    is_own: Mask  # the chosen voter's votes, or all
    mark: VoteMark


@one_blas_thread()
def train(
    folder: Folder, chosen: Input | None, voter: str | None, seed: int, *, is_passing: bool = False
) -> JudgeSummary:
    """Train a judge on the chosen input or the usual one, and keep it as the current one.

    A passing one, which nobody asked for, may be cleared away once later ones have come. It gives
    way to any that came while it trained, since that may have the user's choice of input or voter.
    """
    before, carried = folder.judges.current(), folder.judges.carried()
    data, names = _training_set(folder, voter, carried is not None), folder.votes.names()
    kind = chosen or usual_input(folder)
    if chosen is None and carried and data.taste == "carried" and carried.input != "colour":
        kind = carried.input
    if kind == "colour" and folder.settings.space is not None:
        raise VenustasError("forms have no colour; leave --input out")
    with Progress("Training") as progress:
        learner = _Learner(folder, data, kind, carried)
        progress.update(0.3)
        # A passing judge leaves the other cores to the voters.
        count = 1 if is_passing else min(usable_cores(), _MOST_THREADS)
        with Threads(count, lambda done: progress.update(0.3 + 0.65 * done)) as threads:
            judging = threads.start(learner.judged, threads.stop)
            agreeing = threads.start(learner.agreement)
            # Too few votes to test on are too few to claim anything from.
            accuracy, learnt = Rate.of(0, 0), data.taste == "starter"
            if data.taste == "votes":
                accuracy, learnt = learner.validate(seed, threads)
            (judge, judged), agreement = threads.result(judging), threads.result(agreeing)
        training = Training(
            input=kind,
            taste=data.taste,
            voter=None if voter is None else names[voter_key(voter)],
            votes=int(data.is_own.sum()),
            simulated_votes=0,
            accuracy=accuracy,
            learnt=learnt,
            agreement=tuple(Agreement(names[key], rate) for key, rate in agreement),
            vote_mark=data.mark,
            is_input_chosen=chosen is not None,
            followed=int(data.in_library.sum()) if is_passing else None,
        )
        outside = strays(folder)
        with folder.transaction():
            number = folder.judges.current()
            if not is_passing or number == before:
                number = folder.judges.add(judge, training, data.forms, judged, outside)
        progress.update(1)
    return required_judge(folder, number)


def is_outdated(folder: Folder, judge: JudgeSummary) -> bool:
    """Whether training again would use other votes than it did, or replace its lost file.

    The pages may also have trained it on the first part of a library that was still growing.
    """
    if (seen := judge.training.followed) and folder.forms.library_size() >= _OUTGROWN * seen:
        return True
    has_use_for_votes = judge.training.taste != "carried" or not missing_votes(folder)
    has_new_votes = judge.training.vote_mark != folder.votes.mark()
    return (has_use_for_votes and has_new_votes) or folder.judges.is_lost(judge.number)


def up_to_date(folder: Folder, seed: int, *, is_passing: bool = False) -> JudgeSummary:
    """The current judge, or a new one with its choices if there is none or it is outdated."""
    if (judge := judge_summary(folder)) is None:
        return train(folder, None, None, seed, is_passing=is_passing)
    if not is_outdated(folder, judge):
        return judge
    kind = judge.training.input if judge.training.is_input_chosen else None
    return train(folder, kind, judge.training.voter, seed, is_passing=is_passing)


@one_blas_thread()
def compare(folder: Folder, voter: str | None, seed: int) -> list[InputAccuracy]:
    """Each input's accuracy on the same held-out votes. No judge is kept."""
    data = _training_set(folder, voter, folder.judges.carried() is not None)
    if data.taste == "carried":
        raise VenustasError(f"comparing inputs needs {MIN_VOTES} votes in this study")
    if data.taste == "starter":
        data = _simulated(folder, data, seed)
    kinds = [kind for kind in get_args(Input) if kind != "colour"]
    if folder.settings.space is None:
        kinds = [kind for kind in OF_PICTURES if kind != "colour" or has_teacher()]
    count = min(usable_cores(), _MOST_THREADS)
    with Progress("Comparing") as progress:
        learners = []
        for kind in kinds:
            learners.append(_Learner(folder, data, kind, has_base=False))
            progress.update(0.5 * len(learners) / len(kinds))
        with (
            Threads(len(kinds), lambda done: progress.update(0.5 + 0.5 * done)) as inputs,
            Threads(count, lambda _: None) as fits,
        ):
            found = inputs.map(lambda learner: learner.validate(seed, fits), learners)
        progress.update(1)
    return [InputAccuracy(kind, data.taste, *one) for kind, one in zip(kinds, found, strict=True)]


def _simulated(folder: Folder, data: _TrainingSet, seed: int) -> _TrainingSet:
    library = folder.forms.library()[:_MOST_IMITATED]
    pairs = simulated_pairs(starter_scores(folder, library), np.random.default_rng(seed))
    everyone, voters = np.ones(len(pairs), bool), np.full(len(pairs), "", object)
    in_library = np.ones(len(library), bool)
    return _TrainingSet(library, in_library, "starter", pairs, voters, everyone, data.mark)


def _training_set(folder: Folder, voter: str | None, has_carried: bool) -> _TrainingSet:
    mark, library = folder.votes.mark(), folder.forms.library()
    forms, pairs, voters = tally(folder)
    if len(library) < FEWEST_FORMS:
        raise VenustasError(
            f"a judge needs a library of {FEWEST_FORMS} or more forms, and this has "
            f"{len(library)}; make one with `venustas generate STUDY --count 1000`"
        )
    taste: Taste = "votes"
    missing = MIN_VOTES - int((pairs.won != 0.5).sum())
    if voter is not None:
        if not (own := pairs.won[voters == voter_key(voter)]).size:
            names = ", ".join(map(repr, list(folder.votes.counts())[:_MOST_VOTERS])) or "nobody"
            raise VenustasError(f"{voter!r} has not voted in this study; those who have: {names}")
        if (missing := max(missing, _FEWEST_OWN_VOTES - int((own != 0.5).sum()))) > 0:
            raise VenustasError(f"a judge for {voter!r} needs {missing} more votes")
    elif missing > 0 and has_carried:
        pairs, voters, taste = pairs[:0], voters[:0], "carried"
    elif missing > 0 and folder.settings.space is None:
        raise VenustasError(
            f"a judge needs {missing} more votes; cast them with `venustas serve STUDY`"
        )
    elif missing > 0:
        taste = "starter"
    is_own = np.ones(len(pairs), bool) if voter is None else voters == voter_key(voter)
    return _TrainingSet(forms, np.isin(forms, library), taste, pairs, voters, is_own, mark)


class _Learner:
    """Fits heads to parts of one training set, on one input's features."""

    def __init__(
        self,
        folder: Folder,
        data: _TrainingSet,
        kind: Input,
        carried: Judge | None = None,
        *,
        has_base: bool = True,
    ) -> None:
        """The base is the carried taste or else, in a study of forms, the starter taste."""
        self._data, self._kind = data, kind
        self._network = carried.network if carried and carried.input == kind else network_for(kind)
        self._features = form_features(folder, kind, self._network, data.forms)
        self._scaling = Scaling.of(self._features[data.in_library])
        self._base = self._base_from(folder, kind, carried) if has_base else None

    def _base_from(self, folder: Folder, kind: Input, carried: Judge | None) -> Head | None:
        if carried is not None and carried.input == kind:
            return carried.head.moved_to(self._scaling)
        sample = np.flatnonzero(self._data.in_library)[:_MOST_IMITATED]
        forms = [self._data.forms[k] for k in sample]
        if carried is not None:
            seen = form_features(folder, carried.input, carried.network, forms)
            scores = carried.head.moved_to(Scaling.of(seen)).scores(seen)
            head = imitation(self._features[sample], self._scaling, scores)
        elif folder.settings.space is None:
            return None
        elif kind == "detail":
            head = starter_head(self._features[self._data.in_library], self._scaling)
        else:
            head = imitation(self._features[sample], self._scaling, starter_scores(folder, forms))
        # Nobody voted on this base's forms, so once there are votes, only theirs count as seen.
        return head.unfamiliar() if self._data.taste == "votes" else head

    def judged(self, stop: threading.Event) -> tuple[Judge, Assessment]:
        """The judge of all the votes, and what it makes of the forms."""
        head = self._fit(np.ones(len(self._data.pairs), bool), stop)
        return Judge(self._kind, self._network, head), head.assess(self._features)

    def _fit(self, usable: Mask, stop: threading.Event) -> Head:
        """Each head adapts the one before: the base, then the group's, then one voter's."""
        head = self._base
        for votes in (usable & ~self._data.is_own, usable & self._data.is_own):
            if votes.any():
                head = fit_head(self._features, self._scaling, self._data.pairs[votes], head, stop)
        assert head is not None
        return head

    def validate(self, seed: int, threads: Threads) -> tuple[Rate, bool]:
        """The held-out accuracy, and whether the judge may claim to have learnt something."""
        pairs, is_own, rng = self._data.pairs, self._data.is_own, np.random.default_rng(seed)

        def scores(train: Mask, test: Mask) -> Floats:
            tested, found = pairs[test].compacted()[0], np.zeros(len(self._features))
            found[tested] = self._fit(train, threads.stop).scores(self._features[tested])
            return found

        accuracy = held_out_accuracy(scores, pairs, rng, is_own, threads.map)
        return accuracy, has_learnt(
            accuracy, self._scaling.embed(self._features), pairs[is_own], rng
        )

    def agreement(self) -> list[tuple[str, Rate]]:
        """For the most active voters' keys, how often everyone else's votes predict theirs."""
        pairs, counts = self._data.pairs, Counter(self._data.voters)
        if len(counts) < 2 or self._data.taste != "votes":
            return []
        # Each fit then starts from everyone's votes, which is near where it ends.
        everyone = PairSelector(self._scaling.embed(self._features)).after(pairs)

        def rate(is_theirs: Mask) -> Rate:
            return share_right(everyone.scores_after(pairs[~is_theirs]), pairs[is_theirs])

        keys = sorted(counts, key=lambda key: (-counts[key], key))[:_MOST_VOTERS]
        return [(key, rate(self._data.voters == key)) for key in keys]

"""Training a study's judge: on people's votes, on a carried taste, or on the starter taste."""

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from .folder import IS_REFERENCE, Folder
from .forms.errors import VenustasError
from .judges import carried_judge, form_features, store_judge
from .listing import MIN_VOTES, Record, required_judge
from .models.accuracy import Accuracy, held_out_accuracy
from .models.blas import one_blas_thread
from .models.head import Head, fit_head
from .models.judge import Input, Judge, network_for
from .models.kernel import Scaling
from .models.network import Network
from .models.pairs import Floats, Pairs
from .models.questions import Questioner
from .options import FEWEST_FORMS
from .progress import Progress
from .tally import tally
from .votes import vote_mark, voter_name

_FEWEST_OWN_VOTES = 10  # to adapt the group's judge to one voter
_MOST_VOTERS = 20  # whose agreement is measured


@dataclass(frozen=True)
class _Lesson:
    """What there is to learn from. `is_own` marks the chosen voter's votes, or all."""

    forms: list[str]
    is_reference: NDArray[np.bool_]
    taste: str  # "votes", "carried" or "starter"
    pairs: Pairs
    voters: NDArray[Any]
    is_own: NDArray[np.bool_]
    mark: list[int]
    voter: str | None


@one_blas_thread()
def train(folder: Folder, kind: Input, voter: str | None, seed: int) -> Record:
    """Train a judge, keep it as the current one, and return its summary."""
    lesson, carried = _lesson(folder, voter, seed), carried_judge(folder)
    if carried is not None and kind != "picture":
        if lesson.taste == "carried":
            raise VenustasError("a carried taste works on pictures; vote, or use the picture input")
        carried = None
    with Progress("Training") as progress:
        learner = _Learner(folder, lesson, kind, carried)
        progress.update(0.3)
        head = learner.fit(np.ones(len(lesson.pairs), bool))
        progress.update(0.45)
        accuracy = learner.accuracy(seed)
        summary = {
            "input": kind,
            "taste": lesson.taste,
            "voter": lesson.voter,
            "votes": int(lesson.is_own.sum()) if lesson.taste == "votes" else 0,
            "simulated_votes": len(lesson.pairs) if lesson.taste == "starter" else 0,
            **accuracy.to_json(),
            "agreement": learner.agreement(),
            "vote_mark": lesson.mark,
        }
        scores = head.assess(learner.features)
        number = store_judge(folder, Judge(learner.network, head), summary, lesson.forms, scores)
        progress.update(1)
    return required_judge(folder, number)


@one_blas_thread()
def compare(folder: Folder, voter: str | None, seed: int) -> list[Record]:
    """Each input's accuracy on the same held-out votes. No judge is kept."""
    lesson, rows = _lesson(folder, voter, seed), []
    if lesson.taste == "carried":
        raise VenustasError(f"comparing inputs needs {MIN_VOTES} votes in this study")
    kinds = get_args(Input) if folder.settings.space is not None else ("picture",)
    with Progress("Comparing") as progress:
        for kind in kinds:
            accuracy = _Learner(folder, lesson, kind, None).accuracy(seed)
            rows.append({"input": kind, "taste": lesson.taste, **accuracy.to_json()})
            progress.update(len(rows) / len(kinds))
    return rows


def _lesson(folder: Folder, voter: str | None, seed: int) -> _Lesson:
    mark, reference = vote_mark(folder), folder.ids(IS_REFERENCE)
    (forms, pairs, voters), taste = tally(folder), "votes"
    if len(reference) < FEWEST_FORMS:
        raise VenustasError(
            f"a judge needs a library of {FEWEST_FORMS} or more forms, and this has "
            f"{len(reference)}; make one with `venustas generate STUDY --count 1000`"
        )
    missing = MIN_VOTES - int((pairs.won != 0.5).sum())
    if voter is not None:
        voter = voter_name(voter)
        if voter not in voters:
            names = ", ".join(sorted(map(repr, set(voters)))[:_MOST_VOTERS]) or "nobody"
            raise VenustasError(f"{voter!r} has not voted in this study; those who have: {names}")
        missing = max(missing, _FEWEST_OWN_VOTES - int((pairs.won[voters == voter] != 0.5).sum()))
        if missing > 0:
            raise VenustasError(f"a judge for {voter!r} needs {missing} more votes")
    elif missing > 0 and carried_judge(folder) is not None:
        pairs, voters, taste = pairs[:0], voters[:0], "carried"
    elif missing > 0 and folder.settings.space is None:
        raise VenustasError(
            f"a judge needs {missing} more votes; cast them with `venustas serve STUDY`"
        )
    elif missing > 0:
        from .starter import starter_votes

        forms = reference + sorted(set(forms) - set(reference))
        pairs, taste = starter_votes(folder, np.random.default_rng(seed)), "starter"
        voters = np.full(len(pairs), "", object)
    is_own = np.ones(len(pairs), bool) if voter is None else voters == voter
    return _Lesson(forms, np.isin(forms, reference), taste, pairs, voters, is_own, mark, voter)


class _Learner:
    def __init__(self, folder: Folder, lesson: _Lesson, kind: str, carried: Judge | None) -> None:
        self.lesson = lesson
        self.network: Network | None = carried.network if carried else network_for(kind)
        self.features = form_features(folder, self.network, lesson.forms)
        self.scaling = Scaling.of(self.features[lesson.is_reference])
        self.carried = carried.head.moved_to(self.scaling) if carried else None

    def fit(self, usable: NDArray[np.bool_]) -> Head:
        """Each head adapts the one before: a carried taste, then the group's, then one voter's."""
        head = self.carried
        for votes in (usable & ~self.lesson.is_own, usable & self.lesson.is_own):
            if votes.any():
                head = fit_head(self.features, self.scaling, self.lesson.pairs[votes], head)
        assert head is not None
        return head

    def accuracy(self, seed: int) -> Accuracy:
        pairs = self.lesson.pairs

        def scores(train: NDArray[np.bool_], test: NDArray[np.bool_]) -> Floats:
            tested, found = pairs[test].compacted()[0], np.zeros(len(self.features))
            found[tested] = self.fit(train).assess(self.features[tested]).score
            return found

        return held_out_accuracy(scores, pairs, np.random.default_rng(seed), self.lesson.is_own)

    def agreement(self) -> list[Record]:
        """For the most active voters, how often everyone else's votes predict theirs."""
        names, counts = np.unique(self.lesson.voters, return_counts=True)
        if len(names) < 2:
            return []
        # Each fit then starts from everyone's votes, which is near where it ends.
        questioner = Questioner(self.scaling.places(self.features)).after(self.lesson.pairs)
        return [
            {
                "voter": name,
                **questioner.agreement(self.lesson.pairs, self.lesson.voters == name).to_json(),
            }
            for name in names[np.argsort(-counts, kind="stable")[:_MOST_VOTERS]]
        ]

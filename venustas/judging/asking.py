"""Which pairs to put before a voter."""

import threading
from collections.abc import Iterable, Iterator

import numpy as np

from ..forms.errors import VenustasError
from ..models.arrays import Floats, Indices
from ..models.blas import one_blas_thread
from ..models.inputs import Input
from ..models.judge import network_for
from ..models.kernel import Scaling
from ..models.seen import Seen
from ..models.selection import PairSelector
from ..store.folder import Folder
from ..store.votes import Question
from ..votes.tally import tally
from .features import form_features, has_teacher, usual_input
from .summary import judge_summary

MAX_QUESTIONS = 10_000
_FAVOURITES = 24


def random_questions(folder: Folder, count: int, rng: np.random.Generator) -> list[Question]:
    """Pairs that need no judge, and so no wait."""
    forms, voted, _ = tally(folder)
    library = np.flatnonzero(np.isin(forms, _library(folder)))
    pairs = _any_pairs(Seen(len(forms), voted.left, voted.right), rng, [library] * count, library)
    return [Question(forms[left], forms[right], "random") for left, right in pairs]


def _any_pairs(
    seen: Seen, rng: np.random.Generator, firsts: Iterable[Indices], seconds: Indices
) -> Iterator[Indices]:
    for some in firsts:
        pair = seen.any_pair(rng, some, seconds)
        seen.add(*pair)
        yield pair


@one_blas_thread()
def ask_for_later(folder: Folder, count: int, rng: np.random.Generator) -> list[Question]:
    """Pairs to be voted on elsewhere. The study notes why it chose each, for when they return."""
    questions = Asker(folder).ask(count, rng, folder.votes.asked())
    folder.votes.note_asked(questions)
    return questions


class Asker:
    """Chooses pairs from a study's forms, votes, stars and winners as they were at one moment.

    It never changes, so any thread may use it while another makes the next.
    """

    _embeddings: Floats

    def __init__(
        self, folder: Folder, previous: "Asker | None" = None, stop: threading.Event | None = None
    ) -> None:
        """Setting `stop` raises InterruptedError."""
        self._folder, self._mark = folder, _mark(folder)
        self.forms, self._pairs, _ = tally(folder)
        self._number = {form: k for k, form in enumerate(self.forms)}
        self._library = self._numbers(_library(folder))
        self.job, winners = folder.jobs.latest_finds()
        self._winners = self._numbers(winners)
        self._starred = np.intersect1d(self._numbers(folder.forms.starred()), self._library)

        if previous is not None and previous.forms == self.forms:
            self._embeddings, selector = previous._embeddings, previous._selector
        else:
            kind = _input(folder)
            features = form_features(folder, kind, network_for(kind), self.forms, stop)
            self._embeddings = Scaling.of(features[self._library]).embed(features)
            selector = PairSelector(self._embeddings)
        self._selector: PairSelector = selector.after(self._pairs)

    def refreshed(self, stop: threading.Event | None = None) -> "Asker":
        """This one, or a new one if votes, forms, stars or winners have changed."""
        return self if _mark(self._folder) == self._mark else Asker(self._folder, self, stop)

    def ask(
        self, count: int, rng: np.random.Generator, shown: Iterable[Question] = ()
    ) -> list[Question]:
        """The pairs that teach most, new winners against favourites, and a share of random ones.

        While fresh pairs remain, none is one that has been voted on, or is among those `shown`.
        """
        if not 1 <= count <= MAX_QUESTIONS:
            raise VenustasError(f"ask for 1 to {MAX_QUESTIONS:,} pairs, not {count:,}")
        asked = self._selector.ask(
            count, rng, self._library, self._winners, self._favourites(), self._seen(shown)
        )
        return [self._question(rng, *one) for one in asked]

    def blind_test(self, count: int, rng: np.random.Generator) -> list[Question]:
        """The winners of `job` against the library's favourites; none without winners."""
        if not len(self._winners):
            return []
        winners = np.resize(rng.permutation(self._winners), count)[:, None]
        pairs = _any_pairs(self._seen(()), rng, winners, self._favourites())
        return [self._question(rng, winner, favourite, "blind") for winner, favourite in pairs]

    def similar(self, form: str, count: int) -> list[str]:
        """The forms that look most like one; none if it is newer than this snapshot."""
        if form not in self._number:
            return []
        gaps = np.linalg.norm(self._embeddings - self._embeddings[self._number[form]], axis=1)
        nearest = (self.forms[k] for k in np.argsort(gaps)[: count + 1])
        return [other for other in nearest if other != form][:count]

    def _favourites(self) -> Indices:
        """Starred library forms, then those that the votes favour or, before any, the judge."""
        scores, judges = self._selector.scores.copy(), self._folder.judges
        if not len(self._pairs):
            scores = np.array(
                [row.score or 0 for row in judges.scores(judges.current(), self.forms)], float
            )
        scores[self._starred] = np.inf
        order = np.argsort(-scores[self._library])
        return np.asarray(self._library[order[: max(_FAVOURITES, len(self._starred))]])

    def _seen(self, shown: Iterable[Question]) -> Seen:
        known = [one[:2] for one in shown if one.left in self._number and one.right in self._number]
        left, right = self._numbers([form for pair in known for form in pair]).reshape(-1, 2).T
        voted = self._pairs
        return Seen(len(self.forms), np.append(voted.left, left), np.append(voted.right, right))

    def _numbers(self, forms: list[str]) -> Indices:
        return np.array([self._number[form] for form in forms if form in self._number], int)

    def _question(self, rng: np.random.Generator, first: int, second: int, source: str) -> Question:
        left, right = rng.permutation([first, second])
        return Question(self.forms[left], self.forms[right], source)


def _input(folder: Folder) -> Input:
    """The usual one, unless the user's own pictures are being judged without the teacher."""
    if (usual := usual_input(folder)) != "colour":
        return usual
    if (judge := judge_summary(folder)) is not None and judge.training.is_input_chosen:
        return judge.training.input
    return usual if has_teacher() else "detail"


def _library(folder: Folder) -> list[str]:
    forms = folder.forms.library()
    if len(forms) < 2:
        raise VenustasError(
            "there is nothing to vote on yet; run `venustas generate STUDY --count 1000`"
        )
    return forms


def _mark(folder: Folder) -> object:
    forms = folder.forms
    return folder.votes.mark(), forms.origins(), forms.starred(), folder.jobs.latest_finds()

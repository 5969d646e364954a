"""Which pairs to put before a voter."""

from typing import NamedTuple

import numpy as np

from .folder import IS_REFERENCE, Folder
from .forms.errors import VenustasError
from .judges import form_features
from .listing import new_winners
from .models.accuracy import Accuracy
from .models.blas import one_blas_thread
from .models.kernel import Scaling
from .models.network import Network
from .models.pairs import Floats
from .models.questions import Questioner, random_pair
from .tally import tally
from .votes import vote_mark

MAX_QUESTIONS = 10_000
_FAVOURITES = 24


class Question(NamedTuple):
    """Its sides are shuffled. `source` goes into the vote."""

    left: str
    right: str
    source: str


def random_questions(folder: Folder, count: int, rng: np.random.Generator) -> list[Question]:
    """Pairs that need no judge, and so no wait."""
    forms = _library(folder)
    pairs = (random_pair(rng, np.arange(len(forms))) for _ in range(count))
    return [Question(forms[left], forms[right], "random") for left, right in pairs]


def _library(folder: Folder) -> list[str]:
    forms = folder.ids(IS_REFERENCE)
    if len(forms) < 2:
        raise VenustasError(
            "there is nothing to vote on yet; run `venustas generate STUDY --count 1000`"
        )
    return forms


class Interview:
    """A quick judge that follows the votes as they come in.

    It is a snapshot and never changes, so any thread may use it while another makes the next.
    """

    _places: Floats

    def __init__(self, folder: Folder, previous: "Interview | None" = None) -> None:
        self._folder, self._mark = folder, _mark(folder)
        self.forms, self._pairs, self._voters = tally(folder)
        self._number = {form: k for k, form in enumerate(self.forms)}
        self._reference = self._numbers(_library(folder))
        self._winners = self._numbers(new_winners(folder))
        self._starred = self._numbers(folder.ids(f"starred AND {IS_REFERENCE}"))

        if previous is not None and len(previous.forms) == len(self.forms):
            self._places, questioner = previous._places, previous._questioner
        else:
            features = form_features(folder, Network.pretrained("picture"), self.forms)
            self._places = Scaling.of(features[self._reference]).places(features)
            questioner = Questioner(self._places)
        self._questioner: Questioner = questioner.after(self._pairs)

    def refreshed(self) -> "Interview":
        """This one, or a new one if votes, forms, stars or winners have changed."""
        return self if _mark(self._folder) == self._mark else Interview(self._folder, self)

    def ask(self, count: int, rng: np.random.Generator) -> list[Question]:
        """The pairs that teach most, new winners against favourites, and a share of random ones."""
        if not 1 <= count <= MAX_QUESTIONS:
            raise VenustasError(f"ask for 1 to {MAX_QUESTIONS:,} pairs, not {count:,}")
        asked = self._questioner.ask(count, rng, self._reference, self._winners, self._favourites())
        return [self._question(rng, *one) for one in asked]

    def blind_test(self, count: int, rng: np.random.Generator) -> list[Question]:
        """The last job's winners against the library's favourites; none without winners."""
        favourites = self._favourites()
        if not (len(self._winners) and len(favourites)):
            return []
        pairs = zip(
            np.resize(rng.permutation(self._winners), count),
            rng.choice(favourites, count),
            strict=True,
        )
        return [self._question(rng, winner, favourite, "blind") for winner, favourite in pairs]

    def accuracy(self, voter: str) -> Accuracy:
        """How well votes on other forms predict this voter's. It takes up to a few seconds."""
        return self._questioner.accuracy(self._pairs, self._voters == voter)

    def similar(self, form: str, count: int) -> list[str]:
        """The forms that look most like one; none if it is newer than this snapshot."""
        if form not in self._number:
            return []
        gaps = np.linalg.norm(self._places - self._places[self._number[form]], axis=1)
        return [self.forms[k] for k in np.argsort(gaps)[: count + 1] if self.forms[k] != form][
            :count
        ]

    def _favourites(self) -> np.ndarray:
        """Starred library forms, then those that the votes so far favour."""
        scores = self._questioner.scores.copy()
        if not len(self._pairs):
            query = "SELECT form, score FROM scores WHERE judge = (SELECT max(number) FROM judges)"
            judged = dict(self._folder.db.rows(query))
            scores = np.array([judged.get(form, 0.0) for form in self.forms])
        scores[self._starred] = np.inf
        library = self._reference
        return np.asarray(
            library[np.argsort(-scores[library])[: max(_FAVOURITES, len(self._starred))]]
        )

    def _numbers(self, forms: list[str]) -> np.ndarray:
        return np.array([self._number[form] for form in forms if form in self._number], int)

    def _question(self, rng: np.random.Generator, first: int, second: int, source: str) -> Question:
        left, right = rng.permutation([first, second])
        return Question(self.forms[left], self.forms[right], source)


def _mark(folder: Folder) -> list[object]:
    others = """SELECT count(*), sum(starred * number), (SELECT group_concat(form) FROM winners)
        FROM forms"""
    return [vote_mark(folder), folder.db.rows(others)]


@one_blas_thread()
def ask_for_later(folder: Folder, count: int, rng: np.random.Generator) -> list[Question]:
    """Pairs to be voted on elsewhere. The study notes why it chose each, for when they return."""
    questions = Interview(folder).ask(count, rng)
    with folder.db.writing() as db:
        db.executemany("REPLACE INTO asked VALUES (?, ?, ?)", questions)
    return questions

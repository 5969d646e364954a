"""The slow work behind the pages, done on one thread that follows the study as it changes."""

import threading
import time
from collections import deque

import numpy as np

from ..asking import Interview, Question, random_questions
from ..folder import IS_REFERENCE, Folder
from ..forms.render import render
from ..judges import score_new_forms
from ..listing import judge_summary
from ..models.accuracy import Accuracy
from ..progress import say
from ..scoring import Scorer

_STOCK = 40  # chosen pairs that stand ready
_RANDOM_STOCK = 1000
_LEAST_REST = 0.5  # seconds between rounds
_REST_PER_WORK = 4  # so that this thread takes a fifth of the time at most
_ACCURACY_STEP = 10  # votes between two measurements of one voter


class Follower:
    """Requests read what it has ready, and never wait for it. Attributes are None until then."""

    def __init__(self, folder: Folder, judge: int | None, rng: np.random.Generator) -> None:
        self.interview: Interview | None = None
        self.scorer: Scorer | None = None
        self._folder, self._judge, self._rng = folder, judge, rng
        self._chosen: deque[Question] = deque()
        self._random: list[Question] = []
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._accuracies: dict[str, tuple[int, Accuracy]] = {}  # with the voter's count of votes
        self._wanted: dict[str, int] = {}
        self._due: list[tuple[str, int]] = []
        self._thread = threading.Thread(target=self._follow, name="follower", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        # Python aborts if it exits while a thread is inside TensorFlow.
        self._stop.set()
        self._thread.join()

    def questions(self, count: int) -> list[Question]:
        """Chosen pairs, each handed out once, and random ones when those run out."""
        with self._lock:
            asked = [self._chosen.popleft() for _ in range(min(count, len(self._chosen)))]
            if len(self._random) < count:
                self._random = random_questions(self._folder, _RANDOM_STOCK, self._rng)
            return asked + [self._random.pop() for _ in range(count - len(asked))]

    def accuracy(self, voter: str, count: int) -> Accuracy | None:
        """The last measurement on a voter who now has `count` votes. A stale one gets renewed."""
        counted, accuracy = self._accuracies.get(voter, (0, None))
        if abs(count - counted) >= max(_ACCURACY_STEP, counted / 20):
            self._wanted[voter] = count
        return accuracy

    def _follow(self) -> None:
        rest, complaints = 0.0, set()
        while not self._stop.wait(rest):
            began, is_loading = time.monotonic(), self.interview is None
            # Whoever has waited longest, picked now so that this round's interview has their votes.
            self._due = list(self._wanted.items())[:1]
            for step in (self._renew_questions, self._renew_scorer, self._measure_a_voter):
                try:
                    if not self._stop.is_set():
                        step()
                except Exception as error:  # voting goes on with random pairs, whatever this is
                    if str(error) not in complaints:
                        say(f"venustas: the judge cannot follow the votes for now: {error}")
                    complaints.add(str(error))
            work = 0 if is_loading and not complaints else time.monotonic() - began
            rest = max(_LEAST_REST, _REST_PER_WORK * work)

    def _renew_questions(self) -> None:
        before, forms = self.interview, f"SELECT count(*) FROM forms WHERE {IS_REFERENCE}"
        if before is None and self._folder.db.value(forms) < 2:
            return
        interview = Interview(self._folder) if before is None else before.refreshed()
        if interview is not before or len(self._chosen) < _STOCK / 2:
            chosen = deque(interview.ask(_STOCK, self._rng))
            with self._lock:
                self.interview, self._chosen = interview, chosen
                if before is None or len(before.forms) != len(interview.forms):
                    self._random = []

    def _renew_scorer(self) -> None:
        if (summary := judge_summary(self._folder, self._judge)) is None:
            return
        score_new_forms(self._folder, summary["judge"])
        space, view = self._folder.settings.space, self._folder.settings.view
        if space and (self.scorer is None or self.scorer.number != summary["judge"]):
            # One form now, so that the first slider does not wait for kernels and networks.
            scorer, recipe = (
                Scorer(self._folder, summary["judge"]),
                space.recipe_with(space.low * 0),
            )
            scorer.of_recipe(recipe, render(recipe, view))
            self.scorer = scorer

    def _measure_a_voter(self) -> None:
        for voter, count in self._due:
            if self.interview is not None:
                del self._wanted[voter]
                self._accuracies[voter] = count, self.interview.accuracy(voter)

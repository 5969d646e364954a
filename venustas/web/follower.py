"""The slow work behind the pages, done on one thread that follows the study as it changes."""

import itertools
import threading
import time
from collections import deque

import numpy as np

from ..forms.rendering.render import render
from ..judging.asking import Asker, random_questions
from ..judging.records import score_new_forms
from ..judging.scoring import Scorer
from ..judging.summary import judge_summary
from ..progress import say
from ..reporting.freshness import refresh_report
from ..store.folder import Folder
from ..store.votes import Question

_LEAST_STOCK, _MOST_STOCK = 20, 400  # chosen pairs that stand ready, by the demand for them
_RANDOM_STOCK = 300
_REMEMBERED = 5000  # pairs that were handed out
_TICK = 0.25  # seconds
_REST_PER_WORK = 12  # so that the four steps take under a third of the time


class Follower:
    """Requests read what it has ready, and never wait for it. Attributes are None until then."""

    def __init__(self, folder: Folder, judge: int | None, rng: np.random.Generator) -> None:
        self.asker: Asker | None = None
        self.scorer: Scorer | None = None
        self._folder, self._judge, self._rng = folder, judge, rng
        self._chosen: deque[Question] = deque()
        self._stocked_by: Asker | None = None
        self._demand = 0  # pairs asked for since then
        self._random: list[Question] = []
        self._shown: dict[frozenset[str], Question] = {}  # lately, and perhaps not yet voted on
        self._lock, self.stopping = threading.Lock(), threading.Event()
        self._stocking = threading.Lock()
        self._scored: tuple[int, int] | None = None  # the scorer's judge and library size
        self._thread = threading.Thread(target=self._follow, name="follower", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        # Python aborts if it exits while a thread is inside TensorFlow.
        self.stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def questions(self, count: int) -> list[Question]:
        """Chosen pairs, each handed out once, and random ones when those run out.

        One that was shown before comes only if a new stock of random pairs has no other.
        """
        found: list[Question] = []
        with self._lock:
            self._demand += count
        for attempt in itertools.count():
            with self._lock:
                while len(found) < count and (self._chosen or self._random):
                    one = self._chosen.popleft() if self._chosen else self._random.pop()
                    if attempt and not self._random:
                        self._shown.clear()
                    if (pair := frozenset(one[:2])) not in self._shown:
                        found.append(self._shown.setdefault(pair, one))
                    if len(self._shown) > _REMEMBERED:
                        del self._shown[next(iter(self._shown))]
            if len(found) == count:
                break
            self._restock_random(1)
        return found

    def _restock_random(self, least: int = _RANDOM_STOCK // 3, *, anew: bool = False) -> None:
        """This reads every vote, so the follower does it ahead of need, and outside the lock."""
        with self._stocking:
            if anew or len(self._random) < least:
                stock = random_questions(self._folder, _RANDOM_STOCK, self._rng)[::-1]
                with self._lock:
                    self._random = stock

    def _follow(self) -> None:
        """Each step rests in proportion to its own work, so that a slow one delays no other."""
        steps = self._renew_asker, self._restock, self._renew_scorer, self._refresh_report
        due, complaints = dict.fromkeys(steps, 0.0), set()
        while not self.stopping.wait(_TICK):
            for step in steps:
                began, was_loaded = time.monotonic(), (self.asker, self.scorer)
                if began < due[step] or self.stopping.is_set():
                    continue
                try:
                    step()
                except InterruptedError:
                    return
                except Exception as error:  # voting goes on with random pairs, whatever this is
                    if str(error) not in complaints:
                        say(f"venustas: the judge cannot follow the votes for now: {error}")
                    complaints.add(str(error))
                # Loading happens once, and says nothing of how long the step takes after that.
                has_loaded = (self.asker, self.scorer).count(None) < was_loaded.count(None)
                now = time.monotonic()
                due[step] = now + (0 if has_loaded else _REST_PER_WORK * (now - began))

    def _renew_asker(self) -> None:
        before = self.asker
        if before is None and self._folder.forms.library_size() < 2:
            return
        self.asker = (
            Asker(self._folder, None, self.stopping)
            if before is None
            else before.refreshed(self.stopping)
        )
        if before is None or before.forms != self.asker.forms:
            self._restock_random(anew=True)

    def _restock(self) -> None:
        is_stale = self.asker is not self._stocked_by
        if self.asker is not None and (is_stale or len(self._chosen) < _LEAST_STOCK / 2):
            count, self._demand = min(max(2 * self._demand, _LEAST_STOCK), _MOST_STOCK), 0
            chosen = deque(self.asker.ask(count, self._rng, list(self._shown.values())))
            with self._lock:
                self._stocked_by, self._chosen = self.asker, chosen
            self._restock_random()

    def _renew_scorer(self) -> None:
        if (summary := judge_summary(self._folder, self._judge)) is None:
            return
        score_new_forms(self._folder, summary.number)
        space, view = self._folder.settings.space, self._folder.settings.view
        scored = summary.number, self._folder.forms.library_size()
        if space and scored != self._scored and not self._folder.judges.is_lost(summary.number):
            # One form now, so that the first slider does not wait for kernels and networks.
            scorer, recipe = Scorer(self._folder, scored[0]), space.recipe_with(space.low * 0)
            scorer.of_recipe(recipe, render(recipe, view))
            self.scorer, self._scored = scorer, scored

    def _refresh_report(self) -> None:
        refresh_report(self._folder)

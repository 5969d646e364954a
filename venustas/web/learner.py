"""Training the judge again as votes come in, so that nobody has to ask for it."""

import threading
import time

from ..judging.summary import JudgeSummary, judge_summary, missing_votes
from ..judging.training import is_outdated, up_to_date
from ..options import FEWEST_FORMS
from ..progress import reported_to
from ..store.explanations import drop_explanation
from ..store.folder import Folder
from .follower import Follower
from .wording import failure

_TICK = 0.5  # seconds
_BATCH = 10  # votes that are worth a new judge at once
_QUIET = 4.0  # seconds without a vote, after which fewer are too
_REST_PER_WORK = 5  # so that voting keeps most of the processor
_AFTER_FAILURE = 60.0  # seconds
_LAST_WAIT = 10.0  # seconds; a fit that takes longer has stored nothing, and may be abandoned
_KEPT = 3  # of the latest judges, which a page or a command may still be using


class Learner:
    """It has its own thread, so that the choice of pairs never waits for it."""

    def __init__(self, folder: Folder, seed: int, follower: Follower) -> None:
        self.trouble: str | None = None  # why it last failed
        self._folder, self._seed, self._follower = folder, seed, follower
        self._mark, self._changed = folder.votes.mark(), time.monotonic() - _QUIET
        self._training, self._may_have_passed = threading.Lock(), False
        self._thread = threading.Thread(target=self._learn, name="learner", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join(_LAST_WAIT)

    def caught_up(self) -> JudgeSummary:
        """A judge that knows every vote so far."""
        with self._training:
            return up_to_date(self._folder, self._seed, is_passing=True)

    def _learn(self) -> None:
        rest = _TICK
        while not self._follower.stopping.wait(rest):
            began = time.monotonic()
            try:
                if self._is_due():
                    with reported_to(self._heed):
                        self.caught_up()
                    self._may_have_passed = True
                self._clear()
                self.trouble, rest = None, _TICK + _REST_PER_WORK * (time.monotonic() - began)
            except Exception as error:  # voting goes on, whatever this is
                self.trouble, rest = failure(error)[1], _AFTER_FAILURE

    def _heed(self, *_: object) -> None:
        if self._follower.stopping.is_set():
            raise InterruptedError

    def _is_due(self) -> bool:
        folder, now = self._folder, time.monotonic()
        if (mark := folder.votes.mark()) != self._mark:
            self._mark, self._changed = mark, now
        # The follower looks at the pictures first, which training would otherwise do beside it.
        if self._follower.asker is None or folder.forms.library_size() < FEWEST_FORMS:
            return False
        judge = judge_summary(folder)
        if judge is not None and not is_outdated(folder, judge):
            return False
        if folder.settings.space is None and missing_votes(folder):
            return judge is None and folder.judges.carried() is not None
        new = sum(mark) - sum(judge.training.vote_mark) if judge else 0
        return not 0 < new < _BATCH or now - self._changed >= _QUIET

    def _clear(self) -> None:
        # A job that is being planned has chosen its judge, and has yet to say so.
        folder = self._folder
        if self._may_have_passed and (
            not folder.work_lock.is_held() or folder.search_lock.is_held()
        ):
            for number in folder.judges.clear_passed(_KEPT):
                drop_explanation(folder.path, number)
            self._may_have_passed = False

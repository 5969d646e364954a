"""A study's jobs: their plans, progress, search state and winners."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..forms.errors import VenustasError
from .database import Database
from .documents import Document
from .forms import IN_LIBRARY
from .plans import PLAN, Plan

if TYPE_CHECKING:
    from ..search.state import State

Phase = Literal["starting", "searching", "waiting for workers", "choosing its winners", "stopped"]


class Checkpoint(NamedTuple):
    """A point of the progress plot."""

    evaluations: int
    best: float
    median: float


@dataclass(frozen=True)
class Best:
    score: float
    recipe: str  # as `Forms.recipe_text` gives it


@dataclass(frozen=True)
class JobProgress:
    evaluations: int = 0
    seconds: float = 0.0
    done: float = 0.0  # the share of the budget that is spent
    history: tuple[Checkpoint, ...] = ()
    best: Best | None = None
    phase: Phase = "starting"  # what it was doing when it last saved
    error: str | None = None  # what ended its last run, if that failed


@dataclass(frozen=True)
class JobRecord:
    number: int
    finished: bool
    plan: Plan
    progress: JobProgress


class Placing(NamedTuple):
    form: str
    start: str | None  # the form that search climbed from


PROGRESS = Document("a job's progress", JobProgress, 2)


class Jobs:
    """Only the last job can be unfinished."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def last_number(self) -> int:
        """0 before the first job."""
        return self._db.value("SELECT max(number) FROM jobs") or 0

    def get(self, number: int) -> JobRecord:
        if not 1 <= number <= self.last_number():
            raise VenustasError(f"this study has no job {number}")
        query = "SELECT finished, plan, progress FROM jobs WHERE number = ?"
        finished, plan, progress = self._db.rows(query, number)[0]
        return JobRecord(number, bool(finished), PLAN.load(plan), PROGRESS.load(progress))

    def last(self) -> JobRecord | None:
        return self.get(number) if (number := self.last_number()) else None

    def state(self, number: int) -> "State":
        from .statefile import state_from

        return state_from(self._db.value("SELECT state FROM jobs WHERE number = ?", number))

    def add(self, plan: Plan, state: "State") -> int:
        """Begin a job, which ends any unfinished one. Returns its number."""
        from .statefile import state_bytes

        row = plan.judge, PROGRESS.dump(JobProgress()), PLAN.dump(plan), state_bytes(state)
        with self._db.writing():
            self.finish(self.last_number())
            query = "INSERT INTO jobs (judge, progress, plan, state) VALUES (?, ?, ?, ?)"
            return self._db.write(query, *row)

    def save(
        self, number: int, plan: Plan, progress: JobProgress, state: "State | None" = None
    ) -> None:
        """Without a `state`, the stored one stays."""
        from .statefile import state_bytes

        row = PLAN.dump(plan), PROGRESS.dump(progress), state and state_bytes(state), number
        query = (
            "UPDATE jobs SET plan = ?, progress = ?, state = coalesce(?, state) WHERE number = ?"
        )
        self._db.write(query, *row)

    def finish(self, number: int) -> None:
        self._db.write("UPDATE jobs SET finished = 1, state = NULL WHERE number = ?", number)

    def set_stop_requested(self, number: int, is_requested: bool) -> None:
        """Whichever process runs the job looks at this as it goes."""
        self._db.write("UPDATE jobs SET stop_requested = ? WHERE number = ?", is_requested, number)

    def is_stop_requested(self, number: int) -> bool:
        return bool(self._db.value("SELECT stop_requested FROM jobs WHERE number = ?", number))

    def set_winners(self, number: int, winners: Sequence[Placing], *, finished: bool) -> None:
        rows = [(number, place, *winner) for place, winner in enumerate(winners, 1)]
        with self._db.writing() as db:
            db.execute("DELETE FROM winners WHERE job = ?", (number,))
            db.executemany("INSERT INTO winners VALUES (?, ?, ?, ?)", rows)
            if finished:
                self.finish(number)

    def winners(self, number: int) -> list[Placing]:
        """Best first, by the job's whole objective."""
        query = "SELECT form, start FROM winners WHERE job = ? ORDER BY place"
        return [Placing(*row) for row in self._db.rows(query, number)]

    def with_winners(self) -> list[int]:
        """The jobs that have any, newest first."""
        return self._db.column("SELECT DISTINCT job FROM winners ORDER BY job DESC")

    def latest_finds(self) -> tuple[int, list[str]]:
        """The last job whose winners are not all library forms, or 0, and those of its winners."""
        found = f"winners JOIN forms ON id = form WHERE NOT {IN_LIBRARY}"
        job = self._db.value(f"SELECT max(job) FROM {found}") or 0
        return job, self._db.column(f"SELECT form FROM {found} AND job = ? ORDER BY place", job)

"""People's votes in a study. They are only ever appended; undo appends a retraction."""

import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from .folder import Folder

# How a pair came to be shown. Accuracy is reported on pairs that no judge chose.
CHOSEN_SOURCES = ("informative", "duel", "blind")


class Vote(NamedTuple):
    """`id` makes a retry count once. `source` is "random", "import" or one of CHOSEN_SOURCES."""

    id: str
    left: str
    right: str
    winner: Literal["left", "right", "tie"]
    voter: str = ""
    time: str = ""  # ISO 8601, or empty where a file gave none
    source: str = "import"
    response_ms: int | None = None


def voter_name(text: str) -> str:
    """One spelling for names that look alike, whatever their accents' encoding and their spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    """For comparing names and ids, whose letter case spreadsheets and file systems may change."""
    return unicodedata.normalize("NFC", text).casefold()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def add_votes(folder: Folder, votes: Iterable[Vote]) -> int:
    """Store all or none, on disk before this returns. Returns how many ids were new."""
    with folder.db.writing() as db:
        query = (
            "INSERT INTO votes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING"
        )
        return db.executemany(query, votes).rowcount


def retract(folder: Folder, vote: str, voter: str) -> None:
    """Take back one of that voter's own votes."""
    with folder.db.writing() as db:
        query = (
            "INSERT OR IGNORE INTO retractions SELECT id, ? FROM votes WHERE id = ? AND voter = ?"
        )
        db.execute(query, (now(), vote, voter))


def standing_votes(folder: Folder) -> list[Vote]:
    """Every vote that was not taken back, oldest first."""
    columns = ", ".join(Vote._fields)
    last = folder.db.value("SELECT max(number) FROM votes") or 0
    # A few thousand at a time, so that a long read never holds up a vote.
    query = f"SELECT {columns} FROM standing_votes WHERE number > ? AND number <= ? ORDER BY number"
    return [Vote(*row) for k in range(0, last, 4000) for row in folder.db.rows(query, k, k + 4000)]


def vote_mark(folder: Folder) -> list[int]:
    """A value that changes whenever a vote is cast or taken back."""
    return [folder.db.value(f"SELECT count(*) FROM {table}") for table in ("votes", "retractions")]

"""People's votes in a study. They are only ever appended; undo appends a retraction."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from ..forms.errors import VenustasError
from .database import Database
from .forms import IN_LIBRARY

Winner = Literal["left", "right", "tie"]
# How a pair came to be shown, where a model chose it. Accuracy is reported on other pairs.
CHOSEN_SOURCES = ("informative", "duel", "blind")

_CHUNK = 2000  # votes read at a time, so that a long read never holds up a new one


class Vote(NamedTuple):
    """`id` makes a retry count once. `source` is "random", "import" or one of CHOSEN_SOURCES."""

    id: str
    left: str
    right: str
    winner: Winner
    voter: str = ""
    time: str = ""  # ISO 8601, or empty where a file gave none
    source: str = "import"
    response_ms: int | None = None


class Round(NamedTuple):
    """One sitting of the blind test, on one job's winners."""

    job: int
    id: str


class Question(NamedTuple):
    """A pair to be voted on. `source` goes into the vote."""

    left: str
    right: str
    source: str


class VoteMark(NamedTuple):
    """Changes whenever a vote is cast or taken back."""

    cast: int
    taken_back: int


class VoteColumns(NamedTuple):
    left: list[str]
    right: list[str]
    winner: list[Winner]
    source: list[str]
    voter_key: list[str]


class BlindVote(NamedTuple):
    job: int | None  # None, like the round, for a vote from a file
    round: str | None
    voter_key: str
    form: str  # the one that search found
    won: float  # 1 where that form was preferred, 0.5 for a tie


COLUMNS = ", ".join(Vote._fields)


def voter_name(text: str) -> str:
    """A name with one encoding of its accents, and single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    """For comparing names and ids, whose letter case spreadsheets and file systems may change."""
    return unicodedata.normalize("NFC", text).casefold()


def voter_key(name: str) -> str:
    """What all spellings of one voter's name have in common."""
    return folded(voter_name(name))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Votes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, votes: Iterable[Vote], *, round: Round | None = None, file: int = 0) -> int:
        """Store all or none, on disk before this returns. Returns how many ids were new.

        `file` is the number of the import that brings them.
        """
        query = f"""INSERT INTO votes ({COLUMNS}, voter_key, import, job, round)
            VALUES ({", ".join("?" * 12)}) ON CONFLICT (id, import) DO NOTHING"""
        rows = ((*vote, voter_key(vote.voter), file, *(round or (None, None))) for vote in votes)
        try:
            with self._db.writing() as db:
                return db.executemany(query, rows).rowcount
        except sqlite3.IntegrityError:
            raise VenustasError("this vote is on forms that are not in this study") from None

    def add_together(self, ballots: Iterable[tuple[Vote, Round | None]]) -> None:
        """Store votes from the pages in one write to disk."""
        with self._db.writing():
            for vote, round in ballots:
                self.add([vote], round=round)

    def retract(self, vote: str, voter: str) -> None:
        """Take back one of that voter's own votes."""
        query = """INSERT OR IGNORE INTO retractions
            SELECT number, ? FROM unreverted_votes WHERE id = ? AND voter_key = ?"""
        self._db.write(query, now(), vote, voter_key(voter))

    def standing(self) -> list[Vote]:
        """Every vote that was not taken back, oldest first."""
        query = f"SELECT {COLUMNS} FROM standing_votes WHERE number > ? AND number <= ?"
        spans = self._spans()
        return [
            Vote(*row) for span in spans for row in self._db.rows(f"{query} ORDER BY number", *span)
        ]

    def standing_columns(self) -> Iterator[VoteColumns]:
        """The same in chunks of whole columns, of which there is at least one.

        An object for each of many votes would make Python's collector stall the server.
        """
        arrays = ", ".join(f"json_group_array({name})" for name in VoteColumns._fields)
        query = f"""SELECT {arrays} FROM
            (SELECT * FROM standing_votes WHERE number > ? AND number <= ? ORDER BY number)"""
        spans = self._spans()  # now, so that the caller can tell which forms these may name
        return (VoteColumns(*map(json.loads, self._db.rows(query, *span)[0])) for span in spans)

    def mark(self) -> VoteMark:
        query = """SELECT (SELECT count(*) FROM votes),
            (SELECT count(*) FROM retractions) + (SELECT count(reverted) FROM imports)"""
        return VoteMark(*self._db.rows(query)[0])

    def decided(self, most: int) -> int:
        """The votes that are not ties, counted no further than `most`, to keep the read short."""
        query = "SELECT count(*) FROM (SELECT 1 FROM standing_votes WHERE winner != 'tie' LIMIT ?)"
        return int(self._db.value(query, most))

    def total(self) -> int:
        return int(self._db.value("SELECT count(*) FROM standing_votes"))

    def count(self, voter: str) -> int:
        query = "SELECT count(*) FROM standing_votes WHERE voter_key = ?"
        return int(self._db.value(query, voter_key(voter)))

    def names(self) -> dict[str, str]:
        """Each voter's key, and their name as it was first spelt."""
        query = """SELECT voter_key, voter FROM votes WHERE number IN
            (SELECT min(number) FROM unreverted_votes GROUP BY voter_key) ORDER BY voter_key"""
        return dict(self._db.rows(query))

    def counts(self) -> dict[str, int]:
        """Each voter's name, and their standing votes, if they have any."""
        return {name: count for name in self.names().values() if (count := self.count(name))}

    def blind(self) -> list[BlindVote]:
        """The blind test's votes, oldest first. Each is on a winner against a library form."""
        query = f"""WITH found AS (SELECT id FROM forms WHERE NOT {IN_LIBRARY})
            SELECT job, round, voter_key, iif(left IN found, left, right),
                iif(winner = 'tie', 0.5, (winner = 'left') = (left IN found))
            FROM standing_votes
            WHERE source = 'blind' AND (left IN found) != (right IN found) ORDER BY number"""
        return [BlindVote(*row) for row in self._db.rows(query)]

    def note_asked(self, questions: Iterable[Question]) -> None:
        """Remember why pairs were chosen, for when their votes come back in a file."""
        with self._db.writing() as db:
            db.executemany("REPLACE INTO asked VALUES (?, ?, ?)", questions)

    def asked(self) -> list[Question]:
        return [Question(*row) for row in self._db.rows("SELECT * FROM asked ORDER BY rowid")]

    def _spans(self) -> list[tuple[int, int]]:
        last = self._db.value("SELECT max(number) FROM votes") or 0
        return [(k, min(k + _CHUNK, last)) for k in range(0, last + 1, _CHUNK)]

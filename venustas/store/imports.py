"""The vote files that a study has imported, each of which can be taken back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..forms.errors import VenustasError
from .database import Database
from .votes import COLUMNS, Vote, Votes, now


@dataclass(frozen=True)
class ImportRecord:
    number: int
    file: str  # its name; empty where the study did not note it
    time: str
    votes: int  # that it added
    voters: tuple[str, ...]
    reverted: bool


@dataclass(frozen=True)
class Reverted:
    number: int
    votes: int  # that no longer count
    kept: int  # of those that it added, because a later import holds them too


class StoredVote(NamedTuple):
    number: int
    vote: Vote
    voter_key: str
    is_retracted: bool


@dataclass(frozen=True)
class VoteSource:
    """The votes that one imported file held or, with the number 0, those that no file brought."""

    number: int
    file: str
    has_ids: bool
    votes: Sequence[StoredVote]


class Imports:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, file: str, new: Sequence[Vote], skipped: Sequence[int], *, has_ids: bool) -> int:
        """Store a file's new votes, and the numbers of the stored ones that it held as well."""
        with self._db.writing():
            query = "INSERT INTO imports (file, time, has_ids, skipped) VALUES (?, ?, ?, ?)"
            number = self._db.write(query, file, now(), has_ids, json.dumps(skipped))
            Votes(self._db).add(new, file=number)
        return number

    def records(self) -> list[ImportRecord]:
        """Oldest first."""
        query = """SELECT import, count(*), json_group_array(DISTINCT voter) FROM votes
            WHERE import GROUP BY import"""
        added = {
            number: (count, json.loads(names)) for number, count, names in self._db.rows(query)
        }
        rows = self._db.rows("SELECT number, file, time, reverted FROM imports ORDER BY number")
        return [
            ImportRecord(number, file, time, added[number][0], tuple(added[number][1]), bool(back))
            for number, file, time, back in rows
            if number in added
        ]

    def revert(self, number: int) -> Reverted:
        """Make it as if that file had never come. Its votes stay in the database, uncounted."""
        standing = "SELECT count(*) FROM standing_votes"
        with self._db.writing():
            found = {record.number: record for record in self.records()}.get(number)
            if found is None or found.reverted:
                fault = "was taken back already" if found else "does not exist"
                raise VenustasError(
                    f"import {number} {fault}; `venustas votes imports STUDY` lists them"
                )
            before = self._db.value(standing)
            self._db.write("UPDATE imports SET reverted = ? WHERE number = ?", now(), number)
            kept = self._db.value(f"{standing} WHERE import = ?", number)
            return Reverted(number, before - self._db.value(standing), kept)

    def sources(self) -> list[VoteSource]:
        """Every vote that was not reverted, under each source that has held it."""
        query = f"""SELECT number, import, number IN (SELECT vote FROM retractions), voter_key,
            {COLUMNS} FROM unreverted_votes ORDER BY number"""
        stored: dict[int, StoredVote] = {}
        brought: dict[int, list[StoredVote]] = {}
        for number, source, is_retracted, key, *vote in self._db.rows(query):
            stored[number] = StoredVote(number, Vote(*vote), key, bool(is_retracted))
            brought.setdefault(source, []).append(stored[number])
        query = "SELECT number, file, has_ids, skipped FROM imports WHERE reverted IS NULL"
        return [
            VoteSource(
                number,
                file,
                bool(has_ids),
                [stored[k] for k in json.loads(skipped) if k in stored] + brought.get(number, []),
            )
            for number, file, has_ids, skipped in [(0, "", True, "[]"), *self._db.rows(query)]
        ]

"""The study's SQLite file: its schema, and short transactions that any thread may use."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from .forms.errors import VenustasError

FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE forms (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL CHECK (origin IN ('generated', 'picture', 'winner', 'edited')),
    starred INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE contents (
    form TEXT PRIMARY KEY REFERENCES forms (id),
    recipe TEXT,
    input BLOB NOT NULL,
    maps BLOB
);
CREATE TABLE votes (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    left TEXT NOT NULL REFERENCES forms (id),
    right TEXT NOT NULL REFERENCES forms (id),
    winner TEXT NOT NULL CHECK (winner IN ('left', 'right', 'tie')),
    voter TEXT NOT NULL,
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    response_ms INTEGER
);
CREATE INDEX votes_by_voter ON votes (voter);
CREATE TABLE retractions (vote TEXT PRIMARY KEY REFERENCES votes (id), time TEXT NOT NULL);
CREATE VIEW standing_votes AS SELECT * FROM votes WHERE id NOT IN (SELECT vote FROM retractions);
CREATE TRIGGER votes_stay BEFORE DELETE ON votes BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER votes_keep BEFORE UPDATE ON votes BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TABLE asked (left TEXT, right TEXT, source TEXT NOT NULL, PRIMARY KEY (left, right));
CREATE TABLE imports (votes TEXT NOT NULL);  -- the ids of each imported file's votes, as JSON
CREATE TABLE judges (number INTEGER PRIMARY KEY, summary TEXT NOT NULL);
CREATE TABLE scores (
    judge INTEGER REFERENCES judges,
    form TEXT REFERENCES forms (id),
    score REAL NOT NULL,
    uncertainty REAL NOT NULL,
    outside INTEGER NOT NULL,
    PRIMARY KEY (judge, form)
) WITHOUT ROWID;
CREATE TABLE jobs (
    number INTEGER PRIMARY KEY,
    judge INTEGER NOT NULL REFERENCES judges,
    finished INTEGER NOT NULL DEFAULT 0,
    progress TEXT NOT NULL,
    plan TEXT NOT NULL,
    state BLOB
);
CREATE TABLE winners (
    job INTEGER REFERENCES jobs,
    place INTEGER,
    form TEXT NOT NULL REFERENCES forms (id),
    start TEXT REFERENCES forms (id),
    PRIMARY KEY (job, place)
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Database:
    """Uses the rollback journal, so that the one file is whole whenever nothing is writing it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()
        # Threads queue here, which is fairer and far quicker than SQLite's sleep and retry.
        self._writing = threading.RLock()
        try:
            found = self.value("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            raise VenustasError(
                f"{path} cannot be read ({error}); restore it from a copy"
            ) from None
        if found > FORMAT:
            raise VenustasError(f"{path} comes from a newer Venustas; upgrade to open it")
        if found < 1:
            raise VenustasError(f"{path} is not a study's database; restore it from a copy")

    @classmethod
    def create(cls, path: Path) -> "Database":
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(_SCHEMA)
        return cls(path)

    def rows(self, query: str, *values: Any) -> list[Any]:
        return self._connection().execute(query, values).fetchall()

    def records(self, query: str, *values: Any) -> list[dict[str, Any]]:
        cursor = self._connection().execute(query, values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def column(self, query: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def value(self, query: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(query, *values)), None)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the outermost block ends, and undone by any error."""
        connection = self._connection()
        if connection.in_transaction:
            yield connection
            return
        with self._writing, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def fact(self, name: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if text is None else json.loads(text)

    def set_fact(self, name: str, value: Any) -> None:
        with self.writing() as connection:
            connection.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def close(self) -> None:
        """Close this thread's connection. The next query opens another."""
        vars(self._local).pop("holder", None)

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "holder"):
            self._local.holder = _Holder(self.path)
        connection: sqlite3.Connection = self._local.holder.connection
        return connection


class _Holder:
    """Closes a thread's connection when the thread, or the database, goes."""

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        # FULL would not sync the journal's removal, so a power cut could undo the last commit.
        self.connection.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")

    def __del__(self) -> None:
        self.connection.close()

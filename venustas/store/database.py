"""The study's SQLite file, with short transactions that any thread may use."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..forms.errors import VenustasError

FORMAT = 3
DATABASE = "study.sqlite"

DatabaseError = sqlite3.DatabaseError  # a full disk, a damaged file, or a lock that never came


class Database:
    """Uses the rollback journal, so that the one file is whole whenever nothing is writing it."""

    def __init__(self, path: Path) -> None:
        """Opens a file of this or any earlier format."""
        self.path = path
        self._local = threading.local()
        # Threads queue here, which is fairer and far quicker than SQLite's sleep and retry.
        self._writing = threading.RLock()
        try:
            found = self.format()
        except DatabaseError as error:
            raise VenustasError(
                f"{path} cannot be read ({error}); restore it from a copy"
            ) from None
        if found > FORMAT:
            raise VenustasError(f"{path} comes from a newer Venustas; upgrade to open it")
        if found < 1:
            raise VenustasError(f"{path} is not a study's database; restore it from a copy")

    @staticmethod
    def create(path: Path) -> None:
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT")

    def format(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def rows(self, query: str, *values: Any) -> list[Any]:
        return self._connection().execute(query, values).fetchall()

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

    def write(self, statement: str, *values: Any) -> int:
        """Run one statement, and return the number of the last row that was inserted."""
        with self.writing() as connection:
            return connection.execute(statement, values).lastrowid or 0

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

"""The atlases that jobs leave. A row is only a recipe, until somebody wants to see its form.

A form that no atlas holds any longer, and that nobody has voted on or starred, is retired: its
picture goes, and lists leave it out. Its recipe stays, since a page or a sheet may still name it,
and a vote or a star brings it back.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from .database import Database


class Entry(NamedTuple):
    form: str
    recipe: str  # as `Forms.recipe_text` gives it
    start: str  # the form that it descends from


_UNWANTED = """SELECT id FROM forms WHERE origin = 'atlas' AND NOT starred AND id NOT IN (
    SELECT form FROM atlas UNION SELECT start FROM winners WHERE start NOTNULL
    UNION SELECT left FROM votes UNION SELECT right FROM votes
    UNION SELECT left FROM asked UNION SELECT right FROM asked)"""


class Atlases:
    def __init__(self, db: Database, picture: Callable[[str], Path]) -> None:
        self._db, self._picture = db, picture

    def jobs(self) -> list[int]:
        """Those whose atlas is kept, newest first."""
        return self._db.column("SELECT DISTINCT job FROM atlas ORDER BY job DESC")

    def entries(self, job: int) -> list[Entry]:
        """Best first, by the job's whole objective."""
        query = "SELECT form, recipe, start FROM atlas WHERE job = ? ORDER BY place"
        return [Entry(*row) for row in self._db.rows(query, job)]

    def keep(self, job: int, entries: Sequence[Entry], beside: int | None) -> None:
        """It takes the place of all earlier ones but that of the job `beside`."""
        with self._db.writing() as db:
            db.execute("DELETE FROM atlas WHERE job IS NOT ?", (beside,))
            rows = [(job, place, *entry) for place, entry in enumerate(entries, 1)]
            db.executemany("INSERT INTO atlas VALUES (?, ?, ?, ?, ?)", rows)
            unwanted = self._db.rows(_UNWANTED)
            db.executemany("UPDATE forms SET origin = 'retired' WHERE id = ?", unwanted)
            db.executemany("DELETE FROM scores WHERE form = ?", unwanted)
        # All of them, since an open page may have had an earlier one drawn again.
        for form in self._db.column("SELECT id FROM forms WHERE origin = 'retired'"):
            self._picture(form).unlink(missing_ok=True)

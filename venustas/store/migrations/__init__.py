"""Bringing a study of an earlier format up to date, once, when it is first opened.

A copy of the database and the judges goes to backups/format-N first. Each step then converts the
judges' files one by one, each whole or not at all, and the database in a single transaction, so
after a kill the next command simply goes on. A step works on plain data and its own SQL, since the
classes of today may change tomorrow.
"""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...forms.errors import VenustasError
from ..database import FORMAT, Database, DatabaseError
from ..files import write_file
from ..locks import Lock
from . import format_2, format_3

# From each format to the next.
_STEPS: dict[int, Callable[[sqlite3.Connection, Path], None]] = {
    1: format_2.upgrade,
    2: format_3.upgrade,
}


def migrate(db: Database, work_lock: Lock) -> None:
    folder = db.path.parent
    try:
        while db.format() < FORMAT:
            with db.writing() as connection:
                if (found := db.format()) == FORMAT:  # another process came first
                    return
                if work_lock.is_held():
                    raise VenustasError(
                        f"an older Venustas is running a job on {folder}; stop it, so that this "
                        "one can bring the study up to date"
                    )
                _back_up(db.path, folder / "backups" / f"format-{found}")
                _STEPS[found](connection, folder)
                connection.execute(f"PRAGMA user_version = {found + 1}")
    except (OSError, DatabaseError) as error:
        raise VenustasError(
            f"{folder} comes from an older Venustas, and cannot be brought up to date ({error}); "
            "nothing is lost: give it room on the disk, or copy it to where you can write"
        ) from None


def _back_up(database: Path, backup: Path) -> None:
    """An earlier attempt may have converted judges since it copied them, so its copies stay."""
    for judge in sorted(database.parent.glob("judges/[!.]*")):
        if not (copy := backup / "judges" / judge.name).exists():
            write_file(copy, judge.read_bytes())
    partial = backup / f".{database.name}.partial"
    backup.mkdir(parents=True, exist_ok=True)
    partial.unlink(missing_ok=True)
    # Through SQLite, since closing a plain handle on the file would drop this process's locks.
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(partial)) as target:
        source.backup(target)
    shutil.move(partial, backup / database.name)

"""From format 2 to 3: the atlas, and judges that see the picture's detail."""

import json
import sqlite3
import zlib
from pathlib import Path

import numpy as np

_TABLES = """
CREATE TABLE atlas (job INTEGER REFERENCES jobs, place INTEGER, form TEXT NOT NULL,
    recipe TEXT NOT NULL, start TEXT NOT NULL, PRIMARY KEY (job, place))

CREATE TRIGGER votes_revive AFTER INSERT ON votes BEGIN
    UPDATE forms SET origin = 'atlas' WHERE id IN (new.left, new.right) AND origin = 'retired'; END

UPDATE judges SET summary = json_set(summary, '$.is_input_chosen', json('true'))
    WHERE json_extract(summary, '$.input') != 'picture'
"""


def upgrade(db: sqlite3.Connection, folder: Path) -> None:
    _widen_origins(db)
    for statement in _TABLES.split("\n\n"):
        db.execute(statement)
    for number, text, state in db.execute("SELECT number, plan, state FROM jobs").fetchall():
        plan = json.loads(text)
        if like := plan["steering"]["like"]:
            plan["steering"]["like"] = _doubled(like, db)
            row = json.dumps(plan), state and _restarted(state), number
            db.execute("UPDATE jobs SET plan = ?, state = ? WHERE number = ?", row)


def _widen_origins(db: sqlite3.Connection) -> None:
    """SQLite's documented way to loosen a CHECK without copying a table that votes refer to."""
    (version,) = db.execute("PRAGMA schema_version").fetchone()
    db.execute("PRAGMA writable_schema = ON")
    query = "UPDATE sqlite_master SET sql = replace(sql, ?, ?) WHERE name = 'forms'"
    db.execute(query, ("'edited')", "'edited', 'atlas', 'retired')"))
    db.execute(f"PRAGMA schema_version = {version + 1}")
    db.execute("PRAGMA writable_schema = OFF")


def _restarted(state: bytes) -> bytes:
    """Likeness is measured anew, so the climbs' values no longer compare. Its budget stands."""
    data = json.loads(zlib.decompress(state))
    data["state"] |= {"climbs": [], "peaks": [], "restarts": 0, "scouts": 0}
    return zlib.compress(json.dumps(data).encode(), 1)


def _doubled(like: str, db: sqlite3.Connection) -> str:
    """The picture to be like was kept at an eighth of the view's size, and now is at a quarter."""
    (lasting,) = db.execute("SELECT value FROM facts WHERE name = 'lasting'").fetchone()
    pixels = np.frombuffer(bytes.fromhex(like), np.uint8).reshape(
        json.loads(lasting)["view.height"] // 8, -1
    )
    return pixels.repeat(2, axis=0).repeat(2, axis=1).tobytes().hex()

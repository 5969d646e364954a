"""From format 2 to 3: the atlas, and judges that see the picture's detail."""

import json
import sqlite3
from pathlib import Path

import numpy as np

_TABLES = """
ALTER TABLE forms RENAME COLUMN origin TO old_origin

ALTER TABLE forms ADD COLUMN origin TEXT NOT NULL DEFAULT 'generated'
    CHECK (origin IN ('generated', 'picture', 'winner', 'edited', 'atlas', 'retired'))

UPDATE forms SET origin = old_origin

ALTER TABLE forms DROP COLUMN old_origin

CREATE TABLE atlas (job INTEGER REFERENCES jobs, place INTEGER, form TEXT NOT NULL,
    recipe TEXT NOT NULL, start TEXT NOT NULL, PRIMARY KEY (job, place))

CREATE TRIGGER votes_revive AFTER INSERT ON votes BEGIN
    UPDATE forms SET origin = 'atlas' WHERE id IN (new.left, new.right) AND origin = 'retired'; END

UPDATE judges SET summary = json_set(summary, '$.is_input_chosen', json('true'))
    WHERE json_extract(summary, '$.input') != 'picture'
"""


def upgrade(db: sqlite3.Connection, folder: Path) -> None:
    for statement in _TABLES.split("\n\n"):
        db.execute(statement)
    for number, text in db.execute("SELECT number, plan FROM jobs").fetchall():
        plan = json.loads(text)
        if like := plan["steering"]["like"]:
            plan["steering"]["like"] = _doubled(like, db)
            db.execute("UPDATE jobs SET plan = ? WHERE number = ?", (json.dumps(plan), number))


def _doubled(like: str, db: sqlite3.Connection) -> str:
    """The picture to be like was kept at an eighth of the view's size, and now is at a quarter."""
    (lasting,) = db.execute("SELECT value FROM facts WHERE name = 'lasting'").fetchone()
    pixels = np.frombuffer(bytes.fromhex(like), np.uint8).reshape(
        json.loads(lasting)["view.height"] // 8, -1
    )
    return pixels.repeat(2, axis=0).repeat(2, axis=1).tobytes().hex()

"""From format 1 to 2: voters' keys, imports that can be taken back, and versioned documents."""

import json
import re
import sqlite3
import zlib
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from secrets import token_hex
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ..files import replacing, write_file
from ..votes import voter_key

_TABLES = """
DROP VIEW standing_votes

DROP TRIGGER votes_stay

DROP TRIGGER votes_keep

DROP INDEX votes_by_voter

ALTER TABLE votes RENAME TO old_votes

ALTER TABLE retractions RENAME TO old_retractions

ALTER TABLE imports RENAME TO old_imports

ALTER TABLE jobs ADD COLUMN stop_requested INTEGER NOT NULL DEFAULT 0

CREATE TABLE imports (number INTEGER PRIMARY KEY, file TEXT NOT NULL, time TEXT NOT NULL,
    has_ids INTEGER NOT NULL, skipped TEXT NOT NULL, reverted TEXT)

CREATE TABLE votes (number INTEGER PRIMARY KEY, id TEXT NOT NULL,
    left TEXT NOT NULL REFERENCES forms (id), right TEXT NOT NULL REFERENCES forms (id),
    winner TEXT NOT NULL CHECK (winner IN ('left', 'right', 'tie')), voter TEXT NOT NULL,
    time TEXT NOT NULL, source TEXT NOT NULL, response_ms INTEGER, voter_key TEXT NOT NULL,
    import INTEGER NOT NULL DEFAULT 0, job INTEGER REFERENCES jobs, round TEXT, UNIQUE (id, import))

CREATE INDEX votes_by_voter ON votes (voter_key, import)

CREATE INDEX blind_votes ON votes (number) WHERE source = 'blind'

CREATE TABLE retractions (vote INTEGER PRIMARY KEY REFERENCES votes, time TEXT NOT NULL)

CREATE VIEW unreverted_votes AS
    SELECT * FROM votes WHERE import NOT IN (SELECT number FROM imports WHERE reverted IS NOT NULL)
    OR number IN (SELECT value FROM imports, json_each(skipped) WHERE reverted IS NULL)

CREATE VIEW standing_votes AS
    SELECT * FROM unreverted_votes WHERE number NOT IN (SELECT vote FROM retractions)

CREATE TRIGGER votes_stay BEFORE DELETE ON votes BEGIN SELECT RAISE(ABORT, 'append-only'); END

CREATE TRIGGER votes_keep BEFORE UPDATE ON votes BEGIN SELECT RAISE(ABORT, 'append-only'); END
"""
_HEAD_KEYS = {
    "centre": "scaling.centre",
    "scale": "scaling.scale",
    "landmarks": "inducing_points",
    "means": "kernel_means",
    "pull": "dual_weights",
    "shrink": "variance_reduction",
}
# Format 1 kept these numbers in one array each, by position. Each now has its own key.
_HEAD_ROWS = {
    "kernel": ("kernel.amplitude", "kernel.length_scale", "kernel.nugget", "kernel.linear"),
    "numbers": ("novelty_scale", "base_share"),
}


def upgrade(db: sqlite3.Connection, folder: Path) -> None:
    for path in sorted(folder.glob("judges/*.npz")):
        _judge_file(path)
    for statement in _TABLES.split("\n\n"):  # executescript would commit
        db.execute(statement)
    _votes(db)
    for number, text in db.execute("SELECT number, summary FROM judges").fetchall():
        summary = json.dumps(_summary(json.loads(text)))
        db.execute("UPDATE judges SET summary = ? WHERE number = ?", (summary, number))
        write_file(folder / "judges" / f"{number}.json", summary + "\n")
    query = "SELECT number, plan, progress, state FROM jobs"
    for number, plan, progress, state in db.execute(query).fetchall():
        documents = map(json.dumps, (_plan(json.loads(plan)), _progress(json.loads(progress))))
        row = *documents, state and _state(state), number
        db.execute("UPDATE jobs SET plan = ?, progress = ?, state = ? WHERE number = ?", row)
    db.execute("DELETE FROM facts WHERE name = 'explanation'")  # it is worked out again
    db.execute("REPLACE INTO facts VALUES ('identity', ?)", (json.dumps(token_hex(8)),))


def _judge_file(path: Path) -> None:
    old: dict[str, Any] = {}
    # A damaged judge stays as it is, and is reported when it is needed.
    with suppress(ValueError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as kept:
        old = dict(kept)
    if not old or "format" in old:
        return
    new: dict[str, Any] = {"format": 2}
    for key, array in old.items():
        head, _, name = key.rpartition(".")
        if not key.startswith("head."):
            new[key] = array
        elif name in _HEAD_ROWS:
            new |= {f"{head}.{k}": value for k, value in zip(_HEAD_ROWS[name], array, strict=False)}
        else:
            new[f"{head}.{_HEAD_KEYS.get(name, name)}"] = array
    with replacing(path) as out:
        np.savez(out, allow_pickle=False, **new)


def _votes(db: sqlite3.Connection) -> None:
    votes = {row[1]: row for row in db.execute("SELECT * FROM old_votes ORDER BY number")}
    lists = db.execute("SELECT votes FROM old_imports ORDER BY rowid")
    source: dict[str, int] = {}
    for number, (added, held, has_ids) in enumerate(
        _imports(votes, [json.loads(t) for (t,) in lists]), 1
    ):
        source |= dict.fromkeys(added, number)
        skipped = json.dumps([votes[vote][0] for vote in held if source.get(vote) != number])
        db.execute("INSERT INTO imports VALUES (?, '', '', ?, ?, NULL)", (number, has_ids, skipped))
    rows = ((*row, voter_key(row[5]), source.get(vote, 0)) for vote, row in votes.items())
    db.executemany(f"INSERT INTO votes VALUES ({'?, ' * 11} NULL, NULL)", rows)
    db.execute(
        """INSERT INTO retractions
        SELECT number, old_retractions.time FROM old_retractions JOIN old_votes ON id = vote"""
    )
    for table in ("old_retractions", "old_imports", "old_votes"):
        db.execute(f"DROP TABLE {table}")


def _imports(
    votes: dict[str, Any], lists: list[list[str]]
) -> list[tuple[list[str], list[str], bool]]:
    """The ids that each file added, those that it held, and whether they were its own.

    Format 1 listed what each file without ids held, and gave its new rows ids like the pages'.
    It noted nothing of files with ids, so each unbroken run of foreign ids counts as one.
    """
    found, claimed = [], set[str]()

    def is_ours(vote: str) -> bool:
        return re.fullmatch("v[0-9a-f]{20}", vote) is not None

    def is_from_a_page(vote: str) -> bool:  # which a file may hold, but has not brought
        return re.fullmatch(r".{19}\.\d{3}\+00:00", votes[vote][6]) is not None

    for held in lists:
        added = [v for v in held if v not in claimed and is_ours(v) and not is_from_a_page(v)]
        claimed.update(added)
        found += [(added, held, False)] if added else []
    for is_own, run in groupby(votes, lambda vote: is_ours(vote) or is_from_a_page(vote)):
        found += [] if is_own else [(list(run), [], True)]
    return sorted(found, key=lambda one: min(votes[vote][0] for vote in one[0]))


def _summary(old: dict[str, Any]) -> dict[str, Any]:
    def rate(row: dict[str, Any]) -> dict[str, Any]:
        return {"share": row["accuracy"], "count": row["count"], "interval": row["interval"]}

    kept = "input", "taste", "voter", "votes", "simulated_votes", "learnt", "vote_mark"
    agreement = [{"voter": row["voter"], "rate": rate(row)} for row in old["agreement"]]
    return {
        "format": 2,
        **{key: old[key] for key in kept},
        "accuracy": rate(old),
        "agreement": agreement,
    }


def _plan(old: dict[str, Any]) -> dict[str, Any]:
    floor = old.pop("least_doubt")
    starts = [{"form": form, "point": point} for form, point in old["starts"]]
    if old["budget"]["evaluations"] is not None:
        old["budget"]["evaluations"] = int(old["budget"]["evaluations"])
    return old | {"format": 2, "starts": starts, "uncertainty_floor": floor}


def _progress(old: dict[str, Any]) -> dict[str, Any]:
    best = old["best"] and {
        "score": old["best"]["score"],
        "recipe": json.dumps(old["best"]["recipe"]),
    }
    kept = "evaluations", "seconds", "done", "history"
    return {"format": 2, **{key: old[key] for key in kept}, "best": best, "phase": "stopped"}


def _state(content: bytes) -> bytes:
    def renamed(data: dict[str, Any]) -> dict[str, Any]:
        return {"embedding" if key == "place" else key: value for key, value in data.items()}

    state = json.loads(zlib.decompress(content), object_hook=renamed)
    return zlib.compress(json.dumps({"format": 2, "state": state}).encode(), 1)

"""Single values that a study remembers."""

import json
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Generic, TypeVar

from .database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class Fact(Generic[T]):
    """One row of the table `facts`, whose value is JSON."""

    db: Database
    name: str
    default: T

    def get(self) -> T:
        text = self.db.value("SELECT value FROM facts WHERE name = ?", self.name)
        return self.default if text is None else json.loads(text)

    def set(self, value: T) -> None:
        self.db.write("REPLACE INTO facts VALUES (?, ?)", self.name, json.dumps(value))


class Facts:
    def __init__(self, db: Database) -> None:
        self._db = db
        # Random, so that a page can tell this study from a later one in the same folder.
        self.identity = Fact(db, "identity", "")
        # The settings that shaped the stored pictures: see `Settings.lasting`.
        self.lasting = Fact[dict[str, Any]](db, "lasting", {})
        # The count that `generate` was last given, which `run` then keeps.
        self.library_size = Fact[int | None](db, "library size", None)
        # The job that report.html shows (0 for none), and a mark of all else that it rests on.
        self.reported_job = Fact[int | None](db, "reported job", None)
        self.report_mark = Fact(db, "report mark", "")
        # The votes' mark when the report's explanation was worked out.
        self.explained_votes = Fact[list[int]](db, "explained votes", [])
        # The edited forms that were put away, which a star brings back as edited.
        self.put_away = Fact[list[str]](db, "put away", [])

    def draws(self, seed: int) -> Fact[int]:
        """How many random forms have been drawn from that seed, kept or not."""
        return Fact(self._db, f"draws from seed {seed}", 0)

    def renew_identity(self) -> None:
        self.identity.set(token_hex(8))

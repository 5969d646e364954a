"""A study's judges by number: how each was trained, and its scores for every form."""

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple
from zipfile import is_zipfile

from ..forms.errors import VenustasError
from ..models.accuracy import Rate
from ..models.inputs import Input
from .database import Database
from .documents import Document
from .files import write_file
from .forms import IN_LIBRARY, PRESENT, Origin
from .votes import VoteMark

if TYPE_CHECKING:
    from ..models.head import Assessment
    from ..models.judge import Judge

# Whose votes a judge learnt from: this study's or another study's. Else it has the starter taste.
Taste = Literal["votes", "carried", "starter"]


@dataclass(frozen=True)
class Agreement:
    """How often everyone else's votes predict one voter's."""

    voter: str
    rate: Rate


@dataclass(frozen=True)
class Training:
    """What a judge learnt from, and how well."""

    input: Input
    taste: Taste
    voter: str | None  # whose judge it is, if not the whole group's
    votes: int
    simulated_votes: int  # of the starter taste, in judges from before it was learnt from ratings
    accuracy: Rate
    learnt: bool  # the votes are unlikely to be chance
    agreement: tuple[Agreement, ...]
    vote_mark: VoteMark
    is_input_chosen: bool = False  # or it was the usual one, which training again may change
    # For a judge that the pages trained by themselves: the size of the library at the time.
    followed: int | None = None


class ScoreRow(NamedTuple):
    id: str
    origin: Origin
    starred: bool
    score: float | None
    uncertainty: float | None
    outside: bool | None


TRAINING = Document("a judge's summary", Training, 2)


class Judges:
    """The newest judge is the current one."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._folder = db, folder

    def current(self) -> int | None:
        number: int | None = self._db.value("SELECT max(number) FROM judges")
        return number

    def training(self, number: int) -> Training:
        newest = self.current()
        if newest is None or not 1 <= number <= newest:
            have = (
                f"its judges are 1 to {newest}"
                if newest
                else "train one with `venustas train STUDY`"
            )
            raise VenustasError(f"this study has no judge {number}; {have}")
        return TRAINING.load(self._db.value("SELECT summary FROM judges WHERE number = ?", number))

    def is_lost(self, number: int) -> bool:
        """Whether its file is missing or cut short. Its stored scores remain."""
        return not is_zipfile(self._path(number))

    def load(self, number: int) -> "Judge":
        from .judgefile import read_judge

        remedy = "train a new judge with `venustas train STUDY`"
        if number != self.current():
            remedy = "restore it from a copy, or leave --judge out to use the current one"
        return read_judge(self._path(number), remedy)

    def carried(self) -> "Judge | None":
        """The judge that `init --taste-from` brought along."""
        from .judgefile import read_judge

        path = self._path("carried")
        return (
            read_judge(path, "restore it, or delete it to train without it")
            if path.exists()
            else None
        )

    def carry(self, judge: "Judge") -> None:
        from .judgefile import write_judge

        write_judge(self._path("carried"), judge)

    def add(
        self,
        judge: "Judge",
        training: Training,
        forms: Sequence[str],
        judged: "Assessment",
        strays: Container[str] = (),
    ) -> int:
        """Keep a judge, with what it makes of these forms. Returns its number."""
        from .judgefile import write_judge

        text = TRAINING.dump(training)
        with self._db.writing():
            number = self._db.write("INSERT INTO judges (summary) VALUES (?)", text)
            write_judge(self._path(number), judge)
            write_file(self._path(number).with_suffix(".json"), text + "\n")
            self.add_scores(number, forms, judged, strays)
        return number

    def clear_passed(self, kept: int) -> list[int]:
        """Free the room of the pages' own judges that no job used, but for the last few of all.

        Their summaries stay, and so do all numbers. Returns those that were cleared.
        """
        query = """SELECT number FROM judges WHERE number <= (SELECT max(number) FROM judges) - ?
            AND json_extract(summary, '$.followed') NOTNULL
            AND number NOT IN (SELECT judge FROM jobs)
            AND EXISTS (SELECT 1 FROM scores WHERE judge = number)"""
        with self._db.writing() as db:
            passed = self._db.column(query, kept)
            for number in passed:
                db.execute("DELETE FROM scores WHERE judge = ?", (number,))
                self._path(number).unlink(missing_ok=True)
                self._path(number).with_suffix(".json").unlink(missing_ok=True)
        return passed

    def add_scores(
        self, number: int, forms: Sequence[str], judged: "Assessment", strays: Container[str] = ()
    ) -> None:
        """`strays` count as outside what it has seen, whatever it makes of their pictures."""
        outside = judged.is_outside | [form in strays for form in forms]
        columns = judged.score.tolist(), judged.uncertainty.tolist(), outside.tolist()
        with self._db.writing() as db:
            query = f"INSERT OR IGNORE INTO scores VALUES ({number:d}, ?, ?, ?, ?)"
            db.executemany(query, zip(forms, *columns, strict=True))

    def unscored(self, number: int) -> list[str]:
        """The forms that have arrived since that judge last scored."""
        query = f"""SELECT id FROM forms WHERE {PRESENT}
            AND NOT EXISTS (SELECT 1 FROM scores WHERE judge = ? AND form = id) ORDER BY number"""
        return self._db.column(query, number)

    def library_scores(self, number: int) -> list[float]:
        query = f"SELECT score FROM scores JOIN forms ON form = id WHERE judge = ? AND {IN_LIBRARY}"
        return self._db.column(query, number)

    def library_best(self, number: int) -> float:
        query = f"""SELECT max(score) FROM scores JOIN forms ON form = id
            WHERE judge = ? AND {IN_LIBRARY}"""
        return self._db.value(query, number) or 0.0

    def best(self, number: int, count: int) -> list[str]:
        """The forms that it scores highest, best first."""
        query = f"""SELECT id FROM scores JOIN forms ON form = id WHERE judge = ? AND {PRESENT}
            ORDER BY score DESC, number LIMIT ?"""
        return self._db.column(query, number, count)

    def scores(self, number: int | None, forms: Sequence[str] | None = None) -> list[ScoreRow]:
        """The given forms in that order, or all forms, best first. Missing scores are None."""
        chosen = (
            "forms" if forms is None else "json_each(?2) AS chosen JOIN forms ON forms.id = value"
        )
        query = f"""SELECT forms.id, origin, starred, score, uncertainty, outside FROM {chosen}
            LEFT JOIN scores ON form = forms.id AND judge = ?1
            WHERE {PRESENT if forms is None else "TRUE"}
            ORDER BY {"score DESC, number" if forms is None else "chosen.key"}"""
        rows = self._db.rows(query, number, *([] if forms is None else [json.dumps(forms)]))
        return [
            ScoreRow(
                form, origin, bool(star), score, uncertainty, None if far is None else bool(far)
            )
            for form, origin, star, score, uncertainty, far in rows
        ]

    def _path(self, name: int | str) -> Path:
        return self._folder / f"{name}.npz"

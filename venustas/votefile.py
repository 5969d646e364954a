"""Votes as CSV files, with none lost or doubled on the way. The rules are in docs/voting.md."""

import csv
import io
import re
from pathlib import Path
from typing import Literal, cast

from .files import write_file
from .folder import Folder
from .forms.errors import VenustasError, blaming
from .forms.io.textfile import read_text
from .listing import Record
from .options import choice
from .repeats import Repeats, new_by_content, new_by_id
from .targets import checked_suffix, refuse_study_files
from .votes import CHOSEN_SOURCES, Vote, add_votes, folded, standing_votes, voter_name
from .votetable import COLUMNS, as_cell, rows_of

MAX_FILE_BYTES = 200_000_000

Winner = Literal["left", "right", "tie"]


def import_votes(
    folder: Folder,
    path: Path,
    *,
    left_column: str | None = None,
    right_column: str | None = None,
    winner_column: str | None = None,
    voter_column: str | None = None,
    id_column: str | None = None,
    left_wins: str | None = None,
    right_wins: str | None = None,
    tie: str | None = None,
    voter: str | None = None,
    repeats: Repeats | None = None,
) -> Record:
    """Add a file's new votes, all or none. A column named "none" is not read.

    `left_wins`, `right_wins` and `tie` are the file's own words in the winner column, `voter` names
    rows that have no voter, and `repeats` decides on rows without an id that match stored votes.
    """
    choice("repeats", repeats, ("skip", "keep"))
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise VenustasError(f"{path}: save this spreadsheet as CSV (UTF-8), and import that")
    named = left_column, right_column, winner_column, voter_column, id_column
    headings = {column: name for column, name in zip(COLUMNS, named, strict=False) if name}
    reader = _RowReader(folder, (left_wins, right_wins, tie), voter or "")
    text, votes, unanswered = read_text(path, MAX_FILE_BYTES, "split it"), {}, 0
    with blaming(path):
        for number, cells in rows_of(text, headings):
            with blaming(f"row {number}"):
                if vote := reader.vote(cells):
                    votes[number] = vote
                else:
                    unanswered += 1
        # One transaction, so that two imports of a file at once cannot both find it new.
        with folder.db.writing():
            query = f"SELECT {', '.join(Vote._fields)} FROM votes"
            stored = {folded(row[0]): Vote(*row) for row in folder.db.rows(query)}
            new = new_by_id({row: vote for row, vote in votes.items() if vote.id}, stored)
            new += new_by_content(folder, list(votes.values()), stored, repeats)
            imported = add_votes(folder, new)
    return {"imported": imported, "skipped": len(votes) - imported, "unanswered": unanswered}


def export_votes(folder: Folder, path: Path) -> Record:
    """Write every standing vote, so that importing the file restores each one whole."""
    checked_suffix(path, (".csv", ".txt"))
    refuse_study_files(path)
    votes, out = standing_votes(folder), io.StringIO()
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    writer.writerows([as_cell(getattr(vote, column)) for column in COLUMNS] for vote in votes)
    text = out.getvalue()
    # Excel needs the byte-order mark to read accents, and scripts are better off without it.
    write_file(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))
    return {"votes": len(votes), "file": str(path.resolve())}


class _RowReader:
    """Turns a row's cells into a vote on the study's forms."""

    def __init__(self, folder: Folder, words: tuple[str | None, ...], voter: str) -> None:
        self._voter = voter
        self._forms = {folded(form): form for form in folder.ids()}
        asked = folder.db.rows("SELECT left, right, source FROM asked ORDER BY rowid")
        self._asked = {frozenset(pair): source for *pair, source in asked}
        sides = "left", "right", "tie"
        own = [(folded(word), side) for word, side in zip(words, sides, strict=True) if word]
        if len(dict(own)) < len(own):
            raise VenustasError("--left-wins, --right-wins and --tie need different words")
        self._words = {side: side for side in sides} | dict(own)

    def vote(self, cells: dict[str, str]) -> Vote | None:
        """None for a pair that nobody has answered."""
        left, right = self._form(cells, "left"), self._form(cells, "right")
        if left == right:
            raise VenustasError(f"{left!r} is on both sides; remove the row")
        if not (answer := cells.get("winner")):
            return None
        words = {folded(left): "left", folded(right): "right"} | self._words
        if (winner := words.get(folded(answer))) is None:
            raise VenustasError(
                f"the winner {answer!r:.60} is not left, right, tie or one of the row's two forms; "
                "correct it, or give the file's own words with --left-wins, --right-wins and --tie"
            )
        source = cells.get("source") or self._asked.get(frozenset((left, right)), "import")
        if source.lower() in ("random", "import", *CHOSEN_SOURCES):
            source = source.lower()
        return Vote(
            cells.get("id", ""),
            left,
            right,
            cast(Winner, winner),
            voter_name(cells.get("voter") or self._voter),
            cells.get("time", ""),
            source,
            _milliseconds(cells.get("response_ms", "")),
        )

    def _form(self, cells: dict[str, str], side: str) -> str:
        if not (name := cells.get(side)):
            raise VenustasError(f"the {side} form is missing; fill it in, or remove the row")
        if (form := self._forms.get(folded(name))) is None:
            raise VenustasError(
                f"this study has no form {name!r:.60}; `venustas list` shows its ids"
            )
        return form


def _milliseconds(text: str) -> int | None:
    """A whole number, so three digits after a separator are thousands, and fewer are decimals."""
    if text.lower() in ("", "na", "n/a", "nan"):
        return None
    if re.fullmatch(r"\d([.,]\d+)?e\+?0?\d", text.lower()):
        return round(float(text.replace(",", ".")))
    match = re.fullmatch(r"(\d{1,3}(?:[,.'’\s]\d{3}){1,3}|\d{1,12})(?:[,.]\d*)?", text)
    if match is None:
        raise VenustasError(f"response_ms is {text!r:.60}; give whole milliseconds, or nothing")
    return int(re.sub(r"\D", "", match[1]))

"""Importing a file's votes: all of them, or none. The rules are in docs/voting.md."""

import re
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from typing import cast

from ..forms.errors import VenustasError, blaming
from ..forms.io.textfile import check_file, read_with_encoding
from ..options import ImportOptions
from ..progress import say
from ..store.folder import Folder
from ..store.votes import CHOSEN_SOURCES, Vote, Winner, folded, voter_key, voter_name
from .cells import FormIds, from_cell
from .overlap import sort_rows
from .table import COLUMNS, rows_of
from .workbook import WORKBOOK_SUFFIXES, sheet_text

MAX_FILE_BYTES = 200_000_000
_MAX_WORKBOOK_BYTES = 50_000_000  # which are compressed


@dataclass(frozen=True)
class Imported:
    number: int | None  # by which it can be taken back; None if it added nothing
    imported: int
    skipped: int  # rows that were here already
    unanswered: int
    new_voters: tuple[str, ...]  # so that a misspelt name shows


def import_votes(folder: Folder, path: Path, options: ImportOptions) -> Imported:
    headings = {one: str(name) for one in COLUMNS if (name := options.get(f"{one}_column"))}
    words = options.get("left_wins"), options.get("right_wins"), options.get("tie")
    (text, encoding), rows, unanswered = _text_of(path, headings), {}, 0
    reader = _RowReader(folder, words, options.get("voter") or "", encoding)
    with blaming(path):
        for row, cells in rows_of(text, headings):
            with blaming(f"row {row}"):
                if vote := reader.vote(row, cells):
                    rows[row] = vote
                else:
                    unanswered += 1
        reader.ids.check_certain()
        # One transaction, so that two imports of a file at once cannot both find it new.
        with folder.transaction():
            found, number = sort_rows(rows, folder.imports.sources(), options.get("repeats")), None
            known, names = folder.votes.names(), dict.fromkeys(vote.voter for vote in found.new)
            if found.new:
                new = [vote._replace(id=vote.id or "v" + token_hex(10)) for vote in found.new]
                has_ids = all(vote.id for vote in rows.values())
                name = path.name.encode(errors="replace").decode()
                number = folder.imports.add(name, new, found.stored, has_ids=has_ids)
    voters = tuple(name for name in names if voter_key(name) not in known)
    if not (encoding.startswith("utf") or "".join(voters).isascii()):
        say(
            "The file was read as Western European text. If a voter's name has wrong letters, "
            "take this import back, save the file as CSV UTF-8, and import that."
        )
    return Imported(number, len(found.new), len(rows) - len(found.new), unanswered, voters)


def _text_of(path: Path, headings: dict[str, str]) -> tuple[str, str]:
    """The file as CSV text, and the encoding that it was read in."""
    if path.suffix.lower() == ".numbers":
        raise VenustasError(f"{path}: export this from Numbers as Excel or CSV, and import that")
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return read_with_encoding(path, MAX_FILE_BYTES, "split it")
    check_file(path, _MAX_WORKBOOK_BYTES, "split it")
    with blaming(path):
        return sheet_text(path, headings), "utf-8"


class _RowReader:
    """Turns a row's cells into a vote on the study's forms."""

    def __init__(
        self, folder: Folder, words: tuple[str | None, ...], voter: str, encoding: str
    ) -> None:
        self._voter = voter
        self.ids = FormIds(folder.forms.ids("retired") + folder.forms.ids(), encoding)
        self._asked = {frozenset(pair): source for *pair, source in folder.votes.asked()}
        sides = "left", "right", "tie"
        own = [(folded(word), side) for word, side in zip(words, sides, strict=True) if word]
        if len(dict(own)) < len(own):
            raise VenustasError("--left-wins, --right-wins and --tie need different words")
        self._words = {side: side for side in sides} | dict(own)

    def vote(self, row: int, raw: dict[str, str]) -> Vote | None:
        """None for a pair that nobody has answered."""
        left, right = self._form(row, raw, "left"), self._form(row, raw, "right")
        if left == right:
            others = self.ids.meant_by(raw["left"])[1:] + self.ids.meant_by(raw["right"])[1:]
            remedy = f"a spreadsheet may have rewritten {others[0]}" if others else "remove the row"
            raise VenustasError(f"{left!r} is on both sides; {remedy}")
        cells = raw | {column: from_cell(cell) for column, cell in raw.items() if "'" in cell}
        if not (answer := cells.get("winner")):
            return None
        winner = self._words.get(folded(answer))
        if winner is None and (form := self.ids.form(raw["winner"], row, (left, right))):
            winner = "left" if form == left else "right"
        if winner is None:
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

    def _form(self, row: int, cells: dict[str, str], side: str) -> str:
        if not (name := cells.get(side)):
            raise VenustasError(f"the {side} form is missing; fill it in, or remove the row")
        if (form := self.ids.form(name, row)) is None:
            raise VenustasError(
                f"this study has no form {from_cell(name)!r:.60}; `venustas list STUDY` shows its "
                "ids" + ", which a spreadsheet may have rewritten" * name[0].isdigit()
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

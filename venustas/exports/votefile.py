"""Writing a study's votes as a CSV file."""

from dataclasses import dataclass
from pathlib import Path

from ..store.folder import Folder
from ..votes.table import COLUMNS, csv_text
from .targets import Writer, checked_suffix


@dataclass(frozen=True)
class ExportedVotes:
    votes: int
    file: Path


def export_votes(folder: Folder, path: Path, *, force: bool = False) -> ExportedVotes:
    """Write every standing vote, with all the columns that import reads."""
    checked_suffix(path, (".csv", ".txt"))
    # One study's votes never replace another's, of which the file may be the last copy.
    writer, votes = (
        Writer(force, f"votes of {folder.token}", own_group_only=True),
        folder.votes.standing(),
    )
    writer.check([path])
    rows = ([getattr(vote, column) for column in COLUMNS] for vote in votes)
    text = csv_text(COLUMNS, rows, forms=folder.forms.ids())
    # Excel needs the byte-order mark to read accents, and scripts are better off without it.
    writer.write(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))
    return ExportedVotes(len(votes), path.resolve())

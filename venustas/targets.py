"""Checking the name of a file that the user asks for, before any work is done."""

from collections.abc import Sequence
from pathlib import Path

from .folder import is_study
from .forms.errors import VenustasError


def checked_suffix(out: Path, allowed: Sequence[str]) -> str:
    if out.is_dir():
        raise VenustasError(f"{out} is a folder; name a file, such as {out / ('out' + allowed[0])}")
    if out.suffix.lower() not in allowed:
        raise VenustasError(f"{out}: the name must end in {' or '.join(allowed)}")
    return out.suffix.lower()


def refuse_study_files(out: Path) -> None:
    path = out.resolve()
    for part in (path, path.parent):
        if part.name in ("pictures", "judges", "cage.json") and is_study(part.parent):
            raise VenustasError(f"{part} belongs to a study; export somewhere else")

"""The files that an export would write: checking their names, and sparing the user's own."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from ..forms.errors import VenustasError
from ..progress import say
from ..store.files import replacing
from ..store.folder import is_study
from ..store.ledger import is_export, note_export


@dataclass(frozen=True)
class Writer:
    """Writes exports. Unless forced, it replaces only what Venustas wrote and nobody changed."""

    force: bool = False
    group: str = ""  # names a set of files that a later export of the same set may clear away
    own_group_only: bool = False  # it spares Venustas's files of other groups too

    def check(self, paths: Iterable[Path]) -> None:
        """Raise unless all may be written. Call it before any long work."""
        for path in paths:
            _refuse_study_files(path)
            if self.force or not (path.is_file() and path.stat().st_size):
                continue
            if not is_export(path, self.group if self.own_group_only else ""):
                whose = " from this study" * self.own_group_only
                raise VenustasError(
                    f"{path} exists, and Venustas did not export it{whose}, or it has changed; "
                    "choose another name, or add --force to replace it"
                )

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        with replacing(path) as file:
            yield file
            file.flush()
            self.check([path])  # again, since a file may have come meanwhile
            # Before the file takes its place, so that no kill leaves an export unrecognised.
            note_export(Path(file.name), self.group)

    def write(self, path: Path, content: bytes) -> None:
        with self.open(path) as file:
            file.write(content)


def checked_suffix(out: Path, allowed: Sequence[str]) -> str:
    if out.is_dir():
        raise VenustasError(f"{out} is a folder; name a file, such as {out / ('out' + allowed[0])}")
    if out.suffix.lower() not in allowed:
        raise VenustasError(f"{out}: the name must end in {' or '.join(allowed)}")
    return out.suffix.lower()


def remove_replaced(paths: Sequence[Path]) -> None:
    """Remove what is left of an earlier export, and say so."""
    for path in paths:
        path.unlink()
    if paths:
        say(f"Removed what this export replaces: {in_short(paths)}.")


def in_short(paths: Sequence[Path]) -> str:
    return paths[0].name + f" and {len(paths) - 1:,} more" * (len(paths) > 1)


def _refuse_study_files(out: Path) -> None:
    path = out.resolve()
    for part in (path, *path.parents):
        if part.name in ("pictures", "judges", "backups", "cage.json") and is_study(part.parent):
            raise VenustasError(f"{part} belongs to a study; export somewhere else")

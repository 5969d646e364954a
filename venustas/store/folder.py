"""One study's folder, through which everything in it is read and written."""

import hashlib
import os
from contextlib import AbstractContextManager
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ..checks import checked_seed
from ..forms.errors import VenustasError
from .atlases import Atlases
from .database import DATABASE, FORMAT, Database
from .facts import Facts
from .forms import Forms
from .imports import Imports
from .jobs import Jobs
from .judges import Judges
from .locks import Lock
from .settingsfile import refuse_newer
from .votes import Votes

if TYPE_CHECKING:
    from ..forms.recipes.space import Space
    from .settings import Settings


def is_study(path: Path) -> bool:
    return (path / DATABASE).is_file()


def studies_in(path: Path) -> list[Path]:
    """Those that lie in a folder itself, by name. A link that leads out of it does not count."""
    inside = (one for one in path.glob("[!.]*") if not one.is_symlink())
    return sorted(one for one in inside if os.path.isfile(one / DATABASE))  # noqa: PTH113


def needs_migration(path: Path) -> bool:
    return Database(path / DATABASE).format() < FORMAT


class Folder:
    """Opening a study of an earlier format migrates it."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).resolve()
        if not is_study(self.path):
            remedy = "start one with `venustas init FOLDER`"
            for inside in studies_in(Path(path))[:1]:
                remedy = f"name one of those in it, such as {inside}"
            raise VenustasError(f"{path} is not a study; {remedy}")
        refuse_newer(self.path)
        self._db = db = Database(self.path / DATABASE)
        self.work_lock = Lock(self.path / "job.lock")  # for whatever generates or searches
        self.search_lock = Lock(self.path / "search.lock")  # held as well while a job runs
        self.launch_lock = Lock(self.path / "launch.lock")  # while a job passes to a new process
        if db.format() < FORMAT:
            from .migrations import migrate

            migrate(db, self.work_lock)
        self.facts = Facts(db)
        self.forms = Forms(db, self.path / "pictures", lambda: self.settings)
        self.votes = Votes(db)
        self.imports = Imports(db)
        self.judges = Judges(db, self.path / "judges")
        self.jobs = Jobs(db)
        self.atlases = Atlases(db, self.forms.picture)

    @classmethod
    def create(cls, path: Path, settings: "Settings") -> "Folder":
        """A study with no forms, in a folder that exists."""
        settings.save(path)
        Database.create(path / DATABASE)
        folder = cls(path)
        folder.facts.renew_identity()
        return folder

    @cached_property
    def settings(self) -> "Settings":
        """study.toml, once it is known to fit the pictures that the study has."""
        from .settings import Settings

        settings = Settings.load(self.path)
        settings.check_lasting(self.path, self.facts.lasting.get())
        return settings

    @property
    def space(self) -> "Space":
        return self.settings.required_space()

    def seed(self, given: int | None) -> int:
        """The given one, or else the study's."""
        return self.settings.seed if checked_seed(given) is None else given or 0

    @cached_property
    def token(self) -> str:
        """Tells this study from every other, its own copies included, and reveals nothing."""
        return hashlib.sha256(
            self.facts.identity.get().encode() + os.fsencode(self.path)
        ).hexdigest()[:16]

    def transaction(self) -> AbstractContextManager[object]:
        """Work inside sees no other writer, and is stored whole or not at all."""
        return self._db.writing()

    def close(self) -> None:
        """Let go of the database, as Windows requires before the folder is moved or removed."""
        self._db.close()

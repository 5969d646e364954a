"""The served folder: its studies, and what the pages of all of them share."""

import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from ..forms.errors import VenustasError
from ..judging.summary import judge_summary
from ..library.restoring import restore_pictures
from ..store.database import DATABASE
from ..store.folder import Folder, is_study, needs_migration, studies_in
from ..store.settingsfile import FILE_NAME
from .errands import Errands
from .scratch import Scratch
from .site import Pages, Site


class Studio:
    """A folder that is itself a study keeps any others in its `studies` folder."""

    def __init__(self, root: Path, judge: int | None = None, seed: int | None = None) -> None:
        """`judge` is for the study that is opened first."""
        self.root, self._seed = root.resolve(), seed
        if not is_study(self.root) and (self.root / FILE_NAME).exists():
            raise VenustasError(f"{root} has lost its {DATABASE}; restore it from a copy")
        if self.root.exists() and not self.root.is_dir():
            raise VenustasError(f"{root} is a file; name a study, or a folder for studies")
        self.home = self.root / "studies" if is_study(self.root) else self.root
        self.token = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]
        self.scratch = Scratch(self.root)
        self.workshop = Errands("workshop")  # one at a time, since a solid takes gigabytes
        self.invitations: Callable[[str], list[str]] = lambda study: []  # links, by its token
        self._pages = Pages(self.root, self.token)
        self._sites: dict[Path, Site] = {}
        self._lock, self._is_serving = threading.Lock(), False
        first = self._first()
        if first is None and judge is not None:
            raise VenustasError(f"{root} has no study, and so no judge; leave --judge out")
        # For an address that names no study.
        self.current = self.open(first, judge) if first else None

    def studies(self) -> list[Path]:
        inside = [] if self.home.is_symlink() else studies_in(self.home)
        return [self.root] * is_study(self.root) + inside

    def name_of(self, study: Path) -> str:
        """As the pages name it in requests. The served folder itself is "."."""
        return study.relative_to(self.root).as_posix()

    def path_of(self, name: str) -> Path:
        """Only a name that `studies` lists leads anywhere."""
        for study in self.studies():
            if self.name_of(study) == name:
                return study
        raise VenustasError(f"there is no study {name!r:.80} in the served folder")

    def open(self, study: Path, judge: int | None = None) -> Site:
        with self._lock:
            folder, known = Folder(study), self._sites.get(study)
            if known is None or known.token != folder.token:
                if known is not None:  # it was removed, and another has taken its name
                    known.interrupt()
                judge_summary(folder, judge)
                restore_pictures(folder)
                self._sites[study] = Site(folder, judge, folder.seed(self._seed))
                if self._is_serving:
                    self._sites[study].start()
            return self._sites[study]

    def opened(self, token: str) -> Site | None:
        return next((one for one in list(self._sites.values()) if one.folder.token == token), None)

    def find(self, token: str) -> Site | None:
        """Open the study of a tab that has outlasted an earlier server."""
        for study in self.studies():
            with suppress(VenustasError, OSError):
                if (folder := glance(study)) and folder.token == token:
                    return self.open(study)
        return None

    def start(self) -> None:
        with self._lock:
            self._is_serving = True
            for site in self._sites.values():
                site.start()

    def interrupt(self) -> None:
        """Ask all long work to end, without waiting for it."""
        self.workshop.stop_all()
        for site in list(self._sites.values()):
            site.interrupt()

    def stop(self) -> None:
        self.interrupt()
        self.workshop.close()
        for site in list(self._sites.values()):
            site.stop()
        self.scratch.remove()

    def page(self, request: Request, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        """Within the frame of the request's study, if it has one."""
        site: Site | None = request.state.site
        return (site or self._pages).page(request, name, status, **values)

    def _first(self) -> Path | None:
        """The served study, or else the one last worked on, unless opening it would change it."""
        if is_study(self.root):
            return self.root
        latest = max(self.studies(), key=lambda one: (one / DATABASE).stat().st_mtime, default=None)
        with suppress(VenustasError, OSError):  # the list of studies says what is wrong with it
            if latest and (folder := glance(latest)) and folder.settings:
                return latest
        return None


def glance(study: Path) -> Folder | None:
    """None for one of an earlier format, which only its owner's choice should migrate."""
    return None if needs_migration(study) else Folder(study)


async def _studio(request: Request) -> Studio:
    studio: Studio = request.app.state.studio
    return studio


TheStudio = Annotated[Studio, Depends(_studio)]

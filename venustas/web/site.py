"""What all pages share: the study, its follower, and the templates."""

from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any
from urllib.parse import urlencode

import numpy as np
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from ..forms.io.picturefile import Pixels, png_bytes
from ..judging.summary import JudgeSummary, judge_summary
from ..reporting import phrases
from ..reporting.templating import templates
from ..store.folder import Folder
from ..store.settingsfile import FILE_NAME
from .ballots import BallotBox
from .enlarging import Enlargement, Enlarger
from .follower import Follower


class Site:
    def __init__(self, folder: Folder, judge: int | None, seed: int) -> None:
        self.folder, self.judge_number = folder, judge
        self.rng = np.random.default_rng([seed, *folder.votes.mark()])
        self.follower, self.ballots = Follower(folder, judge, self.rng), BallotBox(folder)
        self.enlarger = Enlarger(folder)
        # Saved forms are drawn by the study's own renderer, and OpenGL must stay on one thread.
        self.saving = ThreadPoolExecutor(1, "saving")
        self._settings_changed = 0
        self._templates = templates(folder.path, "venustas.web")
        self._templates.globals |= {
            "link": link,
            "picture": self.picture_link,
            "enlarged": self.enlarged_link,
        }

    def judge(self) -> JudgeSummary | None:
        return judge_summary(self.folder, self.judge_number)

    def picture_link(self, form: str) -> str:
        # Another study, served later at this address, may use the same ids for other pictures.
        return link("/picture", id=form, study=self.folder.token)

    def enlarged_link(self, form: str, kind: Enlargement) -> str:
        return link("/enlarged", id=form, kind=kind, study=self.folder.token)

    def worded(self, sentence: str) -> str:
        """With the study's full path in any command."""
        return phrases.naming(sentence, str(self.folder.path))

    def reload_settings(self) -> None:
        """Take up any edit to study.toml."""
        changed = (self.folder.path / FILE_NAME).stat().st_mtime_ns
        if changed != self._settings_changed:
            self.folder.settings = Folder(self.folder.path).settings
            self._settings_changed = changed

    def page(self, request: Request, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        settings = self.folder.settings
        ratio = settings.view.height / settings.view.width
        shared = {
            "token": self.folder.token,
            "path": request.url.path,
            "is_guest": request.state.is_guest,
            "has_recipes": settings.space is not None,
            "has_winners": bool(self.folder.jobs.latest_finds()[0]),
            "has_atlas": bool(self.folder.atlases.jobs()),
            "view": settings.view,
            "frame": "tall" if ratio > 2 else "wide" if ratio < 0.5 else "even",
        }
        text = self._templates.get_template(f"{name}.html").render(shared | values)
        return HTMLResponse(text, status)


def link(path: str, **values: object) -> str:
    """Ids go in the query, since those of the user's own pictures may hold any character."""
    query = urlencode({name: value for name, value in values.items() if value is not None})
    return f"{path}?{query}" if query else path


def embedded(pixels: Pixels) -> str:
    return "data:image/png;base64," + b64encode(png_bytes(pixels)).decode()


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]

"""What one study's pages share: its folder, the work behind them, and the templates."""

from base64 import b64encode
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

import numpy as np
from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse

from .. import operations
from ..forms.io.picturefile import Pixels, png_bytes
from ..judging.summary import JudgeSummary, judge_summary
from ..library.generation import check_count
from ..reporting.freshness import refresh_report
from ..reporting.templating import templates
from ..store.folder import Folder
from ..store.settingsfile import FILE_NAME
from .ballots import BallotBox
from .enlarging import Enlargement, Enlarger
from .errands import Errand, Errands
from .follower import Follower
from .learner import Learner
from .wording import worded


class Pages:
    """The frame of the pages, which is all there is before the first study."""

    def __init__(self, path: Path, token: str) -> None:
        self.token = token
        self._templates = templates(path, "venustas.web")
        self._templates.globals |= {"link": self.link, "token": token, "worded": worded}

    def link(self, path: str, **values: object) -> str:
        """It names its study, since a tab stays with its own when another is opened."""
        return link(path, **values, study=self.token)

    def page(self, request: Request, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.rendered(request, f"{name}.html", **values), status)

    def rendered(self, request: Request, template: str, **values: Any) -> str:
        shared = {"path": request.url.path, "is_guest": request.state.is_guest, **self._frame()}
        return self._templates.get_template(template).render(shared | values)

    def _frame(self) -> dict[str, Any]:
        return {"has_study": False, "frame": "even"}


class Site(Pages):
    def __init__(self, folder: Folder, judge: int | None, seed: int) -> None:
        super().__init__(folder.path, folder.token)
        self.folder, self.judge_number = folder, judge
        self.rng = np.random.default_rng([seed, *folder.votes.mark()])
        self.follower, self.ballots = Follower(folder, judge, self.rng), BallotBox(folder)
        self.learner = Learner(folder, seed, self.follower)
        self.enlarger = Enlarger(folder)
        # In turn, since both need the study's lock: a search waits for a growing library.
        self.errands = Errands("errands")
        self.growth: Errand | None = None
        self.wanted = 0  # forms, of that growth
        self.launch: Errand | None = None
        self._seed, self._settings_changed = seed, 0
        self._templates.globals |= {"picture": self.picture_link, "enlarged": self.enlarged_link}
        self.reload_settings()

    def start(self) -> None:
        self.follower.start()
        if self.judge_number is None:
            self.learner.start()

    def interrupt(self) -> None:
        self.follower.stopping.set()
        self.errands.stop_all()

    def stop(self) -> None:
        self.interrupt()
        self.errands.close()
        self.learner.join()
        self.follower.stop()
        refresh_report(self.folder)

    def judge(self) -> JudgeSummary | None:
        return judge_summary(self.folder, self.judge_number)

    @property
    def is_growing(self) -> bool:
        return self.growth is not None and not self.growth.is_over

    @property
    def is_launching(self) -> bool:
        return self.launch is not None and not self.launch.is_over

    def grow(self, count: int) -> None:
        """The library, in the background."""
        check_count(count)
        self.reload_settings()
        self.folder.settings.required_space()
        if self.growth is not None:
            self.growth.stop()
        self.wanted = count
        self.growth = self.errands.run(
            lambda _: operations.generate(self.folder, count, {"seed": self._seed})
        )

    def picture_link(self, form: str) -> str:
        return self.link("/picture", id=form)

    def enlarged_link(self, form: str, kind: Enlargement) -> str:
        return self.link("/enlarged", id=form, kind=kind)

    def reload_settings(self) -> None:
        """Take up any edit to study.toml."""
        changed = (self.folder.path / FILE_NAME).stat().st_mtime_ns
        if changed != self._settings_changed:
            self.folder.settings = Folder(self.folder.path).settings
            self._settings_changed = changed

    def _frame(self) -> dict[str, Any]:
        settings = self.folder.settings
        ratio = settings.view.height / settings.view.width
        return {
            "has_study": True,
            "is_growing": self.is_growing,
            "has_recipes": settings.space is not None,
            "has_winners": bool(self.folder.jobs.latest_finds()[0]),
            "has_atlas": bool(self.folder.atlases.jobs()),
            "view": settings.view,
            "frame": "tall" if ratio > 2 else "wide" if ratio < 0.5 else "even",
        }


def link(path: str, **values: object) -> str:
    """Ids go in the query, since those of the user's own pictures may hold any character."""
    query = urlencode({name: value for name, value in values.items() if value is not None})
    return f"{path}?{query}" if query else path


def embedded(pixels: Pixels) -> str:
    return "data:image/png;base64," + b64encode(png_bytes(pixels)).decode()


async def _site(request: Request) -> Site:
    site: Site | None = request.state.site
    if site is None:
        raise HTTPException(303, "open or start a study first", {"location": "/studies"})
    return site


TheSite = Annotated[Site, Depends(_site)]

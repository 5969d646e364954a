"""The report: one HTML file on a job, which needs nothing beside it."""

import threading
from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from . import listing
from .explaining import explanation
from .files import write_file
from .folder import Folder
from .forms.errors import VenustasError
from .templating import templates

REPORT = "report.html"
_PLOT = {"width": 720, "height": 240, "left": 44, "bottom": 28}


def write_report(
    folder: Folder, number: int | None = None, stop: threading.Event | None = None
) -> Path:
    """Report on that job, or the last. Before any job, the report shows the library's best.

    Once `stop` is set it does not wait for an explanation that has yet to be worked out.
    """
    jobs = {job["job"]: job for job in listing.job_records(folder)}
    if number is not None and number not in jobs:
        raise VenustasError(f"this study has no job {number}")
    job = jobs.get(number or max(jobs, default=0))
    judge = listing.required_judge(folder, job["judge"] if job else None)
    forms = {form["id"]: form for form in listing.form_records(folder, judge["judge"])}
    library = [form for form in forms.values() if form["origin"] in ("generated", "picture")]
    shown = listing.winner_records(folder, job["job"]) if job else library[:24]
    try:
        explained = explanation(folder, judge["judge"], stop)
    except InterruptedError:
        explained = None
    template = templates(folder.path.name).get_template("report.html")
    page = template.render(
        job=job,
        judge=judge,
        shown=shown,
        forms=forms,
        library=library,
        view=folder.settings.view,
        blind=job and listing.blind_test(folder, job["job"]),
        plot=job and job["history"] and _plot(job["history"], library[0]["score"]),
        found=explained,
        embedded=_embedded,
    )
    write_file(folder.path / REPORT, page)
    return folder.path / REPORT


def _embedded(path: str, reduction: int = 1) -> str:
    out = BytesIO()
    with suppress(OSError), Image.open(path) as image:  # a lost picture shows as its alt text
        image.reduce(reduction).save(out, "JPEG", quality=90)
    return "data:image/jpeg;base64," + b64encode(out.getvalue()).decode()


def _plot(history: list[list[float]], library_best: float) -> dict[str, Any]:
    """The progress plot's lines and ticks, in the coordinates of its SVG."""
    scores = [library_best, *(score for point in history for score in point[1:])]
    low, high, last = min(scores) - 0.2, max(scores) + 0.2, max(history[-1][0], 1)

    def x(evaluations: float) -> float:
        return round(_PLOT["left"] + (_PLOT["width"] - _PLOT["left"]) * evaluations / last, 1)

    def y(score: float) -> float:
        return round((_PLOT["height"] - _PLOT["bottom"]) * (high - score) / (high - low), 1)

    return _PLOT | {
        "best": " ".join(f"{x(point[0])},{y(point[1])}" for point in history),
        "median": " ".join(f"{x(point[0])},{y(point[2])}" for point in history),
        "library": y(library_best),
        "ticks": [
            (y(score), f"{score:.1f}") for score in (low + 0.2, (low + high) / 2, high - 0.2)
        ],
        "last": f"{last:,} forms tried",
    }

"""Starting a search, watching it, stopping it and going on. It runs in a process of its own."""

from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from .. import operations
from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..forms.measures import measure_all
from ..forms.recipes.controls import ORNAMENTS
from ..forms.recipes.space import Space
from ..forms.rendering.render import render
from ..jobs.request import SearchRequest
from ..judging.records import winner_records
from ..judging.summary import judge_summary
from ..library.ornaments import ornaments_of
from ..options import FEWEST_FORMS, SearchOptions
from ..reporting.names import set_titles
from ..reporting.plot import progress_plot
from ..reporting.status import job_status
from ..reporting.taste_phrases import MEANINGS
from ..reporting.to_json import JsonObject
from ..search.rules import PHYSICAL
from ..store.folder import Folder
from .errands import Errand
from .fields import Token, Typed, fields_of, options_from
from .site import Site, TheSite, embedded
from .studio import TheStudio
from .uploads import dropped_file
from .viewing import favourites, known

_BY_HAND = ("time", "until", "start", "blend", "hold", "require", "size", "like_share")
_OTHERS = ("evaluations", "workers", "climbs", "seed")
_WORDS = {
    "evaluations": ("Forms to try", "stop after this many, if that comes first"),
    "seed": ("Seed", "another number gives another search (default: the study's)"),
}
_BEST_PIXELS = 768
_SAMPLE = 24  # library forms, which show what values a measure takes

router = APIRouter()


class _Search(Schema):
    options: Typed = Field(default={})
    upload: Token | None = None  # a picture to be like


@router.get("/search")
def search_page(
    request: Request,
    site: TheSite,
    start: Annotated[str | None, Query(alias="from")] = None,
) -> HTMLResponse:
    site.reload_settings()
    folder, space = site.folder, site.folder.space
    if folder.forms.library_size() < FEWEST_FORMS:
        return site.page(request, "empty")
    given = [] if start in (None, "starred") else [known(site, start or "")]
    return site.page(
        request,
        "search",
        start=start,
        forms=list(dict.fromkeys([*given, *favourites(site)])),
        holds=_holds(space),
        measures=_measures(folder),
        physical=PHYSICAL,
        size=f"{space.cage.element.size:g}mm" if space.cage.element else "200mm",
        others=fields_of(SearchOptions, _OTHERS, _WORDS),
        judge=site.judge(),
    )


@router.post("/api/search/start")
def start_search(studio: TheStudio, site: TheSite, search: _Search) -> JsonObject:
    options: SearchOptions = options_from(SearchOptions, search.options, _BY_HAND + _OTHERS)
    for form in (options.get("start"), options.get("blend")):
        if form not in (None, "starred"):
            known(site, str(form))  # or it would be taken for a file's name
    if options.get("start") == "starred" and not site.folder.forms.starred():
        raise VenustasError("no form is starred yet; press the star under a form")
    if search.upload:
        options["like"] = dropped_file(studio, search.upload)
    site.reload_settings()
    SearchRequest.checked(site.folder, options)

    def launch(errand: Errand) -> None:
        judge = site.judge_number or site.learner.caught_up().number
        errand.hear("Choosing the forms to start from", 0)
        operations.start(site.folder, options | {"judge": judge}, anew=True)

    _require_idle(site)
    site.launch = site.errands.run(launch)
    return {}


@router.post("/api/search/continue")
def continue_search(site: TheSite) -> JsonObject:
    _require_idle(site)
    if (job := site.folder.jobs.last()) is None or job.finished:
        raise VenustasError("there is no paused search; start a new one")
    site.launch = site.errands.run(lambda _: operations.start(site.folder, {}))
    return {}


@router.post("/api/search/stop")
def stop_search(site: TheSite) -> JsonObject:
    """It answers at once, and the job then chooses its winners so far."""
    if site.launch is not None:
        site.launch.stop()
    if site.folder.search_lock.is_held():
        site.folder.jobs.set_stop_requested(site.folder.jobs.last_number(), True)
    return {}


@router.get("/parts/job")
def job_part(request: Request, site: TheSite, whole: bool = False) -> HTMLResponse:
    """The last job's progress; if `whole`, with its plot and its winners."""
    folder, launch = site.folder, site.launch
    # In this order, so that a launch that ends just now is seen as a running job.
    is_launching = site.is_launching
    status = job_status(folder, number) if (number := folder.jobs.last_number()) else None
    is_running = status is not None and status.state == "running"
    values: dict[str, Any] = {
        "launch": launch,
        "is_launching": is_launching and not is_running,
        "is_running": is_running,
        "whole": whole,
    }
    if status is None or values["is_launching"]:
        return site.page(request, "job", job=None, **values)
    job, best = status.record, status.record.progress.best
    has_winners = bool(folder.jobs.winners(number))
    library = folder.judges.library_best(job.plan.judge)
    return site.page(
        request,
        "job",
        job=job,
        is_stopping=is_running and folder.jobs.is_stop_requested(number),
        best=best and not job.finished and _best_picture(folder, best.recipe),
        library=library,
        plot=whole and job.progress.history and progress_plot(job.progress.history, library),
        judge=judge_summary(folder, job.plan.judge),
        is_judge_older=job.plan.judge != folder.judges.current(),
        has_any=has_winners,
        winners=winner_records(folder, number) if whole and has_winners and not is_running else [],
        is_testable=folder.jobs.latest_finds()[0] == number,
        **values,
    )


def _require_idle(site: Site) -> None:
    if site.folder.search_lock.is_held() or site.is_launching:
        raise VenustasError("a search is running already; stop it first")


def _holds(space: Space) -> dict[str, str]:
    """What `--hold` takes, and its label."""
    titles, ornaments = set_titles(space), ornaments_of(space)
    varied = [bool(level.any()) for level in (space.high > space.low).swapaxes(0, 1)]
    return {
        **({"shape": "The shape", "ornament": "All ornament"} if ornaments else {}),
        **({space.zone_names[k]: title for k, title in titles.items()} if space.zone_names else {}),
        **{name: ORNAMENTS[name] for name in ornaments},
        **{str(level): f"Level {level}" for level, varies in enumerate(varied, 1) if varies},
    }


@lru_cache(maxsize=4)
def _spans(folder: Folder, sample: tuple[str, ...]) -> dict[str, tuple[float, float]]:
    measured = measure_all(folder.forms.inputs(sample))
    return {name: (values.min(), values.max()) for name, values in measured.items()}


def _measures(folder: Folder) -> dict[str, str]:
    """For each one, what its values mean."""
    spans = _spans(folder, tuple(folder.forms.library()[:_SAMPLE]))
    return {
        name: f"From about {low:.2g} ({MEANINGS[name][0]}) to {high:.2g} ({MEANINGS[name][1]})."
        for name, (low, high) in spans.items()
    }


@lru_cache(maxsize=1)
def _best_picture(folder: Folder, recipe: str) -> str:
    view = folder.settings.view
    large = view.resized(max(view.width, view.height, _BEST_PIXELS))
    return embedded(render(folder.forms.parse_recipe(recipe), large).picture)

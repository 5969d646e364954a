"""A study's settings: the size of its library, its ranges and camera, and its vote files."""

from dataclasses import replace
from secrets import token_hex
from shutil import rmtree
from typing import Annotated, Any
from zlib import crc32

import numpy as np
from fastapi import APIRouter, Request
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import Field
from starlette.background import BackgroundTask

from .. import operations
from ..exports.votefile import export_votes
from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..forms.recipes.dials import Dials
from ..forms.recipes.recipe import Weight
from ..library.creation import with_camera
from ..options import DEFAULT_COUNT, FEWEST_FORMS, ImportOptions
from ..reporting.names import set_titles
from ..reporting.phrases import counted
from ..reporting.to_json import JsonObject
from ..store.settings import Settings, write_settings
from .controls import ornament_groups, weight_rows
from .fields import Token, Typed, fields_of, options_from
from .setup import samples
from .site import Site, TheSite
from .studio import TheStudio
from .uploads import dropped_file

_Weights = list[list[list[Weight]]]  # (sets, levels, 7)
_Controls = list[list[float]]  # (sets, controls)
_IMPORTING = tuple(ImportOptions.__annotations__)
_WORDS = {
    "voter_column": ("Voter column", 'the file\'s name for it, or "none" to ignore it'),
    "id_column": ("Id column", 'the file\'s name for it, or "none" to ignore it'),
}

router = APIRouter()


class _Count(Schema):
    count: int


class _Ranges(Schema):
    """Sets along an axis share their ranges, so the page has only one of those."""

    low: _Weights
    high: _Weights
    least: _Controls
    most: _Controls
    absent: _Controls
    azimuth: float
    elevation: float
    mark: int  # of the settings that the page began from
    page: Annotated[int, Field(ge=0, lt=10**6)] = 0  # of the random forms

    def settings(self, site: Site) -> Settings:
        settings, space = site.folder.settings, site.folder.space
        given: list[list[Any]] = [self.low, self.high, self.least, self.most, self.absent]
        arrays = []
        for rows, own in zip(given, _arrays(settings).values(), strict=True):
            if np.array(rows, object).shape != np.shape(own):
                raise VenustasError("these ranges do not fit the study; reload the page")
            arrays.append(np.repeat(rows, len(space.stops) // len(rows), axis=0))
        space = replace(space, low=arrays[0], high=arrays[1], dials=Dials(*arrays[2:]))
        if not space.size:
            raise VenustasError("every weight is fixed; give some a range")
        camera = self.azimuth, self.elevation
        if camera == (settings.view.azimuth, settings.view.elevation):
            return replace(settings, space=space)
        if site.folder.facts.lasting.get() or site.is_growing:
            raise VenustasError("the camera is fixed once there are forms; start another study")
        return replace(settings, space=space, view=with_camera(settings.view, *camera))


class _Import(Schema):
    upload: Token
    options: Typed = Field(default={})


class _Revert(Schema):
    number: Annotated[int, Field(ge=1, lt=2**31)]


@router.get("/settings")
def settings_page(request: Request, studio: TheStudio, site: TheSite) -> HTMLResponse:
    site.reload_settings()
    folder, space, view = site.folder, site.folder.settings.space, site.folder.settings.view
    ranges = space and {
        "values": _arrays(folder.settings)
        | {"azimuth": view.azimuth, "elevation": view.elevation, "mark": _mark(folder.settings)},
        "titles": set_titles(space) if space.zone_names else {0: ""},
        "ornaments": ornament_groups(space),
        "weights": weight_rows(space),
        "is_camera_free": not folder.facts.lasting.get(),
    }
    return site.page(
        request,
        "settings",
        ranges=ranges,
        count=max(2 * folder.forms.library_size(), DEFAULT_COUNT),
        invitations=studio.invitations(site.token),
        voters=folder.votes.counts(),
        imports=folder.imports.records(),
        import_fields=fields_of(ImportOptions, _IMPORTING, _WORDS),
    )


@router.post("/api/ranges/preview")
def preview(site: TheSite, ranges: _Ranges) -> JsonObject:
    changed = ranges.settings(site)
    return {"pictures": samples(changed.required_space(), changed.view, changed.seed, ranges.page)}


@router.post("/api/ranges/save")
def save(site: TheSite, ranges: _Ranges) -> JsonObject:
    site.reload_settings()
    if ranges.mark != _mark(site.folder.settings):
        raise VenustasError("the ranges have changed since this page was opened; reload it")
    write_settings(site.folder.path, ranges.settings(site))
    site.reload_settings()
    # Growth keeps the ranges that it began with. Begun anew, it would fall behind a waiting search.
    if site.is_growing and not site.is_launching:
        site.grow(site.wanted)
    return {"mark": _mark(site.folder.settings)}


@router.get("/parts/library")
def library_part(request: Request, site: TheSite) -> HTMLResponse:
    """Nothing, unless the library is growing or has yet to reach its size."""
    have = site.folder.forms.origins().get("generated", 0)
    wanted = site.folder.facts.library_size.get() or (0 if have else DEFAULT_COUNT)
    return site.page(
        request,
        "library",
        have=have,
        wanted=site.wanted if site.is_growing else wanted,
        done=site.growth.done if site.growth and site.growth.stage == "Generating" else None,
        is_busy=site.folder.work_lock.is_held(),
        error=site.growth and site.growth.error,
    )


@router.post("/api/library/grow")
def grow(site: TheSite, wanted: _Count) -> JsonObject:
    if wanted.count <= (have := site.folder.forms.library_size()):
        raise VenustasError(f"the library has {counted(have, 'form')} already; ask for more")
    if site.is_launching or (site.folder.work_lock.is_held() and not site.is_growing):
        raise VenustasError(
            "the library cannot grow during a search or other long work; wait for it"
        )
    site.grow(wanted.count)
    return {}


@router.post("/api/library/stop")
def stop_growing(site: TheSite) -> JsonObject:
    """The library then has the size that the user wants, so nothing offers to go on."""
    if site.growth is not None:
        site.growth.stop()
    if (have := site.folder.forms.library_size()) >= FEWEST_FORMS:
        site.folder.facts.library_size.set(have)
    return {}


@router.get("/votes.csv")
def votes_file(studio: TheStudio, site: TheSite) -> FileResponse:
    path = studio.scratch.folder(token_hex(8)) / f"{site.folder.path.name}-votes.csv"
    export_votes(site.folder, path)
    return FileResponse(path, filename=path.name, background=BackgroundTask(rmtree, path.parent))


@router.post("/api/votes/import")
def import_votes(studio: TheStudio, site: TheSite, file: _Import) -> JsonObject:
    options = options_from(ImportOptions, file.options, _IMPORTING)
    done = operations.import_votes(site.folder, dropped_file(studio, file.upload), options)
    skipped = f", and skipped {done.skipped:,} already here" * bool(done.skipped)
    unanswered = f" Left out {counted(done.unanswered, 'pair')} with no winner."
    said = f"Imported {counted(done.imported, 'vote')}{skipped}."
    return {"said": said + unanswered * bool(done.unanswered)}


@router.post("/api/votes/revert")
def revert_import(site: TheSite, which: _Revert) -> JsonObject:
    operations.revert_import(site.folder, which.number)
    return {"next": site.link("/settings")}


def _mark(settings: Settings) -> int:
    return crc32(settings.to_text().encode())


def _arrays(settings: Settings) -> JsonObject:
    space = settings.required_space()
    dials, sets = space.dials, len(space.zone_names) or 1
    arrays = {"low": space.low, "high": space.high, "least": dials.low, "most": dials.high}
    return {name: one[:sets].tolist() for name, one in (arrays | {"absent": dials.absent}).items()}

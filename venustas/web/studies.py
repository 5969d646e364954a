"""The list of the served folder's studies, and changing from one to another."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import RedirectResponse, Response

from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..reporting.phrases import counted
from ..reporting.to_json import JsonObject
from ..store.database import DatabaseError
from ..store.folder import Folder
from .studio import TheStudio, glance
from .wording import failure

router = APIRouter()


@dataclass(frozen=True)
class _Listed:
    path: Path
    summary: str
    cover: str | None = None  # a form's id


class _Choice(Schema):
    name: str


@router.get("/studies")
def studies_page(request: Request, studio: TheStudio) -> Response:
    if not (studies := studio.studies()):
        return RedirectResponse("/setup", 303)
    listed = {studio.name_of(study): _listed(study) for study in studies}
    here = request.state.site and request.state.site.folder.path
    return studio.page(request, "studies", studies=listed, here=here, home=studio.home)


@router.get("/cover")
def cover(studio: TheStudio, name: str) -> Response:
    with suppress(OSError, VenustasError):
        if (folder := glance(studio.path_of(name))) and (form := _cover(folder)):
            return Response(folder.forms.picture(form).read_bytes(), media_type="image/png")
    raise HTTPException(404, "this study has no picture yet")


@router.post("/api/studies/open")
def open_study(studio: TheStudio, choice: _Choice) -> JsonObject:
    return {"next": studio.open(studio.path_of(choice.name)).link("/")}


def _listed(study: Path) -> _Listed:
    try:
        if (folder := glance(study)) is None:
            return _Listed(study, "From an earlier Venustas. Opening it brings it up to date.")
        kind = "picture" if "picture" in folder.forms.origins() else "form"
        counts = [counted(folder.forms.library_size(), kind), counted(folder.votes.total(), "vote")]
        return _Listed(study, " · ".join(counts), _cover(folder))
    except (VenustasError, OSError, DatabaseError) as error:
        return _Listed(study, failure(error)[1])


def _cover(folder: Folder) -> str | None:
    best = folder.judges.best(folder.judges.current() or 0, 1)
    return next(iter(folder.forms.starred() or best or folder.forms.ids()), None)

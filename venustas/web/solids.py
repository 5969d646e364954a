"""A form as a printable solid: its preview and its downloads."""

import threading
from functools import lru_cache
from io import BytesIO
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, Response

from ..exports.solids import solid_options
from ..forms.solid import Solid, SolidOptions, make_solid, solid_files, solid_picture
from ..store.folder import Folder
from .site import Site, TheSite, embedded
from .viewing import Form, known

Length = Annotated[str, Query(max_length=20)]
_ONE_AT_A_TIME = threading.Lock()  # each takes gigabytes

router = APIRouter()


@router.get("/solid")
def solid_page(request: Request, site: TheSite, form: Form, size: Length = "200mm") -> HTMLResponse:
    solid_options({"size": size})
    return site.page(request, "solid", form=known(site, form), size=size)


@router.get("/parts/solid")
def solid_part(request: Request, site: TheSite, form: Form, size: Length) -> HTMLResponse:
    solid = _solid(site, form, size)
    drawn = embedded(solid_picture(solid, site.folder.settings.view))
    return site.page(request, "made", form=form, size=size, drawn=drawn, report=solid.report)


@router.get("/download-solid")
def download(site: TheSite, form: Form, size: Length, kind: Literal["stl", "3mf"]) -> Response:
    solid, file = _solid(site, form, size), BytesIO()
    ((name, write),) = solid_files(solid, f"{solid.recipe.id}.{kind}")
    write(file)
    saved_as = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(file.getvalue(), headers=saved_as, media_type=f"model/{kind}")


def _solid(site: Site, form: str, size: str) -> Solid:
    with _ONE_AT_A_TIME:
        return _made(site.folder, known(site, form), solid_options({"size": size}))


@lru_cache(maxsize=1)
def _made(folder: Folder, form: str, options: SolidOptions) -> Solid:
    return make_solid(folder.forms.recipe(form), options)

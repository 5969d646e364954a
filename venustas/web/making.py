"""The Make page: whatever `export` can write, made in the background and then downloaded."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Literal
from zlib import crc32

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import Field

from ..exports.exporting import GROUPS
from ..exports.lists import listed
from ..exports.names import telling_name
from ..exports.solids import solid_options
from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..judging.atlas import atlas_job
from ..options import ExportOptions
from ..reporting.to_json import JsonObject
from .commission import Commission, Made, carry_out
from .errands import Errand
from .fields import Token, Typed, options_from
from .products import PRODUCTS, offers
from .setup import CAGES
from .site import Site, TheSite
from .studio import TheStudio
from .viewing import favourites, known

_KEPT = 6  # finished orders, whose files wait to be downloaded
_SHOWN = 8  # forms of a list

router = APIRouter()


class _Order(Schema):
    form: str  # an id, or one of GROUPS
    job: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    product: str
    suffix: str
    together: bool = False  # a list as one sheet, grid or photo
    options: Typed = Field(default={})


class _Number(Schema):
    order: Token


@dataclass(frozen=True)
class Placed:
    study: str  # its token
    folder: Path
    errand: Errand


@router.get("/make")
def make_page(
    request: Request,
    site: TheSite,
    form: Annotated[str | None, Query(alias="id")] = None,
    job: Annotated[int | None, Query(ge=1, lt=2**31)] = None,
) -> HTMLResponse:
    """Of a form or a list; by default, of the first favourite."""
    folder, space, choices = site.folder, site.folder.space, favourites(site)
    if not choices and form is None:
        return site.page(request, "empty")
    form = form or choices[0]
    if form == "atlas":  # `listed` would first draw it, which the order can do in the background
        forms = [entry.form for entry in folder.atlases.entries(atlas_job(folder, job) or 0)]
    else:
        forms = listed(folder, form, job) if form in GROUPS else [known(site, form)]
    lists = {
        "starred": bool(folder.forms.starred()),
        "winners": bool(folder.jobs.with_winners()),
        "atlas": bool(folder.atlases.jobs()),
        "library": True,
    }
    return site.page(
        request,
        "make",
        form=form,
        job=job,
        is_list=form in GROUPS,
        total=len(forms),
        mark=crc32(" ".join(forms).encode()),  # so that a list's last result goes when it changes
        shown=[one for one in forms[:_SHOWN] if folder.forms.has(one)],
        choices=choices,
        lists=[name for name, has_any in lists.items() if has_any],
        offers=offers(space.cage, len(forms) if form in GROUPS else None),
        cages=CAGES,
    )


@router.post("/api/make")
def place(request: Request, studio: TheStudio, site: TheSite, order: _Order) -> JsonObject:
    options, name = _options(site, order), "o" + token_hex(8)
    scratch = studio.scratch.folder(name)
    out = scratch / telling_name(order.form, order.suffix, options)
    if order.form in GROUPS and not order.together:
        out = (scratch / f"{order.form}-{telling_name('', order.suffix, options)}").with_suffix("")
        out.mkdir()
        options["format"] = order.suffix
    commission = Commission(str(site.folder.path), order.form, str(out), dict(options))
    orders: dict[str, Placed] = request.app.state.orders
    orders[name] = Placed(site.token, scratch, studio.workshop.run(partial(carry_out, commission)))
    for old in [key for key, one in orders.items() if one.errand.is_over][:-_KEPT]:
        shutil.rmtree(orders.pop(old).folder, ignore_errors=True)
    return {"order": name}


@router.get("/parts/made")
def made_part(request: Request, site: TheSite, order: Token) -> HTMLResponse:
    """With status 202 until it is over, so that the page asks again."""
    errand = _placed(request, site, order).errand
    is_over = errand.is_over
    return site.page(
        request, "made", 200 if is_over else 202, order=order, errand=errand, is_over=is_over
    )


@router.post("/api/make/stop")
def stop(request: Request, site: TheSite, which: _Number) -> JsonObject:
    _placed(request, site, which.order).errand.stop()
    return {}


@router.get("/made")
def made_file(
    request: Request, site: TheSite, order: Token, what: Literal["download", "picture"]
) -> FileResponse:
    made: Made | None = _placed(request, site, order).errand.result
    path = made and (made.download if what == "download" else made.picture)
    if not path or not Path(path).is_file():
        raise HTTPException(404, "this file is not here; make it again")
    return FileResponse(path, filename=Path(path).name if what == "download" else None)


def _placed(request: Request, site: Site, order: str) -> Placed:
    placed: Placed | None = request.app.state.orders.get(order)
    if placed is None or placed.study != site.token:
        raise HTTPException(
            404,
            "that result is gone, since only the last few are kept; make it again",
        )
    return placed


def _options(site: Site, order: _Order) -> ExportOptions:
    """Every form and cage is one that the study knows, or `export` would take it for a file."""
    site.folder.settings.required_space()
    product = PRODUCTS.get(order.product)
    if product is None or order.suffix not in product.suffixes:
        raise VenustasError("this page cannot make that; reload it")
    options: ExportOptions = options_from(ExportOptions, order.options, product.offered)
    for form in [*[order.form] * (order.form not in GROUPS), *(options.get("beside") or ())]:
        known(site, str(form))
    if options.get("cage") not in (None, *CAGES):
        raise VenustasError("choose one of the built-in cages")
    if order.job is not None:
        options["job"] = order.job
    if product.fixed.get("solid"):
        solid_options(options)  # so that a wrong length is refused at once
    return product.fixed | options

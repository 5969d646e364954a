"""The pages put together, with each error as one line."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from numpy.linalg import LinAlgError
from starlette.exceptions import HTTPException

from ..checks import fit_failure
from ..forms.errors import VenustasError
from ..reporting.freshness import refresh_report
from ..store.database import DatabaseError
from . import atlas, blind, browsing, editing, explaining, solids, viewing, voting
from .guard import Guard, Keys
from .site import Site


def create_app(site: Site, keys: Keys | None = None) -> FastAPI:
    @asynccontextmanager
    async def following(_: FastAPI) -> AsyncIterator[None]:
        site.follower.start()
        yield
        await asyncio.to_thread(site.follower.stop)
        await asyncio.to_thread(refresh_report, site.folder)

    def explained(request: Request, error: Exception) -> Response:
        status, reason = _status_and_reason(error)
        reason = reason[0].upper() + reason[1:].removesuffix(".") + "."
        # A page's frame reads the study, which 503 says cannot be done.
        if "text/html" in request.headers.get("accept", "") and status != 503:
            return site.page(request, "error", status, reason=reason)
        return PlainTextResponse(reason if request.state.is_guest else site.worded(reason), status)

    app = FastAPI(lifespan=following, openapi_url=None)
    app.state.site = site
    for pages in (voting, blind, browsing, atlas, viewing, editing, explaining, solids):
        app.include_router(pages.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (
        VenustasError,
        HTTPException,
        RequestValidationError,
        DatabaseError,
        OSError,
        LinAlgError,
    ):
        app.add_exception_handler(kind, explained)
    app.add_middleware(Guard, keys=keys, study=site.folder.token)
    return app


def _status_and_reason(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        place = " ".join(repr(part).strip("'") for part in fault["loc"])
        return 422, f"{place:.80}: {fault['msg'].removeprefix('Value error, ')}"
    if isinstance(error, LinAlgError):
        return 500, str(fit_failure(error))
    if isinstance(error, VenustasError):
        return 400, str(error)
    cause = error.strerror if isinstance(error, OSError) else error
    return 503, f"the study cannot be read or written ({cause})"

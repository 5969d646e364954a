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

from ..forms.errors import VenustasError
from ..reporting.phrases import naming
from ..store.database import DatabaseError
from . import (
    adjusting,
    atlas,
    blind,
    browsing,
    editing,
    explaining,
    making,
    searching,
    setup,
    studies,
    uploads,
    viewing,
    voting,
)
from .guard import Guard, Keys, is_for_a_page
from .studio import Studio
from .wording import failure, worded

PAGES = (
    *(voting, blind, browsing, atlas, viewing, editing, explaining, searching, making),
    *(studies, setup, adjusting, uploads),
)
_EXPECTED = (VenustasError, DatabaseError, OSError, LinAlgError, MemoryError)


def create_app(studio: Studio, keys: Keys | None = None) -> FastAPI:
    @asynccontextmanager
    async def serving(_: FastAPI) -> AsyncIterator[None]:
        studio.start()
        yield
        await asyncio.to_thread(studio.stop)

    def explained(request: Request, error: Exception) -> Response:
        status, reason = _status_and_reason(error)
        if status == 303 and isinstance(error, HTTPException):
            if request.method == "GET":
                return Response(status_code=status, headers=error.headers)
            status = 409
        # A page's frame reads the study, which 503 says cannot be done.
        if is_for_a_page(request) and status != 503:
            return studio.page(request, "error", status, reason=reason)
        if request.state.site and not request.state.is_guest:
            reason = naming(reason, str(request.state.site.folder.path))
        return PlainTextResponse(reason, status)

    app = FastAPI(lifespan=serving, openapi_url=None)
    app.state.studio, app.state.orders = studio, {}
    for pages in PAGES:
        app.include_router(pages.router)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    for kind in (HTTPException, RequestValidationError, *_EXPECTED):
        app.add_exception_handler(kind, explained)
    app.add_middleware(Guard, keys=keys, studio=studio)
    return app


def _status_and_reason(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, worded(error.detail)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        place = " ".join(repr(part).strip("'") for part in fault["loc"])
        return 422, worded(f"{place:.80}: {fault['msg'].removeprefix('Value error, ')}")
    return failure(error)

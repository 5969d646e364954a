"""Files that the owner drops on a page. They come in pieces, each within the limit on requests.

These are the only files outside a study that a page can have read: no request names a path.
"""

import re
import shutil
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request

from ..forms.errors import VenustasError
from ..forms.io.cagefile.content import MAX_FILE_BYTES
from ..reporting.to_json import JsonObject
from .fields import Token
from .studio import Studio, TheStudio

_LEAST_FREE = 500_000_000  # bytes of disk that are left for the votes
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # on Windows

router = APIRouter()


async def _content(request: Request) -> bytes:
    return await request.body()


@router.post("/api/upload")
def upload_piece(
    studio: TheStudio,
    upload: Token,
    name: str,
    size: Annotated[int, Query(ge=0)],
    at: Annotated[int, Query(ge=0)],
    piece: Annotated[bytes, Depends(_content)],
) -> JsonObject:
    """Of a file with that name and size. Those that were dropped together share `upload`."""
    path = dropped_folder(studio, upload) / plain_name(re.sub(r'[:*?"<>|]', "_", name), "a file")
    if size > MAX_FILE_BYTES:
        raise VenustasError(f"{name}: a file may hold {MAX_FILE_BYTES // 10**6} MB at most")
    if at + len(piece) > size or at > (path.stat().st_size if path.exists() else 0):
        raise VenustasError(f"{name}: a part of the file went missing; drop it again")
    if at == 0 and shutil.disk_usage(path.parent).free < size + _LEAST_FREE:
        raise VenustasError(f"{name}: the disk is nearly full; make room, and drop it again")
    with path.open("r+b" if at else "wb") as file:
        file.seek(at)
        file.write(piece)
    return {"received": at + len(piece)}


def plain_name(name: str, what: str) -> str:
    """One that makes a single visible entry of a folder, on any system."""
    is_odd = re.search(
        r'^\.|[. ]$|[\\/:*?"<>|\x00-\x1f\ud800-\udfff]', name
    ) or _RESERVED.fullmatch(name)
    if not name or is_odd or len(name.encode()) > 200:
        raise VenustasError(
            f"{what} cannot be called {name!r:.60}; use a short name that neither starts nor ends "
            'with a dot, and has none of / \\ : * ? " < > |'
        )
    return name


def dropped_folder(studio: Studio, upload: str) -> Path:
    return studio.scratch.folder(f"dropped-{upload}")


def dropped_file(studio: Studio, upload: str | None, suffixes: tuple[str, ...] = ()) -> Path:
    """Of several that came together, as a glTF and its data do, the first with such a suffix."""
    files = sorted(dropped_folder(studio, upload).iterdir()) if upload else []
    if not files:
        raise VenustasError("the file is not here; choose it again")
    return next((file for file in files if file.suffix.lower() in suffixes), files[0])

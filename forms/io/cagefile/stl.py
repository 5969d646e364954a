"""STL, as text or binary."""

import re

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from .content import (
    AGAIN,
    Content,
    check_count,
    cut_short,
    joined,
    not_a,
    position,
    statements,
    text_of,
)

_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])
_NEVER_FILLED_IN = (0, 0x20202020, 0xFFFFFFFF)
_SOLID_LINE = re.compile(r"^[ \t]*(?:end ?)?solid.*", re.MULTILINE)
_VERTEX = re.compile(r"vertex\s+(\S+)\s+(\S+)\s+(\S+)")


def read_stl(data: bytes) -> Content:
    is_text = b"\0" not in data or b"endfacet" in data[:2000].replace(b"\0", b"").lower()
    solids = _text_solids(text_of(data)) if is_text else [_binary_corners(data)]
    return joined([(one, np.arange(len(one)).reshape(-1, 3).tolist()) for one in solids], "z")


def _binary_corners(data: bytes) -> NDArray[np.float64]:
    count = int.from_bytes(data[80:84], "little")
    held, spare = divmod(max(len(data) - 84, 0), _RECORD.itemsize)
    if count in _NEVER_FILLED_IN and not data[len(data) - spare :].strip(b"\0\x1a\r\n "):
        count = held
    if not 0 < count <= held and len(data) != 84 + _RECORD.itemsize * count:
        raise VenustasError(
            f"the header counts {count:,} triangles, but the file holds {held:,}; "
            f"it is cut short or not STL, so {AGAIN}"
        )
    corners = np.frombuffer(data, _RECORD, held, 84)["corners"]
    # What follows is spare, unless it has the corners of counted triangles: then the count is low.
    if held > count:
        points = np.ascontiguousarray(corners).view("V12").reshape(-1, 3)
        extra = points[count:][corners[count:].any(axis=(1, 2))]
        count = held if np.isin(extra, points[:count]).any() else count
    check_count(count)
    with np.errstate(invalid="ignore"):
        return corners[:count].reshape(-1, 3).astype(np.float64)


def _text_solids(text: str) -> list[NDArray[np.float64]]:
    text = text.lower().replace("\r\n", "\n").replace("\r", "\n")
    if not text.lstrip().startswith("solid"):
        raise not_a("an STL")
    check_count(count := text.count("endfacet"))
    *bodies, rest = _SOLID_LINE.split(text)
    if "facet" in rest or not _SOLID_LINE.findall(text)[-1].lstrip().startswith("end"):
        raise cut_short(f"at line {len(text.splitlines())}, before 'endsolid'")
    try:
        solids = [np.array(_VERTEX.findall(body), np.float64).reshape(-1, 3) for body in bodies]
    except ValueError:
        solids = []
    if sum(map(len, solids)) != 3 * count or any(len(solid) % 3 for solid in solids):
        for number, words in statements(text):
            if words[0] == "vertex":
                position(number, words[1:])
        raise VenustasError(f"not all of the {count:,} facets have three vertices; {AGAIN}")
    return solids

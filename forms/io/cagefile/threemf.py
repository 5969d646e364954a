"""3MF. trimesh misses items that lie in other parts, and takes slicers' modifiers for shape."""

import io
from collections.abc import Iterator
from functools import cache
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import numpy as np

from ...errors import VenustasError
from ...geometry.polygons import Points
from .content import (
    MAX_FILE_BYTES,
    Content,
    Piece,
    check_count,
    damage_reported,
    joined,
    not_a,
    placed,
)

_PATH = "{http://schemas.microsoft.com/3dmanufacturing/production/2015/06}path"
_BAMBU, _PRUSA = "metadata/model_settings.config", "metadata/slic3r_pe_model.config"
_NOTE = "the slicer's modifiers, supports and negative parts are left out"


def read_3mf(data: bytes) -> Content:
    if not data.startswith(b"PK"):
        raise not_a("a 3MF")
    with damage_reported(), ZipFile(io.BytesIO(data)) as archive:
        entries, left_out = {one.filename.lower(): one for one in archive.infolist()}, set()

        @cache
        def part(name: str) -> Element:
            if (entry := entries.get(name.lower().lstrip("/"))) is None:
                return Element("absent")
            if entry.file_size > MAX_FILE_BYTES:
                limit = f"the limit of {MAX_FILE_BYTES // 10**6} MB"
                raise VenustasError(f"the mesh unpacks to more than {limit}; decimate it first")
            check_count((text := archive.read(entry)).count(b"<triangle "))
            return fromstring(text)

        @cache
        def objects(name: str) -> dict[str, Element]:
            return {one.attrib["id"]: one for one in part(name).iterfind("{*}resources/{*}object")}

        def pieces(use: Element, name: str, above: Points, owner: str = "") -> Iterator[Piece]:
            name, key = use.get(_PATH, name), use.attrib["objectid"]
            shape, matrix = objects(name)[key], above
            if "transform" in use.attrib:
                rows = np.array(use.attrib["transform"].split(), float).reshape(4, 3)
                matrix = above @ np.r_[rows.T, [[0, 0, 0, 1]]]
            aid = f"object[@id='{owner}']/part[@id='{key}'][@subtype!='normal_part']"
            if part(_BAMBU).find(aid) is not None or "support" in shape.get("type", ""):
                left_out.add(key)
                return
            for component in shape.iterfind("{*}components/{*}component"):
                yield from pieces(component, name, matrix, key)
            points = [[float(v.attrib[k]) for k in "xyz"] for v in shape.iterfind(".//{*}vertex")]
            triangles = shape.findall(".//{*}triangle")
            for volume in part(_PRUSA).findall(f"object[@id='{key}']/volume")[::-1]:
                if volume.find("*[@key='volume_type'][@value!='ModelPart']") is not None:
                    left_out.add(key)
                    del triangles[int(volume.attrib["firstid"]) : int(volume.attrib["lastid"]) + 1]
            faces = [[int(one.attrib[k]) for k in ("v1", "v2", "v3")] for one in triangles]
            yield placed(matrix, np.reshape(points, (-1, 3)), faces)

        links = (one for one in part("_rels/.rels") if one.get("Type", "").endswith("/3dmodel"))
        root = next((link.attrib["Target"] for link in links), "3D/3dmodel.model")
        items = part(root).iterfind("{*}build/{*}item")
        content = joined((one for item in items for one in pieces(item, root, np.eye(4))), "z")
    return content._replace(note=_NOTE if left_out else None)

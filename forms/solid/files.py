"""A solid as files: STL or 3MF for a printer, and SVG or DXF for a laser cutter."""

from functools import partial
from pathlib import PurePath
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray
from ..io.meshfile import write_lines, write_mesh
from .cutting.drawings import write_dxf, write_svg
from .cutting.lists import write_dowels, write_parts
from .cutting.parts import CuttingPlan
from .solid import Solid, Writer

_DRAWINGS = {".svg": write_svg, ".dxf": write_dxf}
_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_3MF_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" '
    'ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
    '<Relationship Target="/3D/3dmodel.model" Id="model" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>',
}


def solid_files(solid: Solid, name: str) -> list[tuple[str, Writer]]:
    path = PurePath(name)
    suffix = path.suffix.lower()
    if suffix in _DRAWINGS:
        assert solid.cutting is not None
        parts = _sheet_writers(solid.cutting, suffix)
    elif solid.pieces:
        parts = {
            piece.name: _mesh_writer(suffix, piece.on_the_bed(), piece.faces)
            for piece in solid.pieces
        }
    else:
        return [(name, _mesh_writer(suffix, solid.vertices, solid.faces))]
    return [(str(path.with_stem(f"{path.stem}-{tag}")), write) for tag, write in parts.items()]


def list_files(solid: Solid, name: str) -> list[tuple[str, Writer]]:
    """The lists that go with slices: of their parts, and of their dowels if they have any."""
    if (plan := solid.cutting) is None:
        return []
    writers = {"parts": write_parts} | ({"dowels": write_dowels} if plan.dowels else {})
    stem = PurePath(name).stem
    return [(f"{stem}-{tag}.csv", partial(write, plan=plan)) for tag, write in writers.items()]


def _sheet_writers(plan: CuttingPlan, suffix: str) -> dict[str, partial[None]]:
    tag = "sheet-{:03}" if plan.is_nested else "{:04}"
    return {
        tag.format(number): partial(_DRAWINGS[suffix], sheet=sheet, kerf=plan.kerf)
        for number, sheet in enumerate(plan.sheets, 1)
    }


def _mesh_writer(suffix: str, vertices: NDArray[np.float32], faces: FaceArray) -> partial[None]:
    if suffix == ".3mf":
        return partial(_write_3mf, vertices=vertices, faces=faces)
    return partial(write_mesh, suffix=suffix, vertices=vertices, faces=faces, up="z")


def _write_3mf(file: BinaryIO, vertices: NDArray[np.float32], faces: FaceArray) -> None:
    """3MF wants the object in the positive octant, so its item is moved there."""
    x, y, z = 0 - vertices.min(axis=0)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in _3MF_PARTS.items():
            archive.writestr(ZipInfo(name), _XML + text)
        with archive.open("3D/3dmodel.model", "w", force_zip64=len(faces) > 15e6) as model:
            model.write(
                f'{_XML}<model unit="millimeter" '
                'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">\n'
                '<resources><object id="1" type="model"><mesh><vertices>\n'.encode()
            )
            write_lines(cast(BinaryIO, model), '<vertex x="%.9g" y="%.9g" z="%.9g"/>\n', vertices)
            model.write(b"</vertices><triangles>\n")
            write_lines(cast(BinaryIO, model), '<triangle v1="%d" v2="%d" v3="%d"/>\n', faces)
            model.write(
                "</triangles></mesh></object></resources>\n<build>"
                f'<item objectid="1" transform="1 0 0 0 1 0 0 0 1 {x:.9g} {y:.9g} {z:.9g}"/>'
                "</build></model>\n".encode()
            )

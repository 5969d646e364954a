"""A solid as files: STL or 3MF for a printer, and SVG for a laser cutter."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from ..geometry.polygons import FaceArray
from ..io.meshfile import write_lines, write_mesh
from .solid import Outline, Solid, Writer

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
_SVG_MARGIN = 2.0  # mm


def solid_files(solid: Solid, name: str) -> list[tuple[str, Writer]]:
    path = PurePath(name)
    suffix = path.suffix.lower()
    if suffix == ".svg":
        half = np.abs(solid.vertices[:, :2]).max(axis=0) + _SVG_MARGIN
        stack = zip(solid.slices, [*solid.slices[1:], []], strict=True)
        parts = {
            f"{number:04}": partial(_write_svg, half=half, cut=cut, above=above)
            for number, (cut, above) in enumerate(stack, 1)
        }
    elif solid.pieces:
        parts = {
            piece.name: _mesh_writer(suffix, _on_the_bed(piece.vertices), piece.faces)
            for piece in solid.pieces
        }
    else:
        return [(name, _mesh_writer(suffix, solid.vertices, solid.faces))]
    return [(str(path.with_stem(f"{path.stem}-{tag}")), write) for tag, write in parts.items()]


def _on_the_bed(vertices: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vertices - vertices.min(axis=0))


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


def _write_svg(
    file: BinaryIO,
    half: NDArray[np.float32],
    cut: Sequence[Outline],
    above: Sequence[Outline],
) -> None:
    """Seen from above. Red is to be cut; blue, the next slice, can be scored to line it up."""
    width, depth = (f"{side:.3f}" for side in 2 * half)
    lines = [
        f'{_XML}<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{depth}mm" '
        f'viewBox="0 0 {width} {depth}">'
    ]
    for name, colour, outlines in (("score", "#0000ff", above), ("cut", "#ff0000", cut)):
        lines.append(f'<g id="{name}" fill="none" stroke="{colour}" stroke-width="0.1">')
        for outline in outlines:
            corners = " ".join(f"{x:.3f},{y:.3f}" for x, y in outline[:-1] * [1, -1] + half)
            lines.append(f'<polygon points="{corners}"/>')
        lines.append("</g>")
    file.write("\n".join([*lines, "</svg>\n"]).encode())

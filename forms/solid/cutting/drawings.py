"""A sheet as SVG or DXF, seen from above, with its layers in the order in which to work them."""

from io import StringIO
from typing import BinaryIO

import numpy as np

from .parts import Line, Sheet, rings_of

# Each layer's colour in SVG, and its AutoCAD colour index.
_LAYERS = {"engrave": ("#000000", 7), "score": ("#0000ff", 5), "cut": ("#ff0000", 1)}
_HAIRLINE = 0.01  # mm: many cutters engrave a line that is wider than 0.025


def layers_of(sheet: Sheet, kerf: float) -> dict[str, list[Line]]:
    """A cut runs half the kerf outside its part, so that the part comes out at its true size."""
    layers: dict[str, list[Line]] = {name: [] for name in _LAYERS}
    # A part that lies in another's hole is cut first, before that hole's waste drops out.
    for one in sorted(sheet.placements, key=lambda one: one.part.outer_area):
        shape = one.part.shape
        cuts = rings_of(shape.buffer(kerf / 2, quad_segs=2) if kerf else shape)
        for name, lines in zip(_LAYERS, (one.part.engraving, one.part.scores, cuts), strict=True):
            layers[name] += map(one.moved, lines)
    return layers


def write_svg(file: BinaryIO, sheet: Sheet, kerf: float) -> None:
    width, depth = (f"{side:.3f}" for side in sheet.sides)
    text = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{depth}mm" '
        f'viewBox="0 0 {width} {depth}">',
    ]
    for name, lines in layers_of(sheet, kerf).items():
        colour, _ = _LAYERS[name]
        text.append(f'<g id="{name}" fill="none" stroke="{colour}" stroke-width="{_HAIRLINE}">')
        for line in lines:
            tag, points = ("polygon", line[:-1]) if name == "cut" else ("polyline", line)
            flipped = points * [1, -1] + [0, sheet.sides[1]]
            corners = " ".join(f"{x:.3f},{y:.3f}" for x, y in flipped.tolist())
            text.append(f'<{tag} points="{corners}"/>')
        text.append("</g>")
    file.write("\n".join([*text, "</svg>\n"]).encode())


def write_dxf(file: BinaryIO, sheet: Sheet, kerf: float) -> None:
    from ezdxf import units
    from ezdxf.filemanagement import new

    drawing, text = new("R2000", units=units.MM), StringIO()
    space = drawing.modelspace()
    for name, lines in layers_of(sheet, kerf).items():
        drawing.layers.add(name.upper(), color=_LAYERS[name][1], lineweight=0)
        for line in lines:
            is_closed = name == "cut"
            points = (line[:-1] if is_closed else line).round(3)
            entity = space.add_lwpolyline([], close=is_closed, dxfattribs={"layer": name.upper()})
            entity.lwpoints.set(np.pad(points, [(0, 0), (0, 3)]))  # no widths and no bulge
    space.reset_extents((0, 0, 0), (*sheet.sides, 0))
    drawing.write(text)
    file.write(drawing.encode(text.getvalue()))

"""The parts list and the dowel list, as CSV."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO
from typing import BinaryIO

from .parts import CuttingPlan


def write_parts(file: BinaryIO, plan: CuttingPlan) -> None:
    """A spreadsheet would read a name like 3-1 as a date, so slice and part have a column each."""
    rows = [
        (
            part.slice,
            int(part.name.partition("-")[2] or 1),
            number,
            round((part.slice - 1) * plan.thickness, 3),
            round(part.shape.area),
            part.placed_by,
            part.dowels,
            *(round(value, 1) for value in one.moved(part.engraving[0])[0].tolist()),
            one.turn,
            *(round(value, 3) for value in one.shift),
        )
        for number, sheet in enumerate(plan.sheets, 1)
        for one in sheet.placements
        for part in [one.part]
    ]
    names = "slice part sheet height_mm area_mm2 placed_by holes label_x_mm label_y_mm turn_deg"
    _write(file, [*names.split(), "axis_x_mm", "axis_y_mm"], sorted(rows))


def write_dowels(file: BinaryIO, plan: CuttingPlan) -> None:
    rows = (
        (d.diameter, round((d.last - d.first + 1) * plan.thickness, 3), d.first, d.last, d.x, d.y)
        for d in plan.dowels
    )
    _write(file, ["diameter_mm", "length_mm", "first_slice", "last_slice", "x_mm", "y_mm"], rows)


def _write(file: BinaryIO, names: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = StringIO()
    csv.writer(text).writerows([names, *rows])
    file.write(text.getvalue().encode())

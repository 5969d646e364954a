"""What the workshop needs to know of a solid, in sentences."""

from collections.abc import Sequence

from ..forms.solid.report import CuttingReport, PinsReport, SolidReport
from ..reporting.phrases import counted


def workshop_phrases(report: SolidReport) -> list[str]:
    said = []
    if report.has_foot:
        said.append("It would stand on fine points, so it has a foot; --foot none leaves that out.")
    if report.cutting:
        return said + _cutting(report.cutting, report.slices)
    if not report.piece_list:
        return [*said, f"As it stands, {report.overhang:.0%} of its surface needs support."]
    least, most = (pick(one.overhang for one in report.piece_list) for pick in (min, max))
    share = f"{most:.0%}" if f"{least:.0%}" == f"{most:.0%}" else f"{least:.0%} to {most:.0%}"
    said.append(
        f"Each of the {report.pieces} pieces is turned to need the least support, on "
        f"{share} of its surface. The picture shows how they go together."
    )
    if report.pins:
        said.append(f"Join them with {_stock(report.pins, 'pin', '')}.")
    return said


def _cutting(cutting: CuttingReport, slices: int) -> list[str]:
    wide, deep = cutting.sheet_mm
    segments = f", large ones in {cutting.segments} segments," * (cutting.segments > 1)
    said = [
        f"{counted(slices, 'slice')}{segments} make {counted(cutting.parts, 'part')} on "
        f"{counted(cutting.sheets, 'sheet')} of {wide:,.0f} × {deep:,.0f} mm, "
        f"and use {cutting.used:.0%} of the material."
    ]
    if cutting.dowels:
        said.append(f"Line them up with {_stock(cutting.dowels, 'dowel', ' on average')}.")
    if cutting.bridges:
        said.append(
            f"After gluing, cut off {counted(cutting.bridges, 'bridge')} at the blue lines; "
            "each holds an island or a number."
        )
    return said


def _stock(kinds: Sequence[PinsReport], name: str, qualifier: str) -> str:
    return " and ".join(
        f"{counted(one.count, name)} {one.diameter_mm:g} mm thick and {one.length_mm:.0f} mm "
        f"long{qualifier}"
        for one in kinds
    )

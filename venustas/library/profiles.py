"""A profile file: rows of a radius, a height and perhaps a zone. See docs/elements.md."""

import csv
import re
from pathlib import Path
from unicodedata import normalize

from ..forms.elements.vessels import Profile, checked_profile
from ..forms.errors import VenustasError, blaming
from ..forms.geometry.zones import zone_name
from ..forms.io.textfile import read_any_text
from ..forms.solid.options import MILLIMETRES

_MAX_BYTES = 10**6
_LONGEST_LINE = 100_000  # which the csv module can hold in a cell
_HEADINGS = {
    **dict.fromkeys(("radius", "r", "x"), "radius"),
    **dict.fromkeys(("diameter", "dia", "d", "ø", "⌀"), "diameter"),
    **dict.fromkeys(("height", "h", "z", "y"), "height"),
    **dict.fromkeys(("zone", "part", "name"), "zone"),
}
# Words of a title that could change what the numbers mean.
_DOUBTFUL = {"diameter", "dia", "ø", "⌀", "width", "cm", "m", "inch", "inches", "ft"}
# Within a cell, a comma is a decimal comma.
_NUMBER = re.compile(r'([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{1,2})?)\s*([a-z]*|")')
_THOUSANDS = re.compile(r"[1-9][.,]\d{3}(?: ?mm)?")
_UNKNOWN_HEADINGS = (
    "cannot tell which columns and units these headings mean; write them like "
    "radius (cm), height (cm), with diameter in place of radius if need be"
)

_Columns = dict[str, tuple[int, str]]  # the place and the unit of each
_USUAL: _Columns = {"radius": (0, ""), "height": (1, ""), "zone": (2, "")}


def read_profile(path: Path) -> Profile:
    """From the bottom up, whichever way the file runs, and without any floor or lid."""
    lines = read_any_text(path, _MAX_BYTES).splitlines()
    with blaming(path):
        rows = _rows(lines)
        for _ in range(2):
            while len(rows) > 1 and (
                rows[0][0] == 0 or (rows[0][1] == rows[1][1] and rows[0][0] < rows[1][0])
            ):
                del rows[0]
            rows.reverse()
        if rows and rows[0][1] > rows[-1][1]:  # a zone runs to the next row, so it moves by one
            zones = [row[2] for row in rows[-2::-1]]
            rows = [
                (*row[:2], name) for row, name in zip(rows[::-1], [*zones, zones[-1]], strict=True)
            ]
        return checked_profile(rows)


def _rows(lines: list[str]) -> list[tuple[float, float, str]]:
    separator, columns, zone = _separator(lines), _USUAL, "body"
    rows: list[tuple[float, float, str]] = []
    numbers: dict[str, int] = {}  # as they are written, with their lines
    above: tuple[int, list[str]] = 0, []  # the headings, or else the last line of a title
    for number, line in enumerate(lines, 1):
        cells, is_remark = _cells(line.removeprefix("# "), separator), line.startswith("# ")
        if not any(cells):
            continue
        if not rows and columns is _USUAL and (is_remark or not any(map(_is_number, cells))):
            with blaming(f"line {number}"):
                columns = _columns(cells) or columns
            above = above if is_remark and columns is _USUAL else (number, cells)
        elif not is_remark:
            with blaming(f"line {number}"):
                radius, height, named = _row(cells, columns, len(above[1]))
            zone = zone_name(named) if named else zone
            rows.append((radius, height, zone))
            numbers |= dict.fromkeys(filter(_is_number, cells), number)
    if rows and columns is _USUAL and separator and sum(map(bool, above[1])) > 1:
        raise VenustasError(f"line {above[0]}: {_UNKNOWN_HEADINGS}")
    if all(columns[name][1] in ("", "mm") for name in columns.keys() - {"zone"}):
        _refuse_thousands(numbers)
    return rows


def _refuse_thousands(numbers: dict[str, int]) -> None:
    """1.200 has decimals only where another number shows that its mark is the decimal one."""
    for mark in ".,":
        marked = [cell for cell in numbers if mark in cell]
        if marked and all(map(_THOUSANDS.fullmatch, marked)):
            raise VenustasError(
                f"line {numbers[marked[0]]}: {marked[0]} may have thousands or decimals; write it "
                f"as {marked[0].replace(mark, '')}, or with a fourth decimal"
            )


def _separator(lines: list[str]) -> str | None:
    """The first that most lines with a digit have, or None for spaces."""
    rows = [line for line in lines if re.search("[0-9]", line)]
    return next((one for one in ";\t|," if 2 * sum(one in row for row in rows) > len(rows)), None)


def _cells(line: str, separator: str | None) -> list[str]:
    line = normalize("NFKC", line).replace("\N{MINUS SIGN}", "-").lower()
    if separator is None:  # a unit in brackets stays with its heading
        line = re.sub(r" (?=[(\[])", "", " ".join(line.split()))
    cells = csv.reader([line[:_LONGEST_LINE]], delimiter=separator or " ", skipinitialspace=True)
    return [cell.strip() for cell in next(cells)]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _columns(cells: list[str]) -> _Columns | None:
    """From headings such as "Radius (cm)"."""
    found, words = {}, [re.findall(r'[^\W\d_]+|[⌀"]', cell) for cell in cells]
    for place, own in enumerate(words):
        # A single letter is a heading only where it comes first, as in "r (mm)".
        named = [w for k, w in enumerate(own) if w in _HEADINGS and (len(w) > 1 or not k)]
        if named:
            rest = own[own.index(named[0]) + 1 :]
            found[_HEADINGS[named[0]]] = place, rest[-1] if rest else ""
    if "height" in found and found.keys() & {"radius", "diameter"}:
        return found
    if any(word in _DOUBTFUL for own in words for word in own):
        raise VenustasError(_UNKNOWN_HEADINGS)
    return None


def _row(cells: list[str], columns: _Columns, headings: int) -> tuple[float, float, str]:
    def cell(name: str) -> str:
        return "".join(cells[columns[name][0] :][:1]) if name in columns else ""

    def length(name: str) -> float:
        match = _NUMBER.fullmatch(cell(name))
        unit = match and (match[2] or columns[name][1])
        unit = "in" if unit in ("inch", "inches", '"') else unit
        if match is None or unit not in MILLIMETRES:
            raise VenustasError(
                f"cannot read the {name} {cell(name)!r:.30}; write rows like 40, 120 (a radius and "
                "a height in mm)"
            )
        return float(match[1].replace(",", ".")) * MILLIMETRES[unit]

    is_split = any(cells[3:]) if columns is _USUAL else any(map(_is_number, cells[headings:]))
    if is_split or _is_number(cell("zone")):
        raise VenustasError(
            "a row has two numbers and perhaps a zone's name; name the columns radius and height "
            "in a first line, and write decimals with a point"
        )
    radius = length("radius") if "radius" in columns else length("diameter") / 2
    return radius, length("height"), cell("zone")

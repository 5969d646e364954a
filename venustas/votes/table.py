"""The rows and columns of a vote file, however a spreadsheet saved them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from ..forms.errors import VenustasError
from ..progress import say
from ..store.votes import folded
from .cells import FormIds, as_cell, marked

COLUMNS = ("left", "right", "winner", "voter", "id", "time", "source", "response_ms")
MAX_FILE_LINES = 2_000_000
_REQUIRED = COLUMNS[:3]
_DELIMITERS = ",;\t|"
_TITLE_LINES = 50  # that may stand above the header


def csv_text(
    header: Iterable[str],
    rows: Iterable[Iterable[object]],
    newline: str = "\r\n",
    forms: Sequence[str] = (),
) -> str:
    """With the study's ids as `forms`, 3 is marked as text too if it could be taken for 003."""
    ids, out = FormIds(forms), io.StringIO()
    known: dict[object, str] = {
        form: marked(form) if len(ids.meant_by(form)) > 1 else as_cell(form) for form in forms
    }
    cells = ([known.get(value) or as_cell(value) for value in row] for row in rows)
    csv.writer(out, lineterminator=newline).writerows([header, *cells])
    return out.getvalue()


def has_header(text: str, headings: dict[str, str]) -> bool:
    try:
        return bool(_header(text.split("\n", _TITLE_LINES), headings))
    except VenustasError:
        return False


def rows_of(text: str, headings: dict[str, str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number as a spreadsheet counts it, and its cells by our names for the columns.

    The cells keep any mark that they are text.
    """
    if text.count("\n") > MAX_FILE_LINES:
        raise VenustasError(f"the file is over the limit of {MAX_FILE_LINES:,} lines; split it")
    lines = io.StringIO(text).readlines()
    start, delimiter, header = _header(lines, headings)
    places = _places(header, headings)
    if unread := [name for k, name in enumerate(header) if name and k not in places.values()]:
        say(f"These columns are not read: {', '.join(unread):.200}")  # one may be misspelt
    rows = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    number = start
    try:
        for number, row in enumerate(rows, start + 1):
            cells = {name: row[k].strip() for name, k in places.items() if k < len(row)}
            if not any(cell.strip() for cell in row) or _is_header(row, header):
                continue
            if any(cell.strip() for cell in row[len(header) :]):
                raise VenustasError(
                    f"row {number} has more cells than the header; "
                    f"put quotes around text that holds {delimiter!r}"
                )
            if any("\n" in cell for cell in cells.values()):
                raise VenustasError(f"row {number} has a cell of several lines; check its quotes")
            yield number, cells
    except csv.Error as error:
        raise VenustasError(f"row {number + 1} is not CSV ({error}); check its quotes") from None


def _heading(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", folded(cell.strip().strip("\ufeff")))


def _is_header(row: list[str], header: list[str]) -> bool:
    """Files that are pasted together repeat it."""
    return all(_heading(cell) == name for cell, name in zip(row, header, strict=False))


def _header(lines: list[str], headings: dict[str, str]) -> tuple[int, str, list[str]]:
    """The number of lines up to the header's end, the delimiter, and the header's cells."""
    wanted = [_heading(headings.get(column, column)) for column in _REQUIRED]
    missing = wanted
    for number, line in enumerate(lines[:_TITLE_LINES], 1):
        for delimiter in _DELIMITERS:
            row = csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)
            cells = [_heading(cell) for cell in next(row)]
            missing = min(missing, [name for name in wanted if name not in cells], key=len)
            if not missing:
                return number, delimiter, cells
    raise VenustasError(
        f"no header row has the column{'s' * (len(missing) > 1)} {', '.join(missing)}; add one, or "
        "name the file's own with --left-column, --right-column and --winner-column"
    )


def _places(header: list[str], headings: dict[str, str]) -> dict[str, int]:
    places: dict[str, int] = {}
    taken = {_heading(name) for name in headings.values()}
    for column in COLUMNS:
        name = _heading(headings.get(column, column))
        is_left_out = name == "none" or (column not in headings and name in taken)
        if is_left_out and column not in _REQUIRED:
            continue
        if header.count(name) > 1:
            raise VenustasError(f"the header has the column {name!r} twice; rename one")
        if name in header:
            places[column] = header.index(name)
        elif column in headings:
            raise VenustasError(f"the header has no column {headings[column]!r}")
    if len(set(places.values())) < len(places):
        raise VenustasError("one column is named for two purposes; give each its own")
    return places

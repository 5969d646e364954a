"""The sheet of votes in an Excel or OpenDocument workbook, as CSV text."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from ..forms.errors import VenustasError
from .cells import from_cell, marked
from .table import has_header

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def sheet_text(path: Path, headings: dict[str, str]) -> str:
    """The one sheet that has the header, or else the first."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
            texts = {
                name: _as_csv(sheet.to_python(skip_empty_area=False, preserve_errors=True))
                for name, sheet in sheets.items()
            }
    except CalamineError as error:
        reason = " ".join(str(error).split())[:80]
        raise VenustasError(
            f"this workbook cannot be read ({reason}); save it as CSV, or with no password"
        ) from None
    found = [name for name, text in texts.items() if has_header(text, headings)]
    if len(found) > 1:
        raise VenustasError(
            f"the sheets {found[0]!r} and {found[1]!r} both hold votes; put them on one sheet, "
            "or save each as a file of its own"
        )
    return texts[found[0]] if found else next(iter(texts.values()), "")


def _as_csv(rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    texts = (() if row.count("") == len(row) else map(_as_text, row) for row in rows)
    csv.writer(out, lineterminator="\n").writerows(texts)
    return out.getvalue()


def _as_text(value: object) -> str:
    """A workbook says which cells are text, so those get the mark and numbers do not."""
    if isinstance(value, str):
        return marked(from_cell(value.strip()))
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, date):
        return value.isoformat()
    return str(getattr(value, "value", value))  # an error's value is such as #NAME?

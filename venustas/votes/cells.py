"""Ids and names that must survive a spreadsheet, which makes 3 of 003 and 1.1 of 1.10.

An apostrophe in front marks a cell as text. Spreadsheets keep it, and import removes it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import product

from ..forms.errors import VenustasError
from ..store.votes import folded

_FORMULA = r"[=+\-@\t\r].*"
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}+"
# Numbers, dates, times, prices and truth values.
_VALUE = rf"(?=\D*\d)(?:[\d\s.,:/%()$€£+-]|(?<=[\d.])e|[ap]m?$|{_MONTH})++|true|false"
_NEEDS_MARK = re.compile(rf"'*(?:{_FORMULA}|{_VALUE})", re.IGNORECASE | re.DOTALL)
# A short whole number comes back as it was, and so does a generated id such as feb0123456789.
_SAFE = re.compile(r"0|[1-9]\d{0,10}|f[0-9a-f]{12}")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # to a German spreadsheet, 1.100 is 1100
# A number as programs write it: with no spare zeros, or rounded to a few digits and an exponent.
_REWRITTEN = re.compile(
    r"-?(?:(?:0|[1-9]\d{0,14})(?:[.,](?:0|\d*[1-9]))?|\d(?:[.,](?P<kept>\d+))?(?P<e>e)[-+]\d+)"
)
# What else a spreadsheet's plain CSV may be in: the code pages of Windows, of the Mac and of DOS.
_CODE_PAGES = (
    *(
        f"cp{number}"
        for number in (*range(1250, 1259), 874, 932, 936, 949, 950, 437, 850, 852, 866)
    ),
    *("mac_roman", "mac_latin2", "mac_cyrillic"),
)


def as_cell(value: object) -> str:
    """A value as a CSV cell that a spreadsheet leaves alone, and that import reads back."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    return "'" + value if _NEEDS_MARK.fullmatch(value) and not _SAFE.fullmatch(value) else value


def marked(text: str) -> str:
    return "'" + text if _NEEDS_MARK.fullmatch(text) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_MARK.fullmatch(cell) else cell


class FormIds:
    """A study's ids, found from cells that a spreadsheet may have rewritten."""

    def __init__(self, forms: Iterable[str], encoding: str = "utf-8") -> None:
        self._forms = {folded(form): form for form in forms}
        self._garbled = {} if encoding.startswith("utf") else _garbled(self._forms, encoding)
        self._by_value = cache(self._rounded)
        self.meant_by = cache(self._meant_by)
        # Both are by whether the column is the winner's, which people type in later.
        self._seen: set[tuple[bool, str]] = set()
        self._doubts: dict[tuple[bool, str, tuple[str, ...]], int] = {}

    def form(self, cell: str, row: int, among: tuple[str, ...] = ()) -> str | None:
        """The form that a cell names, if any. `check_certain` must follow the last row."""
        if other := self._garbled.get(folded(cell)):
            raise VenustasError(
                f"{cell!r:.60} may stand for {other!r}, since the file does not say which alphabet "
                "it is in; save it as CSV UTF-8, or as a workbook"
            )
        forms = self.meant_by(cell)
        if among:
            forms = tuple(form for form in forms if form in among)
        if not cell[0].isalpha():
            self._seen.add((bool(among), cell))
        if len(forms) > 1:
            self._doubts.setdefault((bool(among), cell, forms), row)
        return forms[0] if forms else None

    def check_certain(self) -> None:
        """1.1 is itself only where 1.10 stands unmarked too, and so was not rewritten."""
        for (is_winner, cell, forms), row in self._doubts.items():
            is_exact = folded(forms[0]) == folded(cell)
            if not is_exact or any((is_winner, other) not in self._seen for other in forms[1:]):
                raise VenustasError(
                    f"row {row}: {cell:.60} may be {' or '.join(forms[:4])}, which spreadsheets "
                    "rewrite as the same number; in a text editor, put an apostrophe before each "
                    f"such id, as in '{forms[0]}, and give winners as left or right"
                )

    def _meant_by(self, cell: str) -> tuple[str, ...]:
        """The form of that very id comes first."""
        exact = self._forms.get(folded(from_cell(cell)))
        forms = [exact] if exact else []
        if match := _REWRITTEN.fullmatch(cell.lower()):
            # A spreadsheet cuts off digits after the 15th, so those near it prove nothing.
            decimals = min(len(match["kept"] or ""), 11) if match["e"] else 14
            forms += self._by_value(decimals).get(_value(cell, decimals), [])
        return tuple(dict.fromkeys(forms))

    def _rounded(self, decimals: int) -> dict[str, list[str]]:
        found = defaultdict(list)
        for key in filter(_NUMBER.fullmatch, self._forms):
            found[_value(key, decimals)].append(self._forms[key])
            if _THOUSANDS.fullmatch(key):
                found[_value(key[:-4] + key[-3:], decimals)].append(self._forms[key])
        return found


def _garbled(forms: dict[str, str], encoding: str) -> dict[str, str]:
    """The ids by what else they read as, if the file was really in another code page."""
    found = {}
    for key, form in forms.items():
        spellings = () if key.isascii() else {key, form, form.upper()}
        for spelling, page in product(spellings, _CODE_PAGES):
            with suppress(UnicodeError):
                if (read := folded(spelling.encode(page).decode(encoding).strip())) != key:
                    found[read] = form
    return found


def _value(number: str, decimals: int) -> str:
    return f"{float(number.replace(',', '.')):.{decimals}e}"

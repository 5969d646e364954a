"""Reading the files that people edit, within a limit of size and of format."""

import json
from pathlib import Path
from typing import Any

from ..errors import VenustasError


def check_file(path: Path, limit: int, remedy: str) -> None:
    """Refuse a file that is missing, or has more than `limit` bytes."""
    if not path.is_file():
        raise VenustasError(f"{path}: there is no such file; check the path")
    if path.stat().st_size > limit:
        raise VenustasError(
            f"{path}: the file is larger than the limit of {limit // 10**6} MB; {remedy}"
        )


def read_text(path: Path, limit: int, remedy: str = "check that it is the right one") -> str:
    """The text of a JSON or TOML file, which is UTF-8, of at most `limit` bytes."""
    check_file(path, limit, remedy)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise VenustasError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def read_any_text(path: Path, limit: int, remedy: str = "check that it is the right one") -> str:
    """The text of a file that another program saved, with any ends of lines made plain."""
    return read_with_encoding(path, limit, remedy)[0]


def read_with_encoding(path: Path, limit: int, remedy: str) -> tuple[str, str]:
    check_file(path, limit, remedy)
    text, encoding = decoded(path.read_bytes())
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def decoded(data: bytes) -> tuple[str, str]:
    """The text and its encoding: by the byte-order mark, or else the first of these that fits."""
    from bs4.dammit import UnicodeDammit

    if not data:  # of which it would log a complaint
        return "", "utf-8"
    # Detectors that go by letter frequencies misread a short sheet with a few accented names.
    found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def check_format(data: Any, newest: int) -> None:
    """Refuse a file from a later release before its new keys are taken for mistakes."""
    found = data.get("format") if isinstance(data, dict) else None
    if isinstance(found, int) and found > newest:
        raise VenustasError(f"format {found} comes from a newer Venustas; upgrade to open it")


def parse_json(text: str) -> Any:
    """Parse JSON in which no key stands twice."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise VenustasError(f"line {error.lineno}: this is not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise VenustasError("this JSON is too deep, or has too long a number") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise VenustasError(f"the key {key!r:.40} stands twice in one place; remove one")
        data[key] = value
    return data

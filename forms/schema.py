"""Checking the files that people edit against a schema, with errors that they can act on."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .errors import VenustasError


class Schema(BaseModel):
    """A misspelt key, a NaN or a number in quotes is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True, frozen=True)


S = TypeVar("S", bound=Schema)


def check_file(path: Path, limit: int, remedy: str) -> None:
    """Refuse a file that is missing, or has more than `limit` bytes."""
    if not path.is_file():
        raise VenustasError(f"{path}: there is no such file; check the path")
    if path.stat().st_size > limit:
        raise VenustasError(
            f"{path}: the file is larger than the limit of {limit // 10**6} MB; {remedy}"
        )


def read_text(path: Path, limit: int, remedy: str = "check that it is the right one") -> str:
    """The text of a UTF-8 file of at most `limit` bytes."""
    check_file(path, limit, remedy)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise VenustasError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None


def validated(schema: type[S], data: Any) -> S:
    """Check `data`, and name the first fault's place, counting list entries from 1."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    path = [str(part + 1) if isinstance(part, int) else part for part in fault["loc"]]
    if fault["type"] == "extra_forbidden":
        key = path.pop()
        close = get_close_matches(key.lower(), _keys(schema), n=1)
        problem = f"unknown key {key!r:.40}" + (f"; did you mean {close[0]!r}?" if close else "")
    elif fault["type"] == "missing":
        problem = f"the key {path.pop()!r} is missing"
    elif fault["type"] == "model_type":
        problem = f"expected keys with values, not {fault['input']!r:.40}"
    else:
        expected = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        problem = f"{expected}, not {fault['input']!r:.40}"
    raise VenustasError(f"{' > '.join(path)}: {problem}" if path else problem)


def check_format(data: Any, newest: int) -> None:
    """Refuse a file from a later release before its new keys are taken for mistakes."""
    found = data.get("format") if isinstance(data, dict) else None
    if isinstance(found, int) and found > newest:
        raise VenustasError(f"format {found} comes from a newer Venustas; upgrade to open it")


def _keys(schema: type[Schema]) -> list[str]:
    described = schema.model_json_schema()
    parts = [described, *described.get("$defs", {}).values()]
    return [key for part in parts for key in part.get("properties", {})]

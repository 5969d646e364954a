"""Checking the files that people edit against a schema, with errors that they can act on."""

from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import VenustasError


class Schema(BaseModel):
    """A misspelt key, a NaN or a number in quotes is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True, frozen=True)


S = TypeVar("S", bound=Schema)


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


def _keys(schema: type[Schema]) -> list[str]:
    described = schema.model_json_schema()
    parts = [described, *described.get("$defs", {}).values()]
    return [key for part in parts for key in part.get("properties", {})]

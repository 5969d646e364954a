"""Frozen dataclasses as stored JSON: a format number beside their fields, each by its name.

A class's field names are therefore part of its format. Renaming one needs a new number and a
migration; a new field with a default needs neither.
"""

import json
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from ..forms.errors import VenustasError

T = TypeVar("T")


def check_version(what: str, found: object, expected: int) -> None:
    """Migrations bring old data up to date, so any other number means newer or foreign data."""
    if found != expected:
        is_newer = isinstance(found, int) and found > expected
        remedy = "upgrade Venustas to open it" if is_newer else "it is not from this study"
        raise VenustasError(f"{what} has format {found}, not {expected}; {remedy}")


@dataclass(frozen=True)
class Document(Generic[T]):
    what: str  # for messages
    kind: type[T]
    format: int

    def dump(self, value: T) -> str:
        return json.dumps({"format": self.format, **msgspec.to_builtins(value)})

    def load(self, text: str) -> T:
        try:
            data: dict[str, Any] = msgspec.json.decode(text, type=dict)
            check_version(self.what, data.pop("format", None), self.format)
            return msgspec.convert(data, self.kind)
        except msgspec.MsgspecError as error:
            raise VenustasError(f"{self.what} cannot be read ({error})") from None

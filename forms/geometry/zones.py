"""Zones: named parts of a cage, each of which has its own weights and ornament."""

import re
from dataclasses import dataclass
from typing import Any, Literal
from unicodedata import normalize

from ..errors import VenustasError

Joins = Literal["crisp", "soft"]
NO_ZONE = -1  # of a face that no weights move, such as a plinth's
MAX_ZONES = 8


@dataclass(frozen=True)
class Zones:
    """At a crisp join both zones return to the plain surface. At a soft one they blend."""

    names: tuple[str, ...]
    faces: tuple[int, ...]  # the number of each face's zone, or NO_ZONE
    joins: Joins = "crisp"

    def __post_init__(self) -> None:
        names, faces = tuple(self.names), tuple(self.faces)
        if not 1 <= len(names) <= MAX_ZONES:
            raise VenustasError(f"a cage can have 1 to {MAX_ZONES} zones, not {len(names)}")
        for name in names:
            if zone_name(name) != name or names.count(name) > 1:
                raise VenustasError(
                    f"each zone needs a name of its own, of up to 40 small letters, digits and _, "
                    f"that starts with a letter, not {name!r:.50}"
                )
        if set(faces) - {NO_ZONE} != set(range(len(names))):
            raise VenustasError(
                f"each face's zone must be from 0 to {len(names) - 1}, and each zone needs a face"
            )
        if self.joins not in ("crisp", "soft"):
            raise VenustasError(f"joins must be crisp or soft, not {self.joins!r:.40}")
        self.__dict__.update(names=names, faces=faces)

    def to_json(self) -> dict[str, Any]:
        return {"names": list(self.names), "faces": list(self.faces), "joins": self.joins}

    def number_of(self, name: str) -> int:
        if name not in self.names:
            raise VenustasError(f"there is no zone {name!r:.40}; choose {', '.join(self.names)}")
        return self.names.index(name)


def zone_name(text: str) -> str:
    """A group's or a row's name as a zone's: "Upper Shaft" becomes "upper_shaft"."""
    name = re.sub(r"[\W_]+", "_", normalize("NFKC", text).lower()).strip("_")
    return (name if name[:1].isalpha() else f"zone_{name}".rstrip("_"))[:40].rstrip("_")

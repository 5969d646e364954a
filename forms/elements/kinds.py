"""The kinds of element by name, and their cages."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..errors import VenustasError
from ..geometry.cage import Cage
from ..geometry.element import Element
from ..geometry.silhouette import MEDIUM
from .column import Column
from .tile import Tile
from .vessels import Shade, Turning, Vase

KINDS: dict[str, type[Element]] = {one.kind: one for one in (Column, Tile, Vase, Shade, Turning)}


def element_cage(kind: str, /, **given: Any) -> Cage:
    """The cage of an element, from any of its fields and a silhouette. The rest follow those."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise VenustasError(f"unknown element {kind!r:.40}; choose {', '.join(KINDS)}")
    silhouette = given.pop("silhouette", MEDIUM)
    _check_names(kind, given)
    element = KINDS[kind](**given)
    shape: tuple[Any, Any] = element.shape()
    return Cage(*shape, zones=element.zones(), silhouette=silhouette, element=element)


def _check_names(kind: str, given: Mapping[str, Any]) -> None:
    names = [field.name for field in fields(KINDS[kind])]
    for name in sorted(given.keys() - set(names)):
        what = "choice of undercuts" if name == "castable" else name
        raise VenustasError(f"a {kind} has no {what:.40}; it has {', '.join(names)}")

"""What a cage knows of the element that it was built for. The kinds are in forms/elements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from .zones import Zones

Shape = tuple[Sequence[Sequence[float]], Sequence[Sequence[int]]]  # vertices and faces
SHORTEST, LONGEST = 5.0, 100_000.0  # mm, of an element's main sizes


class Room(NamedTuple):
    """How far a zone's points may move from the plain surface."""

    out: float  # along its normal, either way
    along: float  # over it


@dataclass(frozen=True, kw_only=True)
class Element(ABC):
    """A column, a tile or a vessel at its real size: in millimetres, standing on z = 0.

    Its fields are all that a recipe keeps of it. So the shapes that it derives never change.
    """

    kind: ClassVar[str]

    @abstractmethod
    def shape(self) -> Shape:
        """The cage's vertices and faces."""

    @abstractmethod
    def zones(self) -> Zones: ...

    @abstractmethod
    def rooms(self) -> list[Room]:
        """For each zone, at the medium silhouette."""

    @property
    @abstractmethod
    def box(self) -> NDArray[np.float64]:
        """(3,) the sides that no form exceeds, centred on the z axis."""

    @property
    def size(self) -> float:
        """Its longest side."""
        return float(self.box.max())

    @abstractmethod
    def describe(self) -> str:
        """Its kind and sizes, for people."""

    def to_json(self) -> dict[str, Any]:
        return {"element": self.kind, **asdict(self)}

    def _settle(
        self, name: str, default: float, least: float, most: float, unit: str = " mm"
    ) -> None:
        """Check a number, or give it its default if it is None, in `__post_init__`."""
        given = getattr(self, name)
        value = round(default, 3) if given is None else given
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and least - 1e-3 <= value <= most + 1e-3):
            shown = f"{value:g}{unit}" if isinstance(value, float) else f"{value!r:.40}"
            raise VenustasError(
                f"this {self.kind}'s {name} must be from {round(least, 2):g} to "
                f"{round(most, 2):g}{unit}, not {shown}"
            )
        self.__dict__[name] = round(float(value), 6) + 0.0

    def _choose(self, name: str, choices: Sequence[object]) -> None:
        """Check a field that has a few values, in `__post_init__`."""
        value = getattr(self, name)
        if not any(type(value) is type(one) and value == one for one in choices):
            *others, last = (str(one).lower() for one in choices)
            raise VenustasError(
                f"a {self.kind}'s {name} must be {', '.join(others)} or {last}, not {value!r:.40}"
            )

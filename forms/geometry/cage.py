"""The cage: the coarse polygon mesh that subdivision starts from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import index
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import VenustasError
from ..frozen import ReadOnlyArrays, frozen_numbers
from .element import Element
from .manifold import check_manifold
from .silhouette import checked_silhouette
from .tags import Crease, Lock, checked_tags
from .zones import Zones

Axis = Literal["x", "y", "z"]
Up = Literal["y", "z"]
MAX_CAGE_FACES = 100_000
Z_UP_FROM_Y = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # a quarter turn about x


@dataclass(frozen=True, eq=False)
class Cage(ReadOnlyArrays):
    """A manifold polygon mesh in its own units and place.

    Faces wind counter-clockwise seen from outside. `name` is set on built-in cages only, and
    `element` on those that were built to real sizes. With no `silhouette`, forms stray freely.
    A cage is checked when it is made and never changes. Cages with the same content are equal.
    """

    vertices: NDArray[np.float64]
    faces: tuple[tuple[int, ...], ...]
    up: Up = "z"
    name: str | None = None
    creases: tuple[Crease, ...] = ()
    locks: tuple[Lock, ...] = ()
    zones: Zones | None = None
    silhouette: float | None = None
    element: Element | None = None

    def __post_init__(self) -> None:
        try:
            faces = tuple(tuple(map(index, face)) for face in self.faces)
        except TypeError:
            raise VenustasError("the cage's faces must be lists of vertex numbers") from None
        if not faces:
            raise VenustasError("the cage has no faces")
        if len(faces) > MAX_CAGE_FACES:
            raise VenustasError(
                f"the cage has {len(faces):,} faces and the limit is {MAX_CAGE_FACES:,}; "
                "decimate it first"
            )
        vertices = frozen_numbers(self.vertices, "the cage's vertices")
        if vertices.ndim != 2 or vertices.shape[1] != 3:
            raise VenustasError("the cage needs vertices, each with an x, a y and a z")
        if not isinstance(self.up, str) or self.up not in ("y", "z"):
            raise VenustasError(f"the cage's up axis must be y or z, not {self.up!r:.40}")
        check_manifold(vertices, faces)
        creases, locks = checked_tags(self.creases, self.locks, faces)
        self._set(vertices=vertices, faces=faces, creases=creases, locks=locks)
        if self.zones is not None and len(self.zones.faces) != len(faces):
            raise VenustasError(
                f"the zones must name one for each of the cage's {len(faces)} faces"
            )
        if self.silhouette is not None or self.element is not None:
            self._set(silhouette=checked_silhouette(self.silhouette))

    @classmethod
    def checked(cls, vertices: ArrayLike, faces: Sequence[Sequence[int]], up: Up = "z") -> "Cage":
        """A cage from (n, 3) vertices and zero-based faces in lists or arrays of any kind."""
        return cls(cast(Any, vertices), cast(Any, faces), up)

    def to_json(self) -> str | dict[str, Any]:
        """The value of a recipe's "cage" key."""
        kept = {} if self.silhouette is None else {"silhouette": self.silhouette}
        if self.element is not None:
            return self.element.to_json() | kept
        if self.name is not None:
            return {"name": self.name} | kept if kept else self.name
        faces = [list(face) for face in self.faces]
        tags = {"creases": list(map(list, self.creases)), "locks": list(map(list, self.locks))}
        shape = {"vertices": self.vertices.tolist(), "faces": faces, "up": self.up}
        zones = {} if self.zones is None else {"zones": self.zones.to_json()}
        return shape | {key: rows for key, rows in tags.items() if rows} | zones | kept

    @property
    def is_fitted(self) -> bool:
        """Whether it has zones or a silhouette, as every element has. See subdivision/ground.py."""
        return self.zones is not None or self.silhouette is not None

    @property
    def has_tags(self) -> bool:
        """Whether any edge is creased, or any vertex locked."""
        return bool(self.creases or self.locks)

    @cached_property
    def key(self) -> str:
        """The name, or a hash of the content. Forms' ids rest on it, so it never changes."""
        data = self.to_json()
        return (
            data if isinstance(data, str) else hashlib.sha256(json.dumps(data).encode()).hexdigest()
        )

    @cached_property
    def corners(self) -> NDArray[np.int64]:
        """Every face's vertex indices, end to end."""
        corners = np.fromiter(chain.from_iterable(self.faces), np.int64)
        corners.flags.writeable = False
        return corners

    @cached_property
    def centre(self) -> NDArray[np.float64]:
        """The mean vertex, which every symmetry leaves in place."""
        return frozen_numbers(self.vertices.mean(axis=0), "the centre")

    @cached_property
    def radius(self) -> float:
        """The distance from the centre to the farthest vertex."""
        return float(np.linalg.norm(self.vertices - self.centre, axis=1).max())

    def levels_within(self, quads: int, levels: int) -> int:
        """The most levels, from 1 to `levels`, that give no more quads."""
        while levels > 1 and self.quads_after(levels) > quads:
            levels -= 1
        return levels

    def quads_after(self, levels: int) -> int:
        """How many quads that many levels make."""
        return int(len(self.corners) * 4 ** (levels - 1))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cage) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

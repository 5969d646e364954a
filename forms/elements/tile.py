"""The wall tile. It lies on its back, and is subdivided as one of a wall of its mirror images."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..geometry.element import LONGEST, SHORTEST, Element, Room, Shape
from ..geometry.zones import Joins, Zones
from .turned import UNSET, Floats

_SIDE = 150.0


@dataclass(frozen=True, kw_only=True)
class Tile(Element):
    """`side` is the distance between opposite edges. The relief stands on the backing.

    With soft joins ornament runs across the joint; with crisp ones the edge is level.
    """

    kind: ClassVar[str] = "tile"
    side: float = UNSET
    relief: float = UNSET
    backing: float = UNSET
    sides: int = 4
    joins: Joins = "soft"
    castable: bool = False  # no undercuts

    def __post_init__(self) -> None:
        self._settle("side", _SIDE, SHORTEST, LONGEST)
        self._settle("relief", self.side * 0.16, self.side / 100, self.side)
        self._settle("backing", self.side * 0.04, self.side / 100, self.side)
        self._choose("sides", (4, 6))
        self._choose("joins", ("crisp", "soft"))
        self._choose("castable", (True, False))

    @property
    def edge(self) -> float:
        """The mean thickness along its edges, which is the same for every form."""
        return self.backing + self.relief / 2

    @property
    def edge_normals(self) -> Floats:
        """(sides, 3) the directions from the middle to the edges."""
        angles = np.arange(self.sides) * 2 * np.pi / self.sides
        return np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]).round(15)

    @property
    def places(self) -> Floats:
        """(tiles, 3) the middles of this tile, first, and of those that touch it."""
        steps = self.side * self.edge_normals
        corners = steps + np.roll(steps, 1, axis=0) if self.sides == 4 else steps[:0]
        return np.vstack([np.zeros(3), steps, corners])

    def shape(self) -> Shape:
        """A face that touches the middle of each edge, and a triangle in each corner. In a wall
        the triangles make a second figure around each corner, so no line stops at a joint."""
        n, angles = self.sides, (np.arange(self.sides) + 0.5) * 2 * np.pi / self.sides
        corners = np.column_stack([np.cos(angles), np.sin(angles)]) / np.cos(np.pi / n)
        plan = np.vstack([corners, self.edge_normals[:, :2]]) * self.side / 2
        points = np.column_stack([plan, np.full(2 * n, self.edge)])
        triangles = [[k, n + (k + 1) % n, n + k] for k in range(n)]
        return points.round(12).tolist(), [*triangles, list(range(n, 2 * n))]

    def wall(self) -> Shape:
        """A tile at each of `places`, welded. Each has the faces of `shape`, in their order."""
        vertices, faces = self.shape()
        points = (self.places[:, None] + np.array(vertices)).reshape(-1, 3)
        gaps = np.linalg.norm(points[:, None] - points, axis=2)
        kept, number = np.unique((gaps < 1e-6 * self.side).argmax(axis=1), return_inverse=True)
        tiles = number.reshape(len(self.places), -1)
        return points[kept].tolist(), [
            tile[list(face)].tolist() for tile in tiles for face in faces
        ]

    def zones(self) -> Zones:
        return Zones(("face",), (0,) * (self.sides + 1), self.joins)

    def rooms(self) -> list[Room]:
        return [Room(self.relief / 2, 0.12 * self.side)]

    @property
    def box(self) -> Floats:
        width, depth, _ = np.ptp(self.shape()[0], axis=0)
        return np.array([width, depth, self.backing + self.relief])

    def describe(self) -> str:
        shape = "square" if self.sides == 4 else "hexagonal"
        return (
            f"a {shape} tile {self.side:,.5g} mm across, with up to {self.relief:,.4g} mm of "
            f"relief on a backing of {self.backing:,.4g} mm"
        )

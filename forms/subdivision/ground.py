"""The ground: the plain surface that a fitted form is measured from, and each zone's part of it.

A cage with zones, a silhouette or real sizes is *fitted*. Each zone is subdivided by its own
weights alone, and what those weights move is laid onto the ground, scaled to the room there:

    form = ground + Σ zones  share × gain × (subdivided with weights - subdivided without)

An element's ground has its slabs and mouldings. Any other cage's is its plain subdivision, which a
silhouette draws back toward the cage's own faces. Nothing here depends on the weights.
Arrays are flattened grids, in cage radii from the centre.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..elements.tile import Tile
from ..elements.turned import Turned
from ..geometry.boundary import Boundary
from ..geometry.cage import Axis, Cage
from ..geometry.element import Room
from ..geometry.seams import Grids, stitch
from ..geometry.silhouette import STRAY, freedom
from ..geometry.topology import Indices
from ..geometry.zones import NO_ZONE
from ..jit import inlined
from .patches import Patches, at_patch_corners, patches_of
from .refining import refined
from .weighting import plain_weighting

Plane = NDArray[np.float32]  # (patches, width²) a number for each point
UNLIMITED = 1e9
# The shares of a silhouette's distance: for rounding the cage off, and for the two ways of moving
# from there, which are at right angles. So together they never exceed it.
_ROUNDING, _ROOM = 0.35, Room(0.52, 0.39)
_FADE = 0.3  # of a patch's side, over which a zone returns to the ground at a crisp join


class Part(NamedTuple):
    """One zone's part of the ground. Its planes hold only the patches that it reaches."""

    patches: Indices
    share: Plane  # of the zone's weights in each point: 0 at a crisp join, and on the ring
    claim: Plane  # the same, but with no fading. The zones' claims add up to 1
    level: Plane  # weights that add up to 1: under them, the zone's mean height is the ground's
    out: float  # its room, as in `Room`
    along: float
    has_run: bool


class Bounds(NamedTuple):
    """The hollow cylinder about the z axis that no form leaves."""

    inner: float = 0.0
    outer: float = UNLIMITED
    bottom: float = -UNLIMITED
    top: float = UNLIMITED


@dataclass(frozen=True, eq=False)
class Ground:
    host: Patches  # what is subdivided: the cage, or a tile's wall, whose first patches are its own
    scale: float  # from the host's radii to the cage's
    plain: Grids  # the host with no weights, in the cage's radii
    points: Grids
    normals: Grids  # of `plain`, so that mouldings do not tip them
    headings: Grids  # the way that a point takes to move out by 1: its normal, and any lean
    parts: list[Part]
    room: NDArray[np.float32]  # (2, patches, width²) the parts' rooms, blended by their claims
    share: Plane  # of all zones together
    run: Plane  # 1 along the length of a shaft, where lines take the place of lobes
    bounds: Bounds


@lru_cache(maxsize=4)
def ground_of(patches: Patches, boundary: Boundary, axis: Axis | None, levels: int) -> Ground:
    cage, element, host = patches.cage, patches.cage.element, patches
    if isinstance(element, Tile):
        host = patches_of(wall_of(element), boundary, axis)
    scale, count = host.cage.radius / cage.radius, len(patches.seeds)
    plain = refined(host, plain_weighting(levels), np.arange(count)) * f32(scale)
    points, side, bounds = plain.copy(), plain.shape[2] - 3, Bounds()
    normals = _normals(plain)
    headings, run = normals.copy(), np.zeros((count, (side + 3) ** 2), f32)
    if isinstance(element, Turned):
        up, around = (
            _spread(at_patch_corners(one, patches.mesh), patches, side) for one in element.chart()
        )
        points[:] = ((element.plain_points(up, around).T - cage.centre) / cage.radius).T.swapaxes(
            0, 1
        )
        headings[:, 2] += element.leans(up)
        run[:] = _eased(element.along("run", up)).reshape(run.shape)
        sizes = element.least_radius, element.diameter / 2, 0, element.height
        bounds = Bounds(*(np.subtract(sizes, [0, 0, *cage.centre[[2, 2]]]) / cage.radius).tolist())
    elif isinstance(element, Tile):
        half = element.relief / 2 / cage.radius
        bounds = Bounds(bottom=-half, top=half)
    elif cage.silhouette is not None:
        points[:] = _near_cage(plain, patches, _ROUNDING * _stray(cage, cage.silhouette))
    stitch(points, patches.seams)

    parts = _parts(patches, points, _rooms(cage), run)
    room, share = (
        np.zeros((2, count, (side + 3) ** 2), f32),
        np.zeros((count, (side + 3) ** 2), f32),
    )
    for part in parts:
        room[:, part.patches] += np.multiply.outer([part.out, part.along], part.claim)
        share[part.patches] += part.share
    plain, points, normals, headings = (
        np.ascontiguousarray(one.reshape(count, 3, -1))
        for one in (plain, points, normals, headings)
    )
    return Ground(host, scale, plain, points, normals, headings, parts, room, share, run, bounds)


@lru_cache(maxsize=4)
def wall_of(tile: Tile) -> Cage:
    return Cage.checked(*tile.wall())


def _stray(cage: Cage, silhouette: float) -> float:
    """How far a form may lie from a cage that has no real sizes, in its radii."""
    return (
        STRAY * freedom(silhouette) * float(np.median(np.ptp(cage.vertices, axis=0))) / cage.radius
    )


def _near_cage(plain: Grids, patches: Patches, reach: float) -> Grids:
    """The plain surface where it lies well within `reach` of the cage, and never beyond that."""
    mesh, side = patches.mesh, plain.shape[2] - 3
    corners = (at_patch_corners(one[mesh.corner_vertex], mesh) for one in patches.points[:3])
    flat = np.stack([_spread(one, patches, side) for one in corners], axis=1)
    gaps = np.linalg.norm(plain - flat, axis=1, keepdims=True)
    return np.asarray(flat + (plain - flat) * eased_gain(gaps, reach), f32)


@inlined
def eased_gain(reach: Any, room: float) -> Any:
    """Near 1 for a small reach. The reach times the gain nears the room, and never passes it."""
    return room / (room**4 + reach**4 + 1e-60) ** 0.25


def _rooms(cage: Cage) -> list[Room]:
    """In cage radii."""
    zones = len(cage.zones.names) if cage.zones else 1
    if cage.silhouette is None:
        return [Room(UNLIMITED, UNLIMITED)] * zones
    if cage.element is None:
        rooms, scale = [_ROOM] * zones, _stray(cage, cage.silhouette)
    else:
        rooms, scale = cage.element.rooms(), freedom(cage.silhouette) / cage.radius
    return [Room(out * scale, along * scale) for out, along in rooms]


def _parts(patches: Patches, points: Grids, rooms: list[Room], run: Plane) -> list[Part]:
    cage, side, quads = patches.cage, points.shape[2] - 3, patches.first_level
    zone_of = np.array(cage.zones.faces if cage.zones else [0] * len(cage.faces))
    zone_of = zone_of[patches.mesh.corner_face]  # for each first-level quad
    is_soft = cage.zones is not None and cage.zones.joins == "soft"

    def around(is_in: NDArray[np.bool_]) -> NDArray[np.float64]:
        """(quads, 4) the share of the quads around each corner that are in."""
        vertex = quads.corner_vertex
        shares = np.bincount(vertex, np.repeat(is_in, 4)) / np.bincount(vertex)
        return np.asarray(shares[vertex].reshape(-1, 4))

    def within(is_in: NDArray[np.bool_]) -> NDArray[np.float64]:
        """1 on those quads, fading to 0 along their outline."""
        inside = around(is_in) == 1
        if isinstance(cage.element, Tile) and not is_soft:
            inside &= ~np.isin(quads.corner_vertex, quads.corner_vertex[quads.twin < 0]).reshape(
                -1, 4
            )
        return _eased(_spread(inside, patches, side) / _FADE)

    zones = [zone_of == number for number in range(len(rooms))]
    if is_soft:
        claims = np.array([_eased(_spread(around(zone), patches, side)) for zone in zones])
        claims /= np.maximum(claims.sum(axis=0), 1e-12)
        shares = claims * within(zone_of != NO_ZONE)
    else:
        claims = np.array([_spread(np.repeat(z[:, None], 4, 1), patches, side) for z in zones])
        shares = np.array([within(zone) for zone in zones])

    is_own = np.pad(np.ones((side + 1, side + 1)), 1)
    weights, parts = _areas(patches, points), []
    for share, claim, room in zip(shares * is_own, claims * is_own, rooms, strict=True):
        reached = np.flatnonzero(share.any(axis=(1, 2)))
        # Levelling moves a whole zone, and would move a fixed rim with it.
        level = share * weights * (room.out < UNLIMITED and patches.limits.edge_share > 0)
        planes = share, claim, level / max(level.sum(), 1e-30)
        share, claim, level = (
            one[reached].reshape(len(reached), is_own.size).astype(f32) for one in planes
        )
        parts.append(
            Part(
                reached,
                share,
                claim,
                level,
                *room,
                bool((claim * run[reached]).max(initial=0) > 0.9),
            )
        )
    return parts


def _areas(patches: Patches, points: Grids) -> NDArray[np.float64]:
    """The area that each point stands for, with all its copies."""
    ends = np.r_[0, 0.5, np.ones(points.shape[2] - 4), 0.5, 0]
    areas = np.linalg.norm(_area_vectors(points), axis=1) * np.outer(ends, ends)
    return np.asarray(areas * np.bincount(patches.source)[:, None, None])


def _spread(corners: NDArray[Any], patches: Patches, side: int) -> NDArray[np.float64]:
    """(computed patches, width, width), bilinear from each first-level quad's V, A, C and B."""
    v, a, c, b = corners[patches.computed].T.astype(float)[..., None, None]
    right = np.pad(np.linspace(0, 1, side + 1), 1, "edge")
    down = right[:, None]
    return np.asarray((v + (a - v) * right) * (1 - down) + (b + (c - b) * right) * down)


def _eased(share: NDArray[np.float64]) -> NDArray[np.float64]:
    share = share.clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def _area_vectors(grids: Grids) -> NDArray[np.float64]:
    along, down = (np.gradient(grids.astype(float), axis=axis) for axis in (3, 2))
    return np.asarray(np.cross(along, down, axis=1))


def _normals(grids: Grids) -> Grids:
    normals = _area_vectors(grids)
    return np.asarray(normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30), f32)

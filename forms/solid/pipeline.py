"""The steps from a recipe to a solid, in order. Lengths are in mm."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..elements.tile import Tile
from ..geometry.element import Element
from ..geometry.polygons import FaceArray, Points, box_of
from ..io.meshfile import volume_and_opening
from ..machine import usable_cores
from ..recipes.recipe import Recipe
from . import advice
from .capacity import capacity_of
from .closing import ClosedSurface, upright
from .cutting.planning import plan_cutting
from .holes import Sleeve, add_sleeve, drill_core
from .hollowing import hollow_out
from .layout import Layout, layout_for
from .materials import weights_of
from .meshing import Blocks, mesh_of
from .necks import Neck, necks_of
from .options import SolidOptions
from .overhang import Faces
from .pieces import piece_counts
from .pins import Pinning
from .report import PhysicalMeasures, SolidReport, WeakNeck, triple
from .slices import Sheets, outlines_of, sheets_for, sound_stack, terraced
from .solid import Piece, Solid
from .strength import finished_necks
from .struts import Joining, join_bodies
from .suiting import suited, surface_for
from .thickness import Facets, Wall, thicken, thicken_under_cells, thicken_under_mesh, thinnest_wall
from .tiling import dress_tile
from .voxelising import voxelise
from .voxels import Voxels
from .workshop import all_turned, cutting_report, printed_pieces

_MOST_THREADS = 8  # each holds a block's mesh, so memory grows with them
_MOST_MENDINGS = 2  # of a mesh whose walls are too thin
_SPECK = 10.0  # mm


@dataclass(frozen=True)
class _Body:
    """An object in voxels, and what was done to it."""

    finished: Voxels
    filled: Voxels  # the same without its cavities and holes; one object if it has none
    joinings: tuple[Joining, ...]
    sleeve: Sleeve | None
    drain_holes: Points


@dataclass(frozen=True)
class _Mesh:
    """A body's surface on its grid, and the last move and stretch that give it its exact size."""

    points: Points
    faces: FaceArray
    floor: NDArray[np.float64]  # (3,) the point that goes to the origin
    stretch: float

    def placed(self, points: ArrayLike) -> Points:
        return np.asarray(np.subtract(points, self.floor) * self.stretch)

    def vertices(self, points: ArrayLike) -> NDArray[np.float32]:
        return self.placed(points).astype(np.float32)

    def measures(self, thinnest_neck: float, detail: float) -> PhysicalMeasures:
        vertices = self.vertices(self.points)
        width, depth, height = triple(np.ptp(box_of(vertices), axis=0), 3)
        volume, _, _ = volume_and_opening(vertices, self.faces)
        overhang = round(Faces(vertices, self.faces, detail).overhang(), 4)
        neck = round(float(thinnest_neck), 3)
        return PhysicalMeasures(width, depth, height, volume, neck, overhang)


def solid_measures(recipe: Recipe, size: float, threads: int | None) -> PhysicalMeasures:
    """The same steps as `make_solid`, but the search for necks stops at the thinnest."""
    options = suited(SolidOptions(size=size, stands=True), recipe.cage)
    surface = surface_for(recipe, options)
    layout = layout_for(surface, options)
    threads = _thread_count(threads)
    body, mesh, _ = _build(surface, layout, options, recipe.cage.element, threads)
    if options.core or options.shell:
        thinnest, _ = _necks(surface, body, layout, options, layout.wall, threads)
    else:
        thinnest, _ = necks_of(body.finished, layout.size, layout.wall, threads, first_only=True)
    return mesh.measures(thinnest, layout.detail)


def make_solid(
    recipe: Recipe, options: SolidOptions, threads: int | None, progress: Callable[[float], None]
) -> Solid:
    cage, threads = recipe.cage, _thread_count(threads)
    options = suited(options, cage)
    surface = surface_for(recipe, options)
    layout = layout_for(surface, options)
    # These two can refuse the request, so they come before the slow work.
    bed = None if options.sheet else options.bed
    counts = piece_counts(layout, bed) if bed else np.ones(3, np.int64)
    sheets = sheets_for(layout, options.sheet) if options.sheet else None

    progress(0.05)
    body, mesh, wall = _build(surface, layout, options, cage.element, threads)
    progress(0.2 if sheets else 0.4 if counts.prod() > 1 else 0.7)
    pieces, pinning = list[Piece](), Pinning(body.finished, (), 0)
    if counts.prod() > 1:
        pieces, pinning = printed_pieces(
            body.finished,
            body.filled,
            body.drain_holes,
            layout,
            counts,
            options,
            threads,
            lambda done: progress(0.4 + 0.45 * done),
        )
    pieces = [replace(piece, vertices=mesh.vertices(piece.vertices)) for piece in pieces]
    pieces, piece_list = all_turned(pieces, bed or (), layout.detail)

    # What is measured is what gets built. Sheets under two voxels thick stack up to the solid.
    least_neck = layout.wall
    if sheets and sheets.thickness >= 2 * layout.detail:
        body, wall = _stacked(body, layout, sheets, options.core)
        least_neck = layout.detail  # two sheets may overlap by as little as that
    outlines = outlines_of(body.finished, sheets) if sheets else []
    slices = [[curve * mesh.stretch for curve in sheet] for sheet in outlines if sheet]
    plan = None
    if sheets:
        plan = plan_cutting(slices, options, layout.wall, lambda done: progress(0.3 + 0.65 * done))
    cutting = cutting_report(plan) if plan else None

    is_hollow = len(body.drain_holes) > 0
    done = options if is_hollow else replace(options, hollow=None)
    neck, weak = _necks(surface, body, layout, done, least_neck, threads)
    weak = [replace(one, place=tuple(mesh.placed(one.place))) for one in weak]
    measures = mesh.measures(neck, layout.detail)

    warnings = list(advice.about_core(body.sleeve, options.core)) if options.core else []
    if surface.is_pierced and not options.shell:
        warnings.append(advice.about_openwork(layout.wall))
    if surface.caps and cage.name is None and cage.element is None:
        warnings.append(advice.about_caps(surface.caps))
    capacity = None
    if surface.brim is not None:
        capacity = capacity_of(body.finished, surface.brim * layout.scale[2] + layout.shift[2])
        capacity *= mesh.stretch**3
    if options.hollow and not is_hollow:
        warnings.append(advice.about_no_cavity(options.hollow))
    if options.core or is_hollow:
        warnings += advice.about_lost_height(layout.sides[2] - measures.height_mm, layout.wall)
    warnings += advice.about_necks(weak, is_shell=bool(options.shell))
    if wall.place is not None:
        place = mesh.placed(wall.place).tolist()
        warnings.append(advice.about_thin_wall(wall.thickness, place, layout.wall))
    warnings += advice.about_joining(body.joinings, layout.wall)
    warnings += advice.about_pieces(pieces, pinning.bare_joints, options.pins)
    warnings += advice.about_parts(cutting.placed_by.get("eye", 0) if cutting else 0)
    if options.size is None and layout.size < _SPECK:
        warnings.append(advice.about_speck(layout.size))

    report = SolidReport(
        size_mm=(measures.width_mm, measures.depth_mm, measures.height_mm),
        volume_mm3=measures.volume_mm3,
        thinnest_neck_mm=measures.thinnest_neck_mm,
        thinnest_wall_mm=round(wall.thickness, 3),
        weak_necks=tuple(WeakNeck(round(one.thickness, 3), triple(one.place, 1)) for one in weak),
        detail_mm=layout.detail,
        min_wall_mm=round(layout.wall, 3),
        triangles=len(mesh.faces),
        drain_holes_mm=tuple(triple(hole, 1) for hole in mesh.placed(body.drain_holes)),
        weight_kg=weights_of(measures.volume_mm3),
        shell_mm=options.shell,
        capacity_mm3=capacity,
        overhang=measures.overhang,
        has_foot=surface.has_foot,
        pieces=max(len(pieces), 1),
        piece_list=piece_list,
        pins=pinning.pins,
        slices=len(slices),
        cutting=cutting,
        warnings=tuple(warnings),
    )
    turn = layout.scale[:, None] * upright(cage)
    shift = layout.shift - mesh.floor - turn @ cage.centre
    placement = np.column_stack([turn, shift]) * mesh.stretch
    vertices = mesh.vertices(mesh.points)
    return Solid(recipe, vertices, mesh.faces, placement, pieces, slices, plan, report)


def _necks(
    surface: ClosedSurface,
    body: _Body,
    layout: Layout,
    options: SolidOptions,
    least: float,
    threads: int,
) -> tuple[float, list[Neck]]:
    """An unbroken shell has no neck but its wall, and that does not snap as a bar would."""
    if options.shell and not surface.is_pierced:
        return options.shell, []
    return finished_necks(body.filled, body.finished, layout, options, body.sleeve, least, threads)


def _build(
    surface: ClosedSurface,
    layout: Layout,
    options: SolidOptions,
    element: Element | None,
    threads: int,
) -> tuple[_Body, _Mesh, Wall]:
    """The body, its mesh and its thinnest wall.

    Rays from voxels miss walls that face a narrow crevice, and holes make new ones. So rays start
    from the triangles too: before decimation, and after it, when blocks must be meshed again.
    """

    def dress(body: _Body) -> _Body:
        if isinstance(element, Tile):
            dress_tile(body.finished, element, options.size or element.size)
        return body

    def mended(body: _Body) -> _Body:
        if options.core:
            drill_core(body.finished, options.core)
        joining = join_bodies(body.finished, layout.wall, options.core, threads)
        return dress(replace(body, joinings=(*body.joinings, joining)))

    body = dress(_body(surface, layout, options, threads))
    if layout.may_be_too_thin and thicken_under_cells(body.finished, layout, threads):
        body = mended(body)
    blocks: Blocks = {}
    for mendings_left in reversed(range(_MOST_MENDINGS + 1)):
        mesh = _mesh(body.finished, layout, options, threads, blocks)
        facets = Facets.of_triangles(mesh.points, mesh.faces)
        wall = thinnest_wall(body.finished, layout, facets, threads)
        if wall.place is None or not mendings_left:
            break
        thicken_under_mesh(body.finished, layout, mesh.points, mesh.faces, threads)
        body = mended(body)
    return body, mesh, wall


def _body(surface: ClosedSurface, layout: Layout, options: SolidOptions, threads: int) -> _Body:
    voxels = voxelise(surface, layout, threads)
    if layout.may_be_too_thin:
        thicken(voxels, layout, threads)
    joinings = [join_bodies(voxels, layout.wall, None, threads)]  # a cage may have several parts
    filled, sleeve, holes = voxels, None, np.empty((0, 3))
    if options.core:
        sleeve = add_sleeve(voxels, layout, options.core)
    if options.core or options.hollow:
        voxels = replace(voxels, field=voxels.field.copy())
        if options.core:  # first, so that a cavity leaves a wall around the core too
            drill_core(voxels, options.core)
        if options.hollow:
            voxels, holes = hollow_out(voxels, layout, options.hollow, options.core or 0, threads)
        joinings.append(join_bodies(voxels, layout.wall, options.core, threads))
    return _Body(voxels, filled, tuple(joinings), sleeve, holes)


def _stacked(body: _Body, layout: Layout, sheets: Sheets, core: float | None) -> tuple[_Body, Wall]:
    """The body as its slices make it, and their narrowest strip."""
    stack, joining, wall = sound_stack(body.finished, layout, sheets, core)
    filled = stack
    if body.filled is not body.finished:
        filled = terraced(body.filled, sheets)
        np.minimum(filled.field, stack.field, out=filled.field)
    return replace(body, finished=stack, filled=filled, joinings=(*body.joinings, joining)), wall


def _mesh(
    voxels: Voxels, layout: Layout, options: SolidOptions, threads: int, known: Blocks
) -> _Mesh:
    points, faces = mesh_of(voxels, threads, known)
    # Marching cubes blunts the tips by a fraction of a voxel, which a last stretch makes good.
    # Where a hole takes them off, the rest keeps its size.
    low, high = box_of(points)
    longest = float((high - low).max())
    is_drilled = bool(options.core or options.hollow)
    has_lost_tips = is_drilled and longest < layout.size - 2 * layout.detail
    stretch = 1.0 if has_lost_tips else layout.size / longest
    if layout.limits is not None:  # an element has its sizes already, and must not outgrow them
        stretch = float(min((layout.limits / (high - low)).min(), 1))
    return _Mesh(points, faces, np.array([0, 0, low[2]]), stretch)


def _thread_count(threads: int | None) -> int:
    return threads or min(usable_cores(), _MOST_THREADS)

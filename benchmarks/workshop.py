"""Check what the workshop gets, with code that shares nothing with ours.

    python benchmarks/workshop.py slices      a 2.7 m column on sheets of two sizes, and a cube
    python benchmarks/workshop.py overhang    the search's estimate against the real solid

`slices` exports nested DXF files, and reads them back with ezdxf. It takes half the kerf off each
cut shape, finds its row in the parts list by its engraving, and puts it back into the stack. Each
slice is then compared with trimesh's section through the same form's STL.
"""

import argparse
import csv
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import ezdxf
import numpy as np
import shapely
import trimesh
from scale import LEVELS, sized
from shapely import affinity

import venustas
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.recipes.defaults import default_space
from venustas.forms.solid import estimated_measures, solid_measures

DATA = Path(__file__).parents[1] / "data"
COLUMN, KERF = DATA / "commissions/column-1.json", 0.2
CASES = sized(
    {
        "column": (COLUMN, {}, 6, (600, 400)),
        "column-large-sheets": (COLUMN, {}, 6, (2440, 1220)),
        "cube": (DATA / "recipes/cube.json", {"size": 300, "detail": 0.75}, 3, (600, 400)),
    },
    {"column": (COLUMN, {"size": 400, "detail": 2, "levels": LEVELS}, 40, (200, 100))},
)


def cut_shapes(path: Path) -> list[shapely.Polygon]:
    """What drops out of a sheet and is not waste: shapes at an even depth of nesting."""
    lines = ezdxf.readfile(path).modelspace().query('LWPOLYLINE[layer=="CUT"]')
    rings = [shapely.make_valid(shapely.Polygon(line.get_points("xy"))) for line in lines]
    rings = np.array(sorted(rings, key=lambda ring: -ring.area))
    outer, inner = shapely.STRtree(rings).query(rings, "contains_properly")
    depths = np.bincount(inner, minlength=len(rings))
    return [
        ring.difference(
            shapely.union_all(rings[inner[(outer == k) & (depths[inner] == depths[k] + 1)]])
        )
        for k, ring in enumerate(rings)
        if depths[k] % 2 == 0
    ]


def restack(
    folder: Path, bed: tuple[float, float]
) -> tuple[dict[int, list], list[float], list[str]]:
    """Each slice's parts in their places, the share of each sheet that they use, and any faults."""
    rows, stack, used, faults = defaultdict(list), defaultdict(list), [], []
    with (folder / "out-parts.csv").open() as file:
        for row in csv.DictReader(file):
            rows[int(row["sheet"])].append(row)
    for number, path in enumerate(sorted(folder.glob("out-sheet-*.dxf")), 1):
        shapes = cut_shapes(path)
        whole = shapely.union_all(shapes)
        checks = {
            "parts overlap": whole.area > sum(shape.area for shape in shapes) - 1e-3,
            "parts leave the sheet": shapely.box(0, 0, *bed).contains(whole),
            "parts and rows differ": len(shapes) == len(rows[number]),
        }
        parts = [shape.buffer(-KERF / 2) for shape in shapes]
        used.append(sum(part.area for part in parts) / np.prod(bed))
        for row in rows[number]:
            label = float(row["label_x_mm"]), float(row["label_y_mm"])
            found = np.flatnonzero(shapely.contains_xy(parts, *label))
            checks["a number lies on no part"] = (
                checks.get("a number lies on no part", True) and len(found) == 1
            )
            for k in found:
                moved = affinity.translate(
                    parts[k], -float(row["axis_x_mm"]), -float(row["axis_y_mm"])
                )
                stack[int(row["slice"])].append(
                    affinity.rotate(moved, -float(row["turn_deg"]), (0, 0))
                )
        faults += [f"sheet {number}: {fault}" for fault, is_fine in checks.items() if not is_fine]
    return stack, used, faults


def section(mesh: trimesh.Trimesh, spans: np.ndarray, height: float) -> shapely.Geometry:
    near = mesh.triangles[(spans[:, 0] <= height) & (height <= spans[:, 1])]
    band = trimesh.Trimesh(**trimesh.triangles.to_kwargs(near), process=False)
    lines = trimesh.intersections.mesh_plane(band, (0, 0, 1), (0, 0, height))
    edges = shapely.union_all(shapely.linestrings(lines[..., :2]), grid_size=1e-4)
    return shapely.build_area(edges)


def slices(name: str, folder: Path) -> None:
    recipe, options, sheet, bed = CASES[name]
    start = time.process_time()
    (made,) = venustas.export(
        recipe, folder / "out.dxf", sheet=sheet, bed=bed, kerf=KERF, **options
    )
    seconds = time.process_time() - start
    venustas.export(recipe, folder / "whole.stl", solid=True, **options)
    mesh = trimesh.load_mesh(folder / "whole.stl", process=False)
    heights = mesh.triangles[:, :, 2]
    spans = np.column_stack([heights.min(axis=1), heights.max(axis=1)])
    stack, used, faults = restack(folder, bed)

    with (folder / "out-dowels.csv").open() as file:
        dowels = [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]
    bottom, areas = (mesh.extents[2] - len(stack) * sheet) / 2, np.zeros(3)
    for number, parts in stack.items():
        rods = [
            shapely.Point(one["x_mm"], one["y_mm"]).buffer(one["diameter_mm"] / 2)
            for one in dowels
            if one["first_slice"] <= number <= one["last_slice"]
        ]
        built = shapely.union_all(parts)
        if any(built.intersection(rod).area > 0.05 * rod.area for rod in rods):
            faults.append(f"slice {number}: a dowel has no hole")
        built, true = (
            shapely.union_all([built, *rods]),
            section(mesh, spans, bottom + (number - 0.5) * sheet + 1e-3),
        )
        areas += true.area, true.difference(built).area, built.difference(true).area
    cutting = made["cutting"]
    print(
        f"{name}: {len(stack)} slices in {cutting['segments']} segments, {cutting['parts']} parts, "
        f"{len(used)} sheets, {np.mean(used):.1%} used (reported: {cutting['used']:.1%}), "
        f"{seconds:.0f} processor s; placed by {cutting['placed_by']}; restacked, it lacks "
        f"{areas[1] / areas[0]:.2%} of the solid and adds {areas[2] / areas[0]:.2%}; "
        f"faults: {faults[:5] or 'none'}",
        flush=True,
    )


def overhang(count: int) -> None:
    space = default_space(builtin_cage("cube"), LEVELS, ornament=True)
    recipes = [space.recipe(point) for point in space.draw(np.random.default_rng(0), count)]
    size = sized(200, 20)
    guessed, true = np.array(
        [
            [way(one, size).overhang for way in (estimated_measures, solid_measures)]
            for one in recipes
        ]
    ).T
    print(
        f"overhang of {count} cubes: {true.min():.3f} to {true.max():.3f}; the estimate errs by "
        f"{np.mean(guessed - true):+.3f} on average, and at most {np.abs(guessed - true).max():.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["slices", "overhang"])
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--count", type=int, default=20, help="of forms, for overhang")
    args = parser.parse_args()
    if args.what == "overhang":
        overhang(args.count)
        return
    for name in args.only:
        with tempfile.TemporaryDirectory() as folder:
            slices(name, Path(folder))


if __name__ == "__main__":
    main()

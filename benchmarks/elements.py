"""Columns, tiles, vases and shades, checked against their sizes by other code than made them.

    uv run python benchmarks/elements.py forms         # random forms of each, as meshes
    uv run python benchmarks/elements.py commissions   # data/commissions, as solids at full size
    uv run python benchmarks/elements.py columns --out F  # sheets of 72 random columns, to label

Each solid is written as an STL and read back with trimesh. A vase is tight if, below its brim, no
path over the mesh leads from its inner skin to its outer one.
"""

import argparse
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import trimesh
from scale import LEVELS, sized
from scipy.spatial import KDTree
from solids import faults_of

from venustas import Recipe, subdivide
from venustas.forms.elements.kinds import element_cage
from venustas.forms.io.picturefile import png_bytes
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.render import draft, render
from venustas.forms.rendering.view import default_view
from venustas.forms.solid import SolidOptions, make_solid, solid_files, solid_picture
from venustas.forms.solid.sizing import rough_size
from venustas.reporting.phrases import solid_phrases

ROOT = Path(__file__).parents[1]
SEED = 2718  # no range was tuned on it
sys.path.append(str(ROOT / "tests/support"))


def random_recipes(count, kind, **sizes):
    space = default_space(element_cage(kind, **sizes), LEVELS, ornament=True)
    return [space.recipe(point) for point in space.draw(np.random.default_rng(SEED), count)]


def span(values, digits=1):
    return f"{np.min(values):.{digits}f} to {np.max(values):.{digits}f}"


def forms():
    for kind in ("column", "tile", "vase", "shade"):
        recipes = random_recipes(sized(200, 1), kind, **{"bore": 160} if kind == "column" else {})
        element, view = recipes[0].cage.element, default_view(recipes[0].cage)
        rows = []
        for x, y, z in (subdivide(recipe).vertices.T for recipe in recipes):
            across = np.maximum(abs(x), abs(y)) if kind == "tile" else np.hypot(x, y)
            rows.append((2 * across.max(), 2 * across.min(), z.min(), z.max()))
        widest, narrowest, lowest, highest = map(span, np.transpose(rows))
        draft(recipes[0], view)
        start = time.process_time()
        for recipe in recipes:
            draft(recipe, view)
        each = (time.process_time() - start) / len(recipes)
        plain = np.mean([not one.has_ornament for one in random_recipes(sized(2000, 1), kind)])
        print(
            f"{element.describe()}: {plain:.0%} have no ornament; a draft takes {1e3 * each:.1f} ms"
        )
        print(f"  widest {widest}, narrowest {narrowest}, lowest {lowest}, highest {highest} mm")


def columns(out):
    recipes = random_recipes(72, "column")
    for sheet in range(6):
        row = [render(one, default_view(one.cage)).picture for one in recipes[12 * sheet :][:12]]
        (out / f"{sheet}.png").write_bytes(png_bytes(np.hstack([one[:, 24:-24] for one in row])))


def bearing(mesh, height):
    """The area in cm² of the faces that lie within 0.05 mm of that height."""
    return mesh.area_faces[np.abs(mesh.triangles[..., 2] - height).max(axis=1) < 0.05].sum() / 100


def check_column(mesh, element):
    radii = np.hypot(*mesh.vertices[:, :2].T)
    slab = element.sides / 8 * np.sin(2 * np.pi / element.sides) * element.diameter**2
    whole = (slab - np.pi / 4 * element.bore**2) / 100
    foot, top = (bearing(mesh, height) / whole for height in (0, element.height))
    return (
        f"{2 * radii.max():.1f} mm across, bore {2 * radii.min():.1f} mm; flat over {foot:.1%} of "
        f"its foot and {top:.1%} of its top"
    )


def check_tile(mesh, element):
    """Each edge's outline is read 0.5 mm inside it, where the solid's own rounding has ended."""
    places, outlines = np.linspace(-0.49, 0.49, 500) * element.side, []
    for axis, sign in ((0, 1), (0, -1), (1, 1), (1, -1)):
        normal = np.eye(3)[axis] * sign
        cuts = trimesh.intersections.mesh_plane(mesh, normal, normal * (element.side / 2 - 0.5))
        along, height = np.unique(cuts[cuts[..., 2] > 1][:, [1 - axis, 2]], axis=0).T
        outlines.append(np.interp(places, along, height))
    overhang = (mesh.face_normals[:, 2] < -0.1) & (mesh.triangles_center[:, 2] > 0.5)
    return (
        f"flat over {bearing(mesh, 0) * 100 / element.side**2:.1%} of its back; edges "
        f"{np.mean(outlines):.2f} mm thick on average, and opposite ones differ by "
        f"{np.abs(np.diff(outlines, axis=0)[::2]).max():.2f} mm; "
        f"{mesh.area_faces[overhang].sum():.1f} mm² overhang"
    )


def check_shell(mesh, element):
    from mesh_walls import wall_thicknesses

    below = mesh.submesh([mesh.triangles[..., 2].max(axis=1) < element.height - 5], append=True)
    skins = sorted(below.split(only_watertight=False), key=lambda skin: -skin.area)
    if len(skins) == 1 or skins[1].area < 0.5 * skins[0].area:
        walls = wall_thicknesses(mesh, 6, sized(400, 2))
        walls, kind = walls[np.isfinite(walls)], "open"
    else:
        outer, inner = (
            skin.sample(count)
            for skin, count in zip(skins, (5000, sized(4_000_000, 9)), strict=False)
        )
        walls, kind = KDTree(inner).query(outer)[0], "tight"
    low, middle, high = np.percentile(walls if len(walls) else [np.nan], [1, 50, 90])
    return (
        f"{kind}; wall {middle:.2f} mm ({low:.2f} at the 1st percentile, {high:.2f} at the 90th); "
        f"{bearing(mesh, 0):.0f} cm² flat underneath"
    )


def commissions(out, only):
    for path in sorted(ROOT.glob(f"data/commissions/{only}*.json"))[: sized(None, 1)]:
        recipe = Recipe.load(path)
        element, start = recipe.cage.element, time.process_time()
        options = SolidOptions(detail=sized(None, element.size / 150))
        solid = make_solid(recipe.with_levels(LEVELS or recipe.levels + 1), options, threads=1)
        seconds, stl = time.process_time() - start, out / f"{path.stem}.stl"
        ((_, write),) = solid_files(solid, stl.name)
        with stl.open("wb") as file:
            write(file)
        view = default_view(recipe.cage).resized(sized(1600, 64))
        stl.with_suffix(".png").write_bytes(png_bytes(solid_picture(solid, view)))

        mesh = trimesh.load_mesh(stl)
        faults = faults_of(stl, SolidOptions(size=mesh.extents.max()), is_piece=False)
        faults = [one for one in faults if one != "file too large"]  # a limit for 200 mm forms
        check = {"column": check_column, "tile": check_tile}.get(element.kind, check_shell)
        sides = " × ".join(f"{side:.2f}" for side in mesh.extents)
        print(f"{path.stem}: {sides} mm, {stl.stat().st_size / 1e6:.0f} MB in {seconds:.0f} s")
        print(f"  {check(mesh, element)}; faults: {', '.join(faults) or 'none'}")
        share = rough_size(recipe).volume / mesh.volume
        print(f"  {mesh.volume / 1e6:.3f} litres, and the pages' estimate is {share:.2f} of that")
        print(*(f"  {line}" for line in solid_phrases(solid.report)), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["forms", "commissions", "columns"])
    parser.add_argument("--out", type=Path, help="keep the files in this folder")
    parser.add_argument("--only", default="", help="the commissions whose names start so")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        if "forms" in options.parts:
            forms()
        if "columns" in options.parts:
            columns(out)
        if "commissions" in options.parts:
            commissions(out, options.only)


if __name__ == "__main__":
    main()

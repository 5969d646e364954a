"""Make solids, read their files back, and check them with code that shares nothing with ours.

    python benchmarks/solids.py forms --count 100    random cube forms at 200 mm and 0.3 mm
    python benchmarks/solids.py options              a 3 m column, a panel and each making option
    python benchmarks/solids.py command              `venustas export --solid`, from start to exit

All stand on a foot or pads if they need them, as an export does by default. The command uses every
core. The others make each solid on one thread in a fresh process, whose time includes starting,
loading the compiled kernels and writing the files. trimesh checks the topology, and the IPC Toolkit
looks for self-intersections. With --out, the files and the pictures are kept.
"""

import argparse
import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from scale import sized

from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.recipes.defaults import default_space
from venustas.forms.recipes.recipe import Recipe
from venustas.forms.solid import (
    SolidOptions,
    estimated_measures,
    make_solid,
    solid_files,
    solid_measures,
    solid_picture,
)

SECONDS, GIGABYTES, FILE_MEGABYTES = 30, 4, 100
KINDS = "plain", "ornamented", "skewed", "twisted"  # of cube; the last two have no mirror plane
OPTIONS = {
    "column-3m": ("column", SolidOptions(size=3000)),
    "column-3m-pieces": ("column", SolidOptions(size=3000, bed=(1200, 1200, 400), core=40)),
    "column-3m-slices": ("column", SolidOptions(size=3000, sheet=10, core=40)),
    "panel": ("panel", SolidOptions(size=200)),
    "min-wall": ("cube", SolidOptions(size=200, min_wall=4)),
    "foot": ("cube", SolidOptions(size=200, foot=20)),
    "hollow": ("cube", SolidOptions(size=200, hollow=2)),
    "core": ("cube", SolidOptions(size=200, core=12)),
    "bed": ("cube", SolidOptions(size=200, bed=(120, 120, 120))),
    "everything": ("cube", SolidOptions(size=200, foot=20, hollow=3, core=8, bed=(220, 220, 100))),
}


def drawn(kind: str, seed: int) -> Recipe:
    """A random cube of one of the KINDS, a plain form of another cage, or one of a cage file."""
    rng = np.random.default_rng(seed)
    if Path(kind).suffix:
        from venustas.library.cages import cage_from

        cage = cage_from({"cage": kind})
    else:
        cage = builtin_cage("cube" if kind in KINDS else kind)
    if kind == "skewed":
        cage = Cage.checked(cage.vertices + rng.normal(0, 0.08, (8, 3)), cage.faces)
    space = default_space(cage, ornament=kind in KINDS[1:] or cage.name is None)
    recipe = space.recipe(space.draw(rng, 1)[0])
    if kind == "twisted":
        data = recipe.to_json()
        data["ornament"] = data.get("ornament", {}) | {"twist": round(rng.uniform(0.1, 0.4), 2)}
        recipe = Recipe.from_json(data)
    return recipe


def make(kind: str, seed: int, options: SolidOptions, out: Path) -> dict[str, Any]:
    """Runs in a process of its own, so that the peak memory is this solid's."""
    from skimage.metrics import structural_similarity

    from venustas.forms.io.picturefile import BACKGROUND, png_bytes
    from venustas.forms.rendering.render import render
    from venustas.forms.rendering.view import default_view

    recipe = drawn(kind, seed)
    solid = make_solid(recipe, replace(options, stands=True), threads=1)
    files = solid_files(solid, str(out))
    slices = solid_files(solid, str(out.with_suffix(".svg"))) if options.sheet else []
    for name, write in files + slices:
        with Path(name).open("wb") as file:
            write(file)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    result = {
        "cpu_s": time.process_time(),
        "finished": time.time(),
        "gb": peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024),
        "files": [name for name, _ in files],
        "report": asdict(solid.report),
    }

    view = default_view(recipe.cage)
    form, made = render(recipe, view).picture, solid_picture(solid, view)
    out.with_suffix(".png").write_bytes(png_bytes(np.hstack([form, made])))
    in_form, in_made = form > BACKGROUND + 4, made > BACKGROUND + 4
    _, similarity = structural_similarity(form, made, full=True)
    estimated_measures(recipe, options.size or 1)
    start = time.process_time()
    estimate = estimated_measures(recipe, options.size or 1)
    estimated = time.process_time()
    solid_measures(recipe, options.size or 1, threads=1)
    return result | {
        "estimate": asdict(estimate),
        "estimate_ms": 1000 * (estimated - start),
        "measures_s": time.process_time() - estimated,
        "outline_overlap": (in_form & in_made).sum() / (in_form | in_made).sum(),
        "grey_error": np.abs(form.astype(int) - made)[in_form | in_made].mean(),
        "ssim": similarity[in_form | in_made].mean(),
    }


def faults_of(path: Path, options: SolidOptions, is_piece: bool) -> list[str]:
    """What is wrong with an STL file. Corners are joined only where they are exactly equal."""
    import ipctk
    import trimesh

    ipctk.set_num_threads(1)
    soup = trimesh.load_mesh(path, process=False)
    corners = (soup.vertices.astype(np.float32) + np.float32(0)).view("V12").ravel()
    _, first, number = np.unique(corners, return_index=True, return_inverse=True)
    mesh = trimesh.Trimesh(soup.vertices[first], number[soup.faces], process=False)
    points = np.array(mesh.vertices)
    collisions = ipctk.CollisionMesh(points, mesh.edges_unique, mesh.faces)
    checks = {
        "not watertight": mesh.is_watertight and mesh.is_winding_consistent,
        "inside out": mesh.volume > 0,
        "triangles without area": mesh.area_faces.min() > 0,
        "passes through itself": not ipctk.has_intersections(collisions, points),
        "file too large": path.stat().st_size <= FILE_MEGABYTES * 1e6,
    }
    if is_piece:
        checks["larger than the bed"] = (mesh.extents <= options.bed).all()
    else:
        checks["several bodies"] = mesh.body_count == 1
        checks["wrong size"] = abs(mesh.extents.max() - options.size) < 0.01
    return [fault for fault, is_fine in checks.items() if not is_fine]


def measure(name: str, kind: str, seed: int, options: SolidOptions, folder: Path) -> dict[str, Any]:
    start = time.time()
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        result = pool.submit(make, kind, seed, options, folder / f"{name}.stl").result()
    files = [Path(file) for file in result.pop("files")]
    result["wall_s"] = result.pop("finished") - start
    result["file_mb"] = max(file.stat().st_size for file in files) / 1e6
    faults = {fault for file in files for fault in faults_of(file, options, len(files) > 1)}
    faults |= {"too much memory"} if result["gb"] > GIGABYTES else set()
    faults |= {"wall too thin"} if is_too_thin(result["report"]) else set()
    faults |= {"too slow"} if result["wall_s"] > SECONDS else set()
    return {"name": name, "faults": sorted(faults), **result}


def command(name: str, kind: str, seed: int, options: SolidOptions, folder: Path) -> dict[str, Any]:
    """The export at that size, with every other option left alone."""
    form, out = folder / f"{name}.json", folder / f"{name}.stl"
    form.write_text(drawn(kind, seed).to_text())
    words = ["export", form, out, "--solid", "--size", f"{options.size}mm", "--force", "--json"]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.time()
    done = subprocess.run(
        [sys.executable, "-m", "venustas", *words], capture_output=True, check=True
    )
    seconds, after = time.time() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    report, faults = json.loads(done.stdout), faults_of(out, options, False)
    return {
        "name": name,
        "faults": faults + ["wall too thin"] * is_too_thin(report),
        "wall_s": round(seconds, 2),
        "cpu_s": round(sum(after[:2]) - sum(before[:2]), 2),
        **{key: report[key] for key in ("triangles", "thinnest_wall_mm", "has_foot")},
    }


def is_too_thin(report: dict[str, Any]) -> bool:
    return any("under the minimum" in line for line in report["warnings"])


def summarise(results: list[dict[str, Any]]) -> None:
    print(f"{sum(not one['faults'] for one in results)} of {len(results)} pass")
    keys = "wall_s", "cpu_s", "gb", "file_mb", "outline_overlap", "grey_error", "ssim"
    columns = {key: [one[key] for one in results] for key in (*keys, "estimate_ms", "measures_s")}
    reports = [one["report"] for one in results]
    columns["thinnest / minimum wall"] = [r["thinnest_wall_mm"] / r["min_wall_mm"] for r in reports]
    pairs = [(one["estimate"], one["report"]) for one in results]
    for key in ("volume_mm3", "thinnest_neck_mm"):
        columns[f"estimated / true {key}"] = [guess[key] / truth[key] for guess, truth in pairs]
    columns["estimated / true height"] = [a["height_mm"] / b["size_mm"][2] for a, b in pairs]
    print(f"{'':36}{'least':>9}{'10%':>9}{'median':>9}{'90%':>9}{'most':>9}")
    for key, values in columns.items():
        print(f"{key:36}", *(f"{v:8.3f}" for v in np.percentile(values, [0, 10, 50, 90, 100])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["forms", "options", "command"])
    parser.add_argument("--kinds", nargs="+", default=["plain"], help=f"{KINDS}, or cage files")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seed", type=int, default=8000, help="the first form's")
    parser.add_argument("--only", nargs="+", choices=OPTIONS, default=list(OPTIONS))
    parser.add_argument("--out", type=Path)
    args = parser.parse_args()
    cases = [(name, OPTIONS[name][0], args.seed, OPTIONS[name][1]) for name in args.only]
    if args.what != "options":
        options = SolidOptions(size=sized(200, 30), detail=0.3)
        seeds = range(args.seed, args.seed + args.count)
        cases = [
            (
                f"{kind}-cube-{seed}" if kind in KINDS else f"{Path(kind).stem}-{seed}",
                kind,
                seed,
                options,
            )
            for kind in args.kinds
            for seed in seeds
        ]

    with tempfile.TemporaryDirectory() as scratch:
        make("cube", 0, SolidOptions(size=20, detail=0.2, min_wall=1), Path(scratch, "compile.stl"))
    results = []
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            folder = args.out or Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            results.append((command if args.what == "command" else measure)(*case, folder))
        print(json.dumps(results[-1]), flush=True)
    if args.what == "forms":
        summarise(results)


if __name__ == "__main__":
    main()

"""Time what a client is shown, on the commissions and a cube.

    python benchmarks/photos.py                     each at its default size
    python benchmarks/photos.py --only cube.png --out pictures

Times are on the clock and then of processor time, and leave out Python's start.
"""

import argparse
import tempfile
import time
from pathlib import Path

from scale import sized

import venustas

DATA = Path(__file__).parents[1] / "data"
CUBE = DATA / "recipes/cube.json"
VASE, SHADE, TILE, *COLUMNS = (
    DATA / f"commissions/{name}.json"
    for name in ("vase", "shade", "tile", "column-1", "column-2", "column-3")
)
CASES = {
    "cube.png": (CUBE, {"photo": True}),
    "columns.png": (COLUMNS[0], {"beside": COLUMNS[1:], "material": "stone", "figure": True}),
    "capital.png": (COLUMNS[2], {"material": "bronze", "close_up": True}),
    "vase.png": (VASE, {"material": "porcelain"}),
    "shade.png": (SHADE, {"lit": True}),
    "wall.png": (TILE, {"photo": True}),
    "grey-film.webp": (CUBE, {}),
    "film.webp": (VASE, {"material": "porcelain"}),
    "vase.glb": (VASE, {"material": "porcelain"}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--size", default=sized(None, "32"), help="of photos and films")
    parser.add_argument("--out", type=Path, help="keep the files in this folder")
    args = parser.parse_args()
    for name in args.only:
        recipe, options = CASES[name]
        with tempfile.TemporaryDirectory() as scratch:
            out, size = Path(args.out or scratch, name), None if ".glb" in name else args.size
            clock, processor = time.perf_counter(), time.process_time()
            venustas.export(recipe, out, size=size, levels=sized(None, 3), **options)
            clock, processor = time.perf_counter() - clock, time.process_time() - processor
            print(f"{name}: {clock:.0f} s, {processor:.0f} s, {out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

"""Draw the unlabelled forms for pretraining, and show each to the teacher.

    uv run python scripts/examples.py FOLDER [--kinds KIND ...]

Each chunk goes to a file of its own, and those that exist are kept, so the work can be stopped,
continued or shared between processes. No vote or rating, real or simulated, takes part.
"""

import argparse
import zlib
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from venustas.forms.elements.kinds import element_cage
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.measures import measure
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.render import draft_with_detail, render
from venustas.forms.rendering.view import View, default_view
from venustas.forms.subdivision.mesh import subdivide
from venustas.models.teacher import PATCH, Teacher, summary, teacher_input

# Chunks of each kind. A blob stands in for users' cages.
MIX = {"cube": 120, "plain cube": 120, "panel": 16, "plain panel": 4}
MIX |= dict.fromkeys(("torus", "tetrahedron", "octahedron", "dodecahedron", "icosahedron"), 8)
MIX |= {f"plain {name}": 2 for name in MIX if MIX[name] == 8 and " " not in name}
MIX |= {"blob": 12, "plain blob": 6, "baluster": 4, "plain baluster": 8}
MIX |= {"column": 32, "tile": 14, "vase": 14, "shade": 12, "turning": 2}
MIX |= dict.fromkeys(("plain column", "plain tile", "plain vase", "plain shade"), 2)
SIDES = dict.fromkeys(("column", "vase", "shade", "turning"), (4, 6, 8, 12, 16)) | {"tile": (4, 6)}


def blob(rng):
    space = default_space(builtin_cage("cube"), levels=int(rng.integers(2, 4)), ornament=False)
    mesh = subdivide(space.recipe_with(space.recipe(space.draw(rng, 1)[0]).weights * 0.2))
    bent = mesh.vertices + 0.5 * np.sin(mesh.vertices @ rng.normal(0, 2, (3, 3)) + rng.random(3))
    return Cage.checked(bent * rng.uniform(0.7, 1.3, 3), mesh.faces.tolist())


def scene(kind, rng):
    name, ornament = kind.removeprefix("plain "), not kind.startswith("plain ")
    if name == "blob":
        return default_space(blob(rng), levels=5, ornament=ornament), View(30, 20)
    if name in SIDES:
        given = {"sides": int(rng.choice(SIDES[name]))} if rng.random() < 0.4 else {}
        cage = element_cage(name, **given)
    else:
        cage = builtin_cage("column" if name == "baluster" else name)
    return default_space(cage, ornament=ornament), default_view(cage)


def recipe_from(space, rng):
    """Most are as a library's. The rest go to the ranges' ends and beyond, as search does."""
    if rng.random() < 0.7:
        return space.recipe(space.draw(rng, 1)[0])
    drawn = space.recipe(np.rint(255 * rng.beta(0.6, 0.6, space.size)).astype(np.uint8))
    centre = (space.low + space.high) / 2
    weights = centre + (drawn.weights - centre) * rng.uniform(0.7, 1.2)
    return space.recipe_with(weights, drawn.ornament)


def layout(planes):
    """A coarse copy of each of the (rows, columns, k) planes."""
    images = (Image.fromarray(plane) for plane in np.moveaxis(planes, -1, 0))
    return np.ravel([image.resize((12, 12), Image.Resampling.BOX) for image in images]) / 255


def spread(planes, inside):
    """Each plane's histogram, and how much it changes across and down at four scales."""
    shares = [np.bincount(values // 16, minlength=16) for values in planes[inside].T]
    parts, planes = [np.sqrt(np.ravel(shares) / max(inside.sum(), 1))], planes / np.float32(255)
    for _ in range(4):
        for axis in (0, 1):
            both = np.delete(inside, 0, axis) & np.delete(inside, -1, axis)
            changes = np.abs(np.diff(planes, axis=axis))[both]
            parts.append(0.25 * np.log(changes.sum(axis=0) / max(both.sum(), 1) + 0.01))
        planes = (planes[::2, ::2] + planes[1::2, ::2] + planes[::2, 1::2] + planes[1::2, 1::2]) / 4
        inside = inside[::2, ::2] & inside[1::2, 1::2]
    return np.concatenate(parts)


def example(recipe, view, teacher):
    """One form's inputs, and all that a network is to tell from them."""
    seen = render(recipe, view, samples=1)  # all that is taken from it is much smaller
    shown = teacher_input(Image.fromarray(seen.picture))
    tokens = teacher.tokens(shown)
    patches = tokens[1:].reshape(shown.shape[0] // PATCH // 2, 2, -1, 2, tokens.shape[1])
    greys = seen.input.astype(np.float32)
    mirrors = [np.abs(greys - flipped).mean() / 64 for flipped in (greys[::-1], greys[:, ::-1])]
    return {
        "detail": seen.detail,
        "draft": draft_with_detail(recipe, view)[1],
        "maps": seen.maps,
        "teacher": summary(tokens),
        "patches": patches.mean(axis=(1, 3)).astype(np.float16),
        "layout": layout(seen.maps),
        "spread": spread(seen.maps, seen.maps[..., 2:].min(axis=-1) > 20),
        "texture": np.append(spread(seen.detail[..., None], seen.detail >= 0), mirrors),
        "measures": np.array(list(measure(seen.input).values())),
    }


def write_chunk(path, kind, count, teacher):
    rng = np.random.default_rng([2027, zlib.crc32(path.stem.encode())])
    space, view = scene(kind, rng)
    rows = [example(recipe_from(space, rng), view, teacher) for _ in range(count)]
    with path.with_suffix(".partial").open("wb") as file:
        np.savez(file, **{name: [row[name] for row in rows] for name in rows[0]})
    path.with_suffix(".partial").rename(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kinds", nargs="+", choices=list(MIX), default=list(MIX))
    parser.add_argument("--chunk", type=int, default=64, help="forms in each")
    parser.add_argument("--most", type=int, default=1000, help="chunks of any one kind")
    parser.add_argument("--precision", choices=("bfloat16", "float32"), default="bfloat16")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    teacher = Teacher(args.precision)
    chunks = [(k, kind) for kind in args.kinds for k in range(min(MIX[kind], args.most))]
    for number, kind in tqdm(sorted(chunks, key=lambda one: one[0] / MIX[one[1]]), disable=None):
        if not (path := args.folder / f"{kind} {number}.npz").exists():
            write_chunk(path, kind, args.chunk, teacher)


if __name__ == "__main__":
    main()

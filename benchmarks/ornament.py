"""What the default ranges with ornament give, and sheets for labelling them blind.

    uv run python benchmarks/ornament.py [CAGE ...]
    uv run python benchmarks/ornament.py --blind OUT FIRST SECOND [--pairs]

The first prints how often each ornament comes, how much each byte shows, whether nearby bytes give
nearby pictures, and how well drafts agree with pictures. The second mixes two folders of PNGs into
numbered sheets, singly or side by side, and writes which is which to OUT/key.json. Label first.
"""

import argparse
import json
from collections import Counter
from itertools import compress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scale import LEVELS, sized

from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.io.picturefile import BACKGROUND
from venustas.forms.recipes.controls import CARVING, SWITCHES
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.render import draft, render
from venustas.forms.rendering.view import default_view

SHEET = 1980, 1320  # pixels


def apart(a, b):
    """The root mean square difference, in grey levels."""
    return float(np.sqrt(np.mean((a.astype(float) - b) ** 2)))


def census(space, rng):
    recipes = [space.recipe(point) for point in space.draw(rng, sized(4000, 10))]
    shares = (f"{name} {np.mean([r.uses(name) for r in recipes]):.0%}" for name in SWITCHES)
    print("  forms with", ", ".join(shares))
    for title, names in (
        ("ornaments", (*CARVING, "twist")),
        ("counting creases and locks", SWITCHES),
    ):
        counts = sorted(Counter(sum(map(r.uses, names)) for r in recipes).items())
        print(f"  {title}:", ", ".join(f"{k} on {n / len(recipes):.0%}" for k, n in counts))


def visibility(space, view, rng):
    """Each byte of the first set goes from 0 to 255, on forms whose bytes turn its ornament on."""
    slots, changes = list(compress(space.slots, space.free)), {}
    for slot in list(dict.fromkeys(slots))[: sized(None, 2)]:
        k, found = slots.index(slot), []
        while len(found) < sized(15, 1):
            ends = np.repeat(space.draw(rng, 1), 2, axis=0)
            ends[:, k] = 0, 255
            low, high = map(space.recipe, ends)
            if low.id != high.id:
                found.append(apart(render(low, view).picture, render(high, view).picture))
        changes[f"{slot.level}.{slot.name}" if slot.level else slot.name] = np.median(found)
    weakest = sorted(changes, key=changes.get)[:4]
    print("  weakest bytes, in grey levels:", ", ".join(f"{n} {changes[n]:.1f}" for n in weakest))


def nearness(space, view, rng):
    points = space.draw(rng, sized(100, 2))
    pictures = [draft(space.recipe(point), view) for point in points]
    for step in (1, 4, 16, 256):
        moved = np.clip(points + step * rng.choice([-1, 1], points.shape), 0, 255)
        others = space.draw(rng, len(points)) if step == 256 else moved.astype(np.uint8)
        gaps = [
            apart(a, draft(space.recipe(b), view)) for a, b in zip(pictures, others, strict=True)
        ]
        title = "another form" if step == 256 else f"every byte moved by {step}"
        print(f"  {title}: median {np.median(gaps):.1f}, largest {max(gaps):.1f} grey levels")
    real = [render(space.recipe(point), view).input for point in points]
    gaps = list(map(apart, pictures, real))
    print(f"  draft against picture: median {np.median(gaps):.1f}, largest {max(gaps):.1f}")


def blind_sheets(out, folders, in_pairs, rng):
    lists = [[(n, path) for path in sorted(one.glob("*.png"))] for n, one in enumerate(folders)]
    lists = [[one[k] for k in rng.permutation(len(one))] for one in lists]
    if in_pairs:
        order = [one for pair in zip(*lists, strict=False) for one in pair[:: rng.choice([1, -1])]]
    else:
        order = [(lists[0] + lists[1])[k] for k in rng.permutation(sum(map(len, lists)))]
    with Image.open(order[0][1]) as first:
        height = 990 if first.height > first.width else 495 if in_pairs else 330
        width = height * first.width // first.height
    columns, rows = SHEET[0] // width // 2 * 2, (SHEET[1] + 200 * in_pairs) // height
    out.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(order), columns * rows):
        sheet = Image.new("L", (columns * width, rows * height), BACKGROUND)
        for k, (_, path) in enumerate(order[start : start + columns * rows]):
            place, number = (k % columns * width, k // columns * height), start + k
            with Image.open(path) as picture:
                sheet.paste(picture.resize((width, height), Image.Resampling.LANCZOS), place)
            label = f"{number // 2}{'ab'[number % 2]}" if in_pairs else str(number)
            ImageDraw.Draw(sheet).text(place, label, fill=255, font_size=18)
        sheet.save(out / f"{start // (columns * rows)}.jpg", quality=92)
    (out / "key.json").write_text(json.dumps([[n, path.name] for n, path in order]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cages", nargs="*", default=["cube"])
    parser.add_argument("--blind", nargs=3, type=Path, metavar=("OUT", "FIRST", "SECOND"))
    parser.add_argument("--pairs", action="store_true")
    options, rng = parser.parse_args(), np.random.default_rng()
    if options.blind:
        blind_sheets(options.blind[0], options.blind[1:], options.pairs, rng)
        return
    for name in options.cages:
        cage = builtin_cage(name)
        space, view = default_space(cage, LEVELS, ornament=True), default_view(cage)
        print(f"{name}: {space.size} bytes")
        census(space, rng)
        visibility(space, view, rng)
        nearness(space, view, rng)


if __name__ == "__main__":
    main()

"""Pretrain the judge's network on unlabelled forms.

    uv run python scripts/pretrain.py models/pretrained.npz

From the 64×64 picture (or the maps) the network learns to predict summaries of the maps, the
picture's texture, the measures, and the first levels' weights. It also learns to answer alike for
a draft and for the real picture. No vote, real or simulated, takes part.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from tqdm import tqdm

from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.geometry.cage import Cage
from venustas.forms.measures import measure
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering.render import down_sampled, draft_with_maps, render
from venustas.forms.rendering.view import View, default_view
from venustas.forms.subdivision.mesh import subdivide
from venustas.models.network import Network, build_networks, load_keras, named_weights

# What each run of 25 chunks holds. A blob stands in for users' cages, a texture for their pictures.
MIX = ["cube"] * 14 + ["column", "texture"] * 2 + ["texture", "panel", "blob", "torus"]
MIX += ["tetrahedron", "dodecahedron", "icosahedron"]
# Each group's features: principal components, or the values themselves where they are as few.
GROUPS = {"layout": 64, "spread": 32, "texture": 24, "measures": 13, "weights": 21}
BATCHES = {"square": 48, "tall": 4, "maps": 6, "twins": 4}


def blob(rng):
    space = default_space(builtin_cage("cube"), levels=int(rng.integers(2, 4)), ornament=False)
    mesh = subdivide(space.recipe_with(space.recipe(space.draw(rng, 1)[0]).weights * 0.2))
    bent = mesh.vertices + 0.5 * np.sin(mesh.vertices @ rng.normal(0, 2, (3, 3)) + rng.random(3))
    return Cage.checked(bent * rng.uniform(0.7, 1.3, 3), mesh.faces.tolist())


def texture(rng):
    """Noise of a random grain, which may be posterised, mirrored, tiled and blocky."""
    size = int(rng.integers(8, 96))
    noise = ndimage.gaussian_filter(
        rng.normal(size=(size, size)), rng.exponential(1.2, 2), mode="wrap"
    )
    if rng.random() < 0.3:
        period = int(rng.integers(2, size // 2))
        noise = np.tile(noise[:period, :period], (size, size))[:size, :size]
    for mirror in (np.fliplr, np.flipud, np.transpose):
        if rng.random() < 0.45:
            noise = noise + mirror(noise)
    if rng.random() < 0.4:
        radius = np.hypot(*np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j])
        noise = noise + noise.std() * rng.normal(0, 3) * radius
    noise = (noise - noise.mean()) / (noise.std() + 1e-9) + rng.normal(0, 0.6)
    low, high = rng.uniform(0, 0.2), rng.uniform(0.7, 1)
    greys = low + (high - low) * (0.5 + np.tanh(noise * np.exp(rng.uniform(-1, 5))) / 2)
    image = Image.fromarray((greys * 255).astype(np.uint8))
    return down_sampled(np.asarray(image.resize((256, 256), rng.choice([0, 0, 3]))), 4)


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


def examples(number, count):
    """One chunk of inputs, each with its targets. A target that does not apply is left out."""
    rng, kind = np.random.default_rng([2027, number]), MIX[number % len(MIX)]
    if kind != "texture":
        cage = blob(rng) if kind == "blob" else builtin_cage(kind)
        space = default_space(cage, levels=5 if kind == "blob" else None, ornament=False)
        view = View(30, 20) if kind == "blob" else default_view(cage)
    rows = []
    for k in range(count):
        if kind == "texture":
            row = {"picture": texture(rng)}
        else:
            # Past the default ranges too, where search and edited ranges lead.
            centre, drawn = (space.low + space.high) / 2, space.recipe(space.draw(rng, 1)[0])
            recipe = space.recipe_with(centre + (drawn.weights - centre) * rng.uniform(0.8, 1.3))
            picture, maps = draft_with_maps(recipe, view)
            inside = maps[..., 2:].min(axis=-1) > 20
            row = {"picture": picture, "layout": layout(maps), "spread": spread(maps, inside)}
            if kind == "cube":
                row["weights"] = recipe.weights[0, :3].ravel()
            if k % 4 == 0 and kind != "column":
                row["maps"] = maps
            if k % 32 == 0 and kind != "column":
                row["twins"] = np.stack([picture, render(recipe, view).input], axis=-1)
        greys = row["picture"].astype(np.float32)
        mirrors = [np.abs(greys - flipped).mean() / 64 for flipped in (greys[::-1], greys[:, ::-1])]
        row["texture"] = np.append(spread(row["picture"][..., None], greys >= 0), mirrors)
        row["measures"] = np.array(list(measure(row["picture"]).values()))
        rows.append(row)
    return rows


def targets_of(rows):
    """Each group with a mean variance of 1, and NaN where an example has none."""
    columns = []
    for name, size in GROUPS.items():
        known = np.array([row[name] for row in rows if name in row], np.float32)
        known -= known.mean(axis=0)
        if known.shape[1] == size:
            known = np.clip(known / np.maximum(known.std(axis=0), 1e-6), -5, 5)
        else:
            variances, axes = np.linalg.eigh(np.cov(known.T))
            # Partly whitened, so that the fine components are learnt too.
            known = known @ (axes[:, ::-1][:, :size] * variances[::-1][:size] ** -0.3)
            known /= known.std()
        columns.append(np.full((len(rows), size), np.nan, np.float32))
        columns[-1][[name in row for row in rows]] = known
    return np.hstack(columns)


def train(rows, steps):
    keras = load_keras()
    ops, rng, targets = keras.ops, np.random.default_rng(0), targets_of(rows)
    keras.utils.set_random_seed(0)
    networks = build_networks(targets.shape[1])
    for row in rows:
        row["square" if row["picture"].shape == (64, 64) else "tall"] = row["picture"][..., None]
    data, inputs, outputs = {}, {}, {}
    for name in BATCHES:
        greys = np.array([row[name] for row in rows if name in row])
        data[name] = greys, targets[[name in row for row in rows]]
        inputs[name] = keras.Input(greys.shape[1:], dtype="uint8", name=name)
        x, network = (
            ops.cast(inputs[name], "float32"),
            networks["maps" if name == "maps" else "picture"],
        )
        outputs[name] = network(x[..., :1]) - network(x[..., 1:]) if name == "twins" else network(x)

    def error(wanted, got):
        return ops.mean(ops.where(ops.isnan(wanted), 0.0, got - ops.nan_to_num(wanted)) ** 2)

    def batches(held_out):
        while True:
            picks = {}
            for name, (greys, _) in data.items():
                cut = max(len(greys) // 40, 1)
                picks[name] = rng.integers(
                    *((0, cut) if held_out else (cut, len(greys))), BATCHES[name]
                )
            yield tuple({name: data[name][k][picks[name]] for name in data} for k in (0, 1))

    model = keras.Model(inputs, outputs)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - steps // 40, warmup_target=1.5e-3, warmup_steps=steps // 40
    )
    model.compile(
        keras.optimizers.AdamW(rate, weight_decay=0.05, global_clipnorm=1.0),
        dict.fromkeys(outputs, error) | {"twins": lambda _, gap: ops.mean(gap**2)},
        loss_weights={"square": 1.0, "tall": 0.08, "maps": 0.1, "twins": 3.0},
    )
    model.fit(
        batches(False),
        steps_per_epoch=steps // 10,
        epochs=10,
        validation_data=batches(True),
        validation_steps=min(steps // 10, 20),
        shuffle=False,
        verbose=2,
    )
    return {name: variable.numpy() for name, variable in named_weights(networks).items()}


def balanced(weights, rows):
    """Scale the outputs so that among cubes the groups vary alike, the weights' less."""
    cubes = np.array([row["picture"] for row in rows if "weights" in row][:2000])
    variances = Network(weights, "picture").features(cubes).var(axis=0)
    groups = np.split(variances, np.cumsum(list(GROUPS.values()))[:-1])
    shares = [
        (0.3 if name == "weights" else 1) / one.sum()
        for name, one in zip(GROUPS, groups, strict=True)
    ]
    scale = np.sqrt(np.repeat(shares, list(GROUPS.values())))
    return {
        name: (array * scale if name.startswith("features.") else array).astype(np.float16)
        for name, array in weights.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--chunks", type=int, default=498, help="each of one kind of form")
    parser.add_argument("--chunk", type=int, default=64, help="examples in each")
    parser.add_argument("--steps", type=int, default=12_000)
    args = parser.parse_args()
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        chunks = tqdm(
            pool.map(partial(examples, count=args.chunk), range(args.chunks)),
            total=args.chunks,
            disable=None,
        )
        rows = [row for chunk in chunks for row in chunk]
    np.savez_compressed(args.out, **balanced(train(rows, args.steps), rows))


if __name__ == "__main__":
    main()

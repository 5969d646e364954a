"""Pretrain the judge's network on unlabelled forms.

    KERAS_BACKEND=jax python scripts/pretrain.py models/pretrained.npz

From the 64×64 picture (or the maps) the network learns to predict four groups of numbers: what
DINOv2-small (Meta AI, Apache 2.0) sees in the large picture, summaries of the maps, the measures,
and the first levels' weights. It also learns to answer alike for a draft and for the real picture.
No vote, real or simulated, takes part. It needs torch and transformers, and is meant for a GPU.
"""

import argparse
import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from venustas.forms.builtin import builtin_cage
from venustas.forms.cage import Cage
from venustas.forms.defaults import default_space
from venustas.forms.measures import measure
from venustas.forms.mesh import subdivide
from venustas.forms.render import down_sampled, draft, render
from venustas.forms.view import View, default_view
from venustas.models.network import build_networks, load_keras, named_weights

# What each run of 25 chunks holds. A blob stands in for users' cages, a texture for their pictures.
MIX = ["cube"] * 13 + ["column", "panel", "texture"] * 2 + ["texture", "blob", "torus"]
MIX += ["tetrahedron", "dodecahedron", "icosahedron"]
CHUNK = 64
GROUPS = {"teacher": 96, "maps": 96, "measures": 13, "weights": 21}  # features in each
BATCHES = {"square": 448, "tall": 48, "maps": 96}


def blob(rng):
    space = default_space(builtin_cage("cube"), levels=int(rng.integers(2, 4)))
    mesh = subdivide(space.recipe_with(space.recipe(space.draw(rng, 1)[0]).weights * 0.2))
    bent = mesh.vertices + 0.3 * np.sin(mesh.vertices @ rng.normal(0, 1.5, (3, 3)) + rng.random(3))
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
    return np.asarray(image.resize((256, 256), rng.choice([0, 0, 3])))


def map_summary(maps):
    """Each map's histogram, and its coarse layout."""
    inside = maps[maps[..., 2:].min(axis=-1) > 20].reshape(-1, 5)
    shares = [np.bincount(values // 16, minlength=16) / max(len(inside), 1) for values in inside.T]
    coarse = [
        Image.fromarray(maps[..., k]).resize((12, 12), Image.Resampling.BOX) for k in range(5)
    ]
    return np.concatenate([np.sqrt(shares).ravel() * 2, np.ravel(coarse) / 255])


def examples(number):
    """One chunk of pictures and the targets that need no teacher."""
    rng, kind = np.random.default_rng([2027, number]), MIX[number % len(MIX)]
    if kind != "texture":
        cage = blob(rng) if kind == "blob" else builtin_cage(kind)
        space = default_space(cage, levels=5 if kind == "blob" else None)
        view = View(30, 20) if kind == "blob" else default_view(cage)
    rows = []
    for k in range(CHUNK):
        row = {"maps": np.full(800, np.nan), "weights": np.full(21, np.nan)}
        if kind == "texture":
            large = texture(rng)
            row["draft"] = down_sampled(large, 4)
        else:
            # Past the default ranges too, where search and edited ranges lead.
            centre, drawn = (space.low + space.high) / 2, space.recipe(space.draw(rng, 1)[0])
            recipe = space.recipe_with(centre + (drawn.weights - centre) * rng.uniform(0.75, 1.4))
            rendering = render(recipe, view.resized(max(view.width, view.height) // 2))
            large, row["draft"] = rendering.picture, draft(recipe, view)
            row["maps"] = map_summary(rendering.maps)
            if kind == "cube":
                row["weights"] = recipe.weights[0, :3].ravel()
            if k % 4 == 0 and kind != "column":
                row["map_input"] = draft(recipe, view, maps=True)
        row["input"] = down_sampled(large, 4)
        row["measures"] = np.array(list(measure(row["input"]).values()))
        rows.append(row | {"large": large})
    return rows


def gather(seconds, teacher_name):
    """As many examples as all cores make in that time, with the teacher's features."""
    import torch
    from transformers import AutoModel

    device = "cuda" if torch.cuda.is_available() else "cpu"
    dtype = torch.float16 if device == "cuda" else torch.float32
    teacher = AutoModel.from_pretrained(teacher_name).to(device, dtype).eval()
    examples(0)  # compile once, before the workers start
    rows, end = [], time.time() + seconds
    with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as pool, torch.no_grad():
        for chunk in pool.map(examples, range(10_000)):
            large = torch.tensor(np.stack([row.pop("large") for row in chunk]), device=device)
            greys = torch.nn.functional.interpolate(
                large[:, None] / 255, scale_factor=7 / 8, mode="bilinear", antialias=True
            )
            tokens = teacher(((greys - 0.45) / 0.226).expand(-1, 3, -1, -1).to(dtype))[0]
            seen = torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1).float().cpu().numpy()
            rows += [row | {"teacher": one} for row, one in zip(chunk, seen, strict=True)]
            if time.time() > end and len(rows) >= CHUNK * len(MIX):
                pool.shutdown(cancel_futures=True)
                return rows
    return rows


def targets_of(rows):
    """Each group as principal components of mean variance 1. NaN where an example has none."""
    columns = []
    for name, size in GROUPS.items():
        values = np.array([row[name] for row in rows], np.float32)
        known = values[~np.isnan(values[:, 0])]
        values -= known.mean(axis=0)
        if values.shape[1] == size:
            columns.append(np.clip(values / np.maximum(known.std(axis=0), 1e-6), -5, 5))
            continue
        variances, axes = np.linalg.eigh(np.cov(known.T))
        # Partly whitened, so that the fine components are learnt too.
        components = values @ (axes[:, ::-1][:, :size] * variances[::-1][:size] ** -0.3)
        columns.append(components / np.sqrt(np.nanmean(components**2)))
    return np.hstack(columns).astype(np.float32)


def train(rows, targets, steps):
    keras = load_keras()
    ops, rng = keras.ops, np.random.default_rng(0)
    keras.utils.set_random_seed(0)
    networks = build_networks(targets.shape[1])
    chosen = {
        "square": [k for k, row in enumerate(rows) if row["input"].shape == (64, 64)],
        "tall": [k for k, row in enumerate(rows) if row["input"].shape != (64, 64)],
        "maps": [k for k, row in enumerate(rows) if "map_input" in row],
    }
    data, inputs, outputs = {}, {}, {}
    for name, members in chosen.items():
        if name == "maps":
            greys = np.array([rows[k]["map_input"] for k in members])
        else:
            greys = np.array([np.stack([rows[k]["input"], rows[k]["draft"]], -1) for k in members])
        data[name], inputs[name] = (
            (greys, targets[members]),
            keras.Input(greys.shape[1:], dtype="uint8"),
        )
        x = ops.cast(inputs[name], "float32")
        sides = [x] if name == "maps" else [x[..., :1], x[..., 1:]]
        network = networks["maps" if name == "maps" else "picture"]
        outputs[name] = ops.stack([network(side) for side in sides], axis=1)

    def loss(wanted, got):
        mean = ops.mean(got, axis=1)
        error = ops.where(ops.isnan(wanted), 0.0, mean - ops.nan_to_num(wanted))
        return ops.mean(error**2) + 20 * ops.mean((got - mean[:, None]) ** 2)

    def batches(held_out):
        while True:
            picks = {}
            for name, (greys, _) in data.items():
                cut = len(greys) // 40
                picks[name] = rng.integers(
                    *((0, cut) if held_out else (cut, len(greys))), BATCHES[name]
                )
            yield tuple({name: data[name][k][picks[name]] for name in data} for k in (0, 1))

    model = keras.Model(inputs, outputs)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - 300, warmup_target=2e-3, warmup_steps=300
    )
    model.compile(
        keras.optimizers.AdamW(rate, weight_decay=0.1, global_clipnorm=1.0),
        dict.fromkeys(outputs, loss),
        loss_weights={"square": 1.0, "tall": 0.15, "maps": 0.15},
    )
    model.fit(
        batches(False),
        steps_per_epoch=steps // 10,
        epochs=10,
        validation_data=batches(True),
        validation_steps=5,
        verbose=2,
    )
    return networks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seconds", type=float, default=240, help="time spent making examples")
    parser.add_argument("--steps", type=int, default=20_000)
    parser.add_argument("--teacher", default="facebook/dinov2-small")
    args = parser.parse_args()
    rows = gather(args.seconds, args.teacher)
    print(f"{len(rows):,} examples", flush=True)
    networks = train(rows, targets_of(rows), args.steps)
    weights = {
        name: np.asarray(w.numpy(), np.float16) for name, w in named_weights(networks).items()
    }
    np.savez_compressed(args.out, **weights)


if __name__ == "__main__":
    main()

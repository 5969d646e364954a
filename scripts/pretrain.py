"""Pretrain one of the judge's networks on the unlabelled forms that examples.py drew.

    uv run python scripts/pretrain.py FOLDER detail models/pretrained/detail.npz

From its input the network learns to tell the teacher's features, and summaries of the maps, the
texture and the measures. It sees drafts and real pictures in turn, so it answers alike for both.
It also learns the teacher's view of each part of the picture, which is then thrown away: that gives
each form many more lessons than its summary alone.
"""

import argparse
from pathlib import Path

import numpy as np
from tqdm import trange

from venustas.forms.rendering.render import down_sampled
from venustas.models.network import Network, features_from, stages_of
from venustas.models.tensors import tensorflow

# The channels of the first layer and of each stage, the hidden layer's width, and the steps.
SHAPES = {
    "detail": ((16, 32, 64, 128, 192), 640, 8000),
    "picture": ((24, 48, 96, 128), 384, 2500),
    "maps": ((24, 48, 96, 128), 384, 1200),
}
# Each group's principal components, and its share of the loss.
GROUPS = {
    "teacher": (160, 1.0),
    "layout": (40, 0.12),
    "spread": (24, 0.08),
    "texture": (12, 0.03),
    "measures": (12, 0.03),
}
# Each group's share of the features' variance among cubes. Chosen on the tuning tastes.
SHARES = {"teacher": 1.0, "layout": 0.3, "spread": 0.3, "texture": 0.1, "measures": 0.1}
PATCH_COMPONENTS, PATCH_SHARE = 64, 0.7
BATCH, RATE, HELD_OUT = 64, 0.025, 2  # the last is the forms of each chunk that are not trained on


def principal(chunks, size):
    """A map to the components in which forms of one chunk differ, partly whitened."""
    within = np.concatenate([chunk - chunk.mean(axis=0) for chunk in chunks]).astype(np.float32)
    scale = 1 / (within.std(axis=0) + 1e-6) if within.shape[1] < 2 * size else 1
    variances, axes = np.linalg.eigh(np.cov((within * scale).T))
    axes = (axes[:, ::-1][:, :size] * np.maximum(variances[::-1][:size], 1e-9) ** -0.15).T * scale
    axes /= np.linalg.norm((within @ axes.T).std(axis=0))
    centre = np.concatenate(chunks).mean(axis=0, dtype=np.float32)
    return lambda values: ((values - centre) @ axes.T).astype(np.float32)


def inputs_of(file, kind):
    """(forms, versions, rows, columns, channels): the real picture's, and the draft's."""
    if kind == "maps":
        return file["maps"][:, None]
    both = np.stack([file["detail"], file["draft"]], axis=1)
    if kind == "picture":
        both = np.array([[down_sampled(one, 2) for one in pair] for pair in both])
    return both[..., None]


def lessons(folder, kind):
    """For each shape of frame: inputs, targets, the patches' targets, and which are held out."""
    files = [np.load(path) for path in sorted(folder.glob("*.npz"))]
    maps = {name: principal([f[name] for f in files], size) for name, (size, _) in GROUPS.items()}
    of_patches = principal([f["patches"][:2].reshape(-1, 384) for f in files], PATCH_COMPONENTS)
    frames = {}
    for file in files:
        inputs = inputs_of(file, kind)
        targets = [maps[name](file[name]) * share**0.5 for name, (_, share) in GROUPS.items()]
        patches = of_patches(file["patches"]).astype(np.float16)
        part = inputs, np.hstack(targets), patches, np.arange(len(inputs)) < HELD_OUT
        frames.setdefault(inputs.shape[2:], []).append(part)
    return [tuple(map(np.concatenate, zip(*parts, strict=True))) for parts in frames.values()]


def first_weights(kind, channels, rng):
    widths, hidden, _ = SHAPES[kind]
    shapes = {kind: (3, 3, channels, widths[0])}
    for number in range(1, len(widths)):
        shapes[f"stage{number}_0"] = 3, 3, widths[number - 1], widths[number]
        shapes[f"stage{number}_1"] = 3, 3, widths[number], widths[number]
    shapes["hidden"] = sum(widths[1:]), hidden
    shapes["features"] = hidden, sum(size for size, _ in GROUPS.values())
    shapes["patches"] = widths[3], PATCH_COMPONENTS
    shapes["context"] = widths[-1], PATCH_COMPONENTS
    weights = {}
    for name, shape in shapes.items():
        gain = 0.01 if name in ("features", "patches", "context") else 1.25
        weights[f"{name}.kernel"] = rng.normal(0, gain / np.sqrt(np.prod(shape[:-1])), shape)
        weights[f"{name}.bias"] = np.zeros(shape[-1])
    return weights


class Trainer:
    """Muon (Jordan et al., 2024) on the inner layers, and Adam on the rest."""

    def __init__(self, kind, weights, precision):
        self.tf = tf = tensorflow()
        self.kind, self.precision = kind, precision
        self.weights = {name: tf.Variable(w.astype(np.float32)) for name, w in weights.items()}
        self.moments = {
            name: [tf.Variable(tf.zeros_like(w)) for _ in range(2)]
            for name, w in self.weights.items()
        }
        self.step = tf.function(self._step, autograph=False)
        self.losses = tf.function(self._losses, autograph=False)

    def _losses(self, greys, targets, patches):
        tf, weights = self.tf, self.weights
        narrow = {name: tf.cast(w, self.precision) for name, w in weights.items()}
        stages = stages_of(narrow, self.kind, greys)
        errors = tf.reduce_mean((features_from(weights, stages) - targets) ** 2, 0)
        near, far = (tf.cast(x, tf.float32) for x in (stages[2], stages[-1]))
        context = tf.image.resize(far @ weights["context.kernel"], near.shape[1:3], "nearest")
        told = near @ weights["patches.kernel"] + weights["patches.bias"] + context
        wanted = tf.image.resize(patches, near.shape[1:3], "area")
        return errors, tf.reduce_mean(tf.reduce_sum((told - wanted) ** 2, -1))

    def _step(self, rate, *batch):
        tf = self.tf
        with tf.GradientTape() as tape:
            errors, patch_error = self._losses(*batch)
            loss = tf.reduce_sum(errors) + PATCH_SHARE * patch_error
        slopes = tape.gradient(loss, self.weights, unconnected_gradients="zero")
        slopes = dict(zip(slopes, tf.clip_by_global_norm(list(slopes.values()), 2)[0], strict=True))
        for name, weight in self.weights.items():
            slope, (mean, square) = slopes[name], self.moments[name]
            mean = mean.assign(0.9 * mean + 0.1 * slope)
            if name.startswith(("stage", "hidden")) and name.endswith("kernel"):
                move = self._orthogonal(0.9 * mean + 0.1 * slope) + 0.03 * weight
            else:
                square = square.assign(0.99 * square + 0.01 * slope**2)
                move = 0.05 * mean / (tf.sqrt(square) + 1e-8)
            weight.assign_sub(rate * move)

    def _orthogonal(self, slope):
        """The slope with all its singular values brought near 1, by Newton and Schulz."""
        tf = self.tf
        x = tf.reshape(slope, (-1, slope.shape[-1]))
        x = tf.cast(x / (tf.norm(x) + 1e-7), self.precision)
        for _ in range(4):
            gram = tf.matmul(x, x, transpose_a=True)
            x = 3.4445 * x + x @ (2.0315 * gram @ gram - 4.775 * gram)
        return tf.reshape(tf.cast(x, tf.float32), slope.shape)


def train(kind, frames, weights, steps, rate, precision):
    rng, trainer = np.random.default_rng(0), Trainer(kind, weights, precision)
    usable = [np.flatnonzero(~frame[3]) for frame in frames]
    chances = np.array(list(map(len, usable))) / sum(map(len, usable))
    for step in (bar := trange(steps, disable=None)):
        number = rng.choice(len(frames), p=chances)
        inputs, targets, patches, _ = frames[number]
        picks = rng.choice(usable[number], BATCH)
        greys = inputs[picks, rng.integers(inputs.shape[1], size=BATCH)]
        greys = np.array([np.roll(one, rng.integers(-1, 2, 2), (0, 1)) for one in greys])
        share = min((step + 1) / 60, 1, 1.25 * (1 - step / steps))
        trainer.step(np.array(rate * share, np.float32), greys, targets[picks], patches[picks])
        if (step + 1) % max(steps // 8, 1) == 0:
            bar.write(f"{step + 1}: {held_out_errors(trainer, frames[chances.argmax()])}")
    return {name: weight.numpy() for name, weight in trainer.weights.items()}


def held_out_errors(trainer, frame):
    """The share of each group's variance that is not told, in the commonest frame."""
    inputs, targets, patches = (part[frame[3]][-512:] for part in frame[:3])
    errors, patch_error = trainer.losses(inputs[:, 0], targets, patches)
    shares = (
        f"{name} {part.sum() / share:.3f}"
        for (name, (_, share)), part in zip(GROUPS.items(), by_group(errors.numpy()), strict=True)
    )
    return ", ".join([*shares, f"patches {patch_error:.3f}"])


def by_group(values):
    return np.split(values, np.cumsum([size for size, _ in GROUPS.values()])[:-1], axis=-1)


def finished(weights, kind, folder):
    """Without the patches' layers, and with each group scaled to its share among cubes."""
    weights = {k: w for k, w in weights.items() if not k.startswith(("patches", "context"))}
    paths = sorted(folder.glob("*cube ?.npz"))
    cubes = np.concatenate([inputs_of(np.load(path), kind)[:, 0] for path in paths])
    groups = by_group(Network(weights, kind).features(cubes).var(axis=0))
    scales = []
    for name, variances in zip(GROUPS, groups, strict=True):
        # Tastes follow the teacher's first components more than their variance alone would say.
        stress = np.arange(1, len(variances) + 1) ** (-0.25 if name == "teacher" else 0.0)
        scales.append(stress * np.sqrt(SHARES[name] / (variances @ stress**2 + 1e-9)))
    return {
        name: (w * np.concatenate(scales) if name.startswith("features.") else w).astype(np.float16)
        for name, w in weights.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("input", choices=list(SHAPES))
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--precision", choices=("bfloat16", "float32"), default="bfloat16")
    args = parser.parse_args()
    kind, frames = args.input, lessons(args.folder, args.input)
    weights = first_weights(kind, frames[0][0].shape[-1], np.random.default_rng(0))
    weights = train(kind, frames, weights, args.steps or SHAPES[kind][2], RATE, args.precision)
    np.savez_compressed(args.out, **finished(weights, kind, args.folder))


if __name__ == "__main__":
    main()

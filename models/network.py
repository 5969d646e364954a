"""The judge's convolutional networks, which turn a picture or maps into features.

They are small (3×3 kernels, ELU), and distilled from the teacher by scripts/pretrain.py. A network
is wholly given by its weights, whose names say how it is built:

    INPUT -> stage1_0, stage1_1 -> stage2_0, stage2_1 -> ...     each `_0` halves the resolution
                        |                     |
                       mean                  mean      ... -> hidden -> features
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .tensors import Graphs, tensorflow

BATCH = 8


def stages_of(weights: Mapping[str, Any], kind: str, greys: Any) -> list[Any]:
    """Each stage's last layer, from (batch, rows, columns, channels) greys of any size."""
    tf = tensorflow()

    def convolved(x: Any, name: str, stride: int) -> Any:
        x = tf.nn.conv2d(x, weights[f"{name}.kernel"], stride, "SAME")
        return tf.nn.elu(tf.nn.bias_add(x, weights[f"{name}.bias"]))

    x = tf.cast(tf.cast(greys, tf.float32) / 64 - 1.5, weights[f"{kind}.kernel"].dtype)
    x, stages = convolved(x, kind, 2), {}
    for name in sorted({name.partition(".")[0] for name in weights if name.startswith("stage")}):
        stage, _, number = name.partition("_")
        x = stages[stage] = convolved(x, name, 2 if number == "0" else 1)
    return list(stages.values())


def features_from(weights: Mapping[str, Any], stages: list[Any]) -> Any:
    tf = tensorflow()
    pooled = tf.concat([tf.reduce_mean(tf.cast(x, tf.float32), (1, 2)) for x in stages], 1)
    hidden = tf.nn.elu(pooled @ weights["hidden.kernel"] + weights["hidden.bias"])
    return hidden @ weights["features.kernel"] + weights["features.bias"]


class Network:
    """A network with its weights, ready to be called from any thread or sent to a worker."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], kind: str) -> None:
        self.weights, self.kind = dict(weights), kind
        self._features, self._styles = Graphs(self._features_of), Graphs(self._styles_of)

    @classmethod
    @cache
    def pretrained(cls, kind: str) -> "Network":
        with np.load(Path(__file__).with_name("pretrained") / f"{kind}.npz") as file:
            return cls(file, kind)

    @classmethod
    def of(cls, weights: Mapping[str, NDArray[Any]], kind: str) -> "Network":
        """The pretrained one if those are its weights, which saves building its graph again."""
        usual = cls.pretrained(kind)
        is_same = weights.keys() == usual.weights.keys() and all(
            np.array_equal(array, usual.weights[name]) for name, array in weights.items()
        )
        return usual if is_same else cls(weights, kind)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network.of, (self.weights, self.kind)

    def features(self, greys: NDArray[Any]) -> NDArray[np.float32]:
        """(n, features) from (n, rows, columns) pictures or (n, rows, columns, 5) maps."""
        return self._run(self._features, greys)

    def styles(self, greys: NDArray[Any]) -> NDArray[np.float32]:
        """The first three stages' Gram matrices, flattened and joined."""
        return self._run(self._styles, greys)

    def _run(self, graphs: Graphs, greys: NDArray[Any]) -> NDArray[np.float32]:
        greys = greys.reshape(*greys.shape[:3], -1)
        # Batches are padded to one size, because TensorFlow's last bits change with it.
        padding = np.zeros((-len(greys) % BATCH, *greys.shape[1:]), np.uint8)
        padded = np.concatenate([greys, padding])
        parts = [graphs(padded[k : k + BATCH]) for k in range(0, len(padded), BATCH)]
        return np.asarray(np.concatenate(parts)[: len(greys)])

    def _constants(self) -> dict[str, Any]:
        tf = tensorflow()
        return {name: tf.constant(array.astype(np.float32)) for name, array in self.weights.items()}

    def _features_of(self, greys: Any) -> Any:
        weights = self._constants()
        return features_from(weights, stages_of(weights, self.kind, greys))

    def _styles_of(self, greys: Any) -> Any:
        tf, grams = tensorflow(), []
        for x in stages_of(self._constants(), self.kind, greys)[:3]:
            flat = tf.reshape(x, (BATCH, -1, x.shape[-1]))
            gram = tf.matmul(flat, flat, True) / flat.shape[1] / x.shape[-1]
            grams.append(tf.reshape(gram, (BATCH, -1)))
        return tf.concat(grams, 1)

"""The judge's convolutional network, which turns a picture or maps into features.

It is small (3×3 kernels, ELU), and pretrained on unlabelled forms by scripts/pretrain.py.
"""

import os
import sys
import threading
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The first layer is each input's own; the rest is shared.
INPUT_CHANNELS = {"picture": 1, "maps": 5}
_STAGES = ((24,), (48, 48), (96, 96), (128, 128))  # each halves the resolution
_HIDDEN = 256
BATCH = 8
# A GPU's sums come out differently from run to run, so a resumed job would end on other winners.
_DEVICE = "/CPU:0"


def load_keras() -> Any:
    """Import Keras, which takes seconds, with TensorFlow's start-up chatter turned off."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Our workers fill the cores, and TensorFlow's last bits change with its number of threads.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    # Otherwise TensorFlow takes all of a GPU's memory as it starts, even if it never uses it.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    if "keras" in sys.modules:
        return import_module("keras")
    # Some of it is written from C++, before any log level applies.
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            return import_module("keras")
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def build_networks(outputs: int) -> dict[str, Any]:
    """One Keras model for each input, from (batch, rows, columns, channels) greys of any size."""
    keras = load_keras()
    layers = keras.layers
    # Said outright, since the user's keras.json can change both defaults.
    exact = {"dtype": "float32"}
    image = exact | {"data_format": "channels_last"}

    def convolution(filters: int, stride: int, name: str) -> Any:
        return layers.Conv2D(filters, 3, stride, "same", activation="elu", name=name, **image)

    stages = [
        [
            convolution(filters, 1 if k else 2, f"stage{number}_{k}")
            for k, filters in enumerate(stage)
        ]
        for number, stage in enumerate(_STAGES[1:], 1)
    ]
    hidden = layers.Dense(_HIDDEN, activation="elu", name="hidden", **exact)
    last = layers.Dense(outputs, name="features", **exact)
    networks = {}
    for name, channels in INPUT_CHANNELS.items():
        greys = keras.Input((None, None, channels), **exact)
        x = convolution(_STAGES[0][0], 2, name)(layers.Rescaling(1 / 64, -1.5, **exact)(greys))
        pooled = []
        for stage in stages:
            for layer in stage:
                x = layer(x)
            pooled.append(layers.GlobalAveragePooling2D(**image)(x))
        networks[name] = keras.Model(greys, last(hidden(layers.Concatenate(**exact)(pooled))))
    return networks


def named_weights(networks: dict[str, Any]) -> dict[str, Any]:
    """Every variable, by the name that it has in a file of weights."""
    return {
        f"{layer.name}.{variable.name}": variable
        for network in networks.values()
        for layer in network.layers
        for variable in layer.weights
    }


class Network:
    """A network with its weights, ready to be called from any thread or sent to a worker."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], kind: str) -> None:
        self.weights, self.kind = dict(weights), kind
        self._lock = threading.Lock()
        self._functions: dict[tuple[Any, ...], Any] = {}

    @classmethod
    @cache
    def pretrained(cls, kind: str) -> "Network":
        with np.load(Path(__file__).with_name("pretrained.npz")) as file:
            return cls(file, kind)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.weights, self.kind)

    def features(self, greys: NDArray[Any]) -> NDArray[np.float32]:
        """(n, features) from (n, rows, columns) pictures or (n, rows, columns, 5) maps."""
        return self._run(greys, style=False)

    def styles(self, greys: NDArray[Any]) -> NDArray[np.float32]:
        """Every stage's Gram matrix, flattened and joined."""
        return self._run(greys, style=True)

    def _run(self, greys: NDArray[Any], style: bool) -> NDArray[np.float32]:
        greys = greys.reshape(*greys.shape[:3], INPUT_CHANNELS[self.kind])
        function = self._function(greys.shape[1:], style)
        # Batches are padded to one size, because TensorFlow's last bits change with it.
        padded = np.concatenate(
            [greys, np.zeros((-len(greys) % BATCH, *greys.shape[1:]), np.uint8)]
        )
        parts = [function(padded[k : k + BATCH]) for k in range(0, len(padded), BATCH)]
        return np.asarray(np.concatenate(parts)[: len(greys)])

    def _function(self, shape: tuple[int, ...], style: bool) -> Any:
        with self._lock:
            if (shape, style) not in self._functions:
                self._functions[shape, style] = self._compile(shape, style)
            return self._functions[shape, style]

    def _compile(self, shape: tuple[int, ...], style: bool) -> Any:
        keras = load_keras()
        import tensorflow as tf

        with tf.device(_DEVICE):
            networks = build_networks(len(self.weights["features.bias"]))
            for name, variable in named_weights(networks).items():
                variable.assign(self.weights[name].astype(np.float32))
        network = networks[self.kind]
        stages = [layer.output for layer in network.layers if layer.name.startswith("stage")]
        model = keras.Model(network.input, stages[1::2]) if style else network

        def gram(x: Any) -> Any:
            flat = tf.reshape(x, (BATCH, -1, x.shape[-1]))
            return tf.reshape(
                tf.matmul(flat, flat, True) / flat.shape[1] / x.shape[-1], (BATCH, -1)
            )

        def call(greys: Any) -> Any:
            with tf.device(_DEVICE):
                output = model(tf.cast(greys, tf.float32))
                return tf.concat(list(map(gram, output)), 1) if style else output

        signature = tf.TensorSpec((BATCH, *shape), tf.uint8)
        traced = tf.function(call, autograph=False).get_concrete_function(signature)
        return lambda greys: traced(tf.constant(greys)).numpy()

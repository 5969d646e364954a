"""TensorFlow, loaded quietly, and set up so that its results repeat to the last bit."""

import os
import platform
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

_IMPORTING = threading.Lock()


def tensorflow() -> Any:
    """Import TensorFlow, which takes seconds, with its start-up chatter turned off."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Our workers fill the cores, and TensorFlow's last bits change with its number of threads.
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
    if platform.machine() in ("x86_64", "AMD64"):  # a third quicker, but by default not on AMD's
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    # Otherwise TensorFlow takes all of a GPU's memory as it starts, even if it never uses it.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    with _IMPORTING:
        module = import_module("tensorflow") if "tensorflow" in sys.modules else _imported()
    if module.__file__ is None:  # its folder is left, with no code in it
        raise ImportError(
            "TensorFlow is damaged, as when one of tensorflow and tensorflow-cpu is removed from "
            "beside the other; uninstall both, and install Venustas again"
        )
    return module


def _imported() -> Any:
    # Some of it is written from C++, before any log level applies.
    kept = os.dup(2)
    # TensorFlow would import Keras, which we do not use, and which takes nearly as long again.
    modules: dict[str, Any] = sys.modules
    modules.setdefault("keras", None)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            return import_module("tensorflow")
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        if modules["keras"] is None:
            del modules["keras"]


class Graphs:
    """A TensorFlow function of an array of bytes, built once for each shape, for any thread."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function, self._lock = function, threading.Lock()
        self._built: dict[tuple[int, ...], Callable[[Any], Any]] = {}

    def __call__(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        with self._lock:
            if pixels.shape not in self._built:
                self._built[pixels.shape] = self._build(pixels.shape)
        return np.asarray(self._built[pixels.shape](pixels))

    def _build(self, shape: tuple[int, ...]) -> Any:
        """A session runs on the calling thread; a tf.function would take another worker's core."""
        tf = tensorflow().compat.v1
        with tf.Graph().as_default() as graph:
            pixels = tf.placeholder(tf.uint8, shape)
            result = self._function(pixels)
        # A GPU's sums differ from run to run, so a resumed job would end on other winners.
        config = tf.ConfigProto(inter_op_parallelism_threads=-1, device_count={"GPU": 0})
        return tf.Session(graph=graph, config=config).make_callable(result, [pixels])

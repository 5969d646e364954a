"""The teacher: DINOv2 (Oquab et al., 2023), a vision transformer that sees much as people do.

The judge's network is distilled from it, and a study of users' own pictures uses it as it is.
Its weights are downloaded once, and its forward pass is written here in TensorFlow.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .tensors import Graphs, tensorflow

NAME = "facebook/dinov2-small"
_FILE, _REVISION = "model.safetensors", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
PATCH = 14  # pixels along one token
SIDE = 224  # of a square picture; other shapes get the same area
_HEADS, _LAYERS = 6, 12
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of red, green and blue


def is_here() -> bool:
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache(NAME, _FILE, revision=_REVISION), str)


def download() -> None:
    """Into Hugging Face's own cache. Raises OSError if that cannot be done."""
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(NAME, _FILE, revision=_REVISION)
    except Exception as error:  # the hub's client lets its HTTP library's own errors through
        raise OSError(str(error).partition(".")[0]) from error


def teacher_input(picture: Image.Image) -> NDArray[np.uint8]:
    """(rows, columns, 3) colours, with an even count of tokens each way."""
    tokens = SIDE / PATCH / np.sqrt(picture.width * picture.height)
    width, height = (2 * PATCH * max(round(side * tokens / 2), 1) for side in picture.size)
    return np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC).convert("RGB"))


class Teacher:
    """`precision` may be bfloat16, which is quicker on some processors and a little less exact."""

    def __init__(self, precision: str = "float32") -> None:
        self._precision, self._graphs = precision, Graphs(self._tokens_of)

    def features(self, colours: NDArray[np.uint8]) -> NDArray[np.float32]:
        """(n, 768) from (n, rows, columns, 3): the class token, then the patches' mean."""
        return np.array([summary(self.tokens(one)) for one in colours])

    def tokens(self, colours: NDArray[np.uint8]) -> NDArray[np.float32]:
        """(1 + patches, 384) from one picture: its class token, then its patches row by row."""
        return self._graphs(colours)

    def _tokens_of(self, colours: Any) -> Any:
        weights, tf = _weights(), tensorflow()
        rows, columns, narrow = (
            colours.shape[0] // PATCH,
            colours.shape[1] // PATCH,
            self._precision,
        )

        def linear(x: Any, name: str, scale: Any = 1.0) -> Any:
            matrix, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
            matrix = tf.constant(matrix.reshape(len(bias), -1).T * scale, narrow)
            return tf.nn.bias_add(tf.cast(x, narrow) @ matrix, tf.constant(bias * scale, narrow))

        def normalised(x: Any, name: str) -> Any:
            x -= tf.reduce_mean(x, -1, keepdims=True)
            x *= tf.math.rsqrt(tf.reduce_mean(x * x, -1, keepdims=True) + 1e-6)
            return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

        def attended(x: Any, name: str) -> Any:
            def heads(part: str, scale: float = 1.0) -> Any:
                split = tf.reshape(linear(x, f"{name}.{part}", scale), (x.shape[0], _HEADS, -1))
                return tf.transpose(split, (1, 0, 2))

            query = heads("query", (x.shape[1] / _HEADS) ** -0.5)
            shares = tf.nn.softmax(tf.matmul(query, heads("key"), transpose_b=True))
            return tf.reshape(tf.transpose(shares @ heads("value"), (1, 0, 2)), x.shape)

        def layer(x: Any, name: str) -> Any:
            first, second = (weights[f"{name}.layer_scale{k}.lambda1"] for k in (1, 2))
            y = attended(normalised(x, f"{name}.norm1"), f"{name}.attention.attention")
            x += tf.cast(linear(y, f"{name}.attention.output.dense", first), tf.float32)
            y = linear(normalised(x, f"{name}.norm2"), f"{name}.mlp.fc1")
            y = tf.nn.gelu(y, approximate=True)
            return x + tf.cast(linear(y, f"{name}.mlp.fc2", second), tf.float32)

        x = (tf.cast(colours, tf.float32) / 255 - _MEAN) / _DEVIATION
        x = tf.transpose(tf.reshape(x, (rows, PATCH, columns, PATCH, 3)), (0, 2, 4, 1, 3))
        x = linear(tf.reshape(x, (rows * columns, -1)), "embeddings.patch_embeddings.projection")
        x = tf.concat([weights["embeddings.cls_token"][0], tf.cast(x, tf.float32)], 0)
        x += _positions(weights["embeddings.position_embeddings"][0], rows, columns)
        for number in range(_LAYERS):
            x = layer(x, f"encoder.layer.{number}")
        return normalised(x, "layernorm")


def summary(tokens: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.concatenate([tokens[0], tokens[1:].mean(axis=0)])


def _positions(learnt: NDArray[np.float32], rows: int, columns: int) -> Any:
    """The class token's position, then the square grid's, resampled to this picture's patches."""
    tf, side = tensorflow(), round(np.sqrt(len(learnt) - 1))
    grid = tf.image.resize(learnt[1:].reshape(side, side, -1), (rows, columns), "bicubic")
    return tf.concat([learnt[:1], tf.reshape(grid, (rows * columns, -1))], 0)


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    return load_file(hf_hub_download(NAME, _FILE, revision=_REVISION, local_files_only=is_here()))

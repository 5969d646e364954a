"""Large working arrays, lent out again and again: fresh pages cost as much as shading does."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
from numpy.typing import NDArray

_KEPT_SIZE = 9 * 1024 * 1024  # enough for a voters' picture, and untouched where it is not used
_SPARE: deque[NDArray[np.float32]] = deque()


@contextmanager
def scratch(planes: int, rows: int, columns: int) -> Iterator[NDArray[np.float32]]:
    """An array of arbitrary content, valid until the block ends."""
    size, buffer = planes * rows * columns, None
    if size <= _KEPT_SIZE:
        with suppress(IndexError):
            buffer = _SPARE.pop()
    if buffer is None:
        buffer = np.empty(max(size, _KEPT_SIZE), np.float32)
    yield buffer[:size].reshape(planes, rows, columns)
    if size <= _KEPT_SIZE:
        _SPARE.append(buffer)

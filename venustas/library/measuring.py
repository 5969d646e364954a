"""The measures of a study's forms, each worked out once."""

import threading
import zlib
from collections.abc import Iterator
from inspect import getsource

from ..forms import measures
from ..models.arrays import Floats
from ..store.cache import cached
from ..store.folder import Folder


def measures_of(folder: Folder, forms: list[str], stop: threading.Event | None = None) -> Floats:
    """(forms, measures), in the order of MEASURES. Setting `stop` raises InterruptedError."""

    def measured(missing: list[str]) -> Iterator[list[float]]:
        for pixels in folder.forms.inputs(missing):
            if stop is not None and stop.is_set():
                raise InterruptedError
            yield list(measures.measure(pixels).values())

    return cached(folder, "measures", forms, measured, zlib.crc32(getsource(measures).encode()))

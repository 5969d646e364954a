"""The measures of a study's forms, each worked out once."""

import threading
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from inspect import getsource

import numpy as np

from ..forms import measures
from ..forms.machine import usable_cores
from ..forms.measures import regions
from ..models.arrays import Floats
from ..store.cache import cached
from ..store.folder import Folder

_BATCH = 16  # pictures to a task


def measures_of(folder: Folder, forms: list[str], stop: threading.Event | None = None) -> Floats:
    """(forms, measures), in the order of MEASURES. Setting `stop` raises InterruptedError."""

    def measured(missing: list[str]) -> Iterator[Floats]:
        pixels = folder.forms.inputs(missing)
        batches = (pixels[k : k + _BATCH] for k in range(0, len(pixels), _BATCH))
        with ThreadPoolExecutor(usable_cores()) as threads:
            for found in threads.map(measures.measure_all, batches):
                if stop is not None and stop.is_set():
                    raise InterruptedError
                yield from np.column_stack(list(found.values()))

    stamp = zlib.crc32((getsource(measures) + getsource(regions)).encode())
    return cached(folder, "measures", forms, measured, stamp)

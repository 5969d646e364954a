"""What a judge's network makes of stored forms, each worked out once."""

import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

import numpy as np

from ..forms.errors import VenustasError
from ..forms.machine import usable_cores
from ..library.restoring import restore_pictures
from ..models import teacher
from ..models.arrays import Floats
from ..models.inputs import Input
from ..models.judge import AnyNetwork, features_of
from ..models.network import Network
from ..progress import Progress, say
from ..store.cache import cached
from ..store.folder import Folder

if TYPE_CHECKING:
    from ..search.drawing import DrawnForm

_BATCH = 8  # forms to a task
_LOST = "/lost"  # marks features of a stand-in, which must not outlast the picture's return
QUICK = 1500  # forms that take too little time for a progress bar, unless the teacher looks


def usual_input(folder: Folder) -> Input:
    return "colour" if folder.settings.space is None else "detail"


def require_network(kind: Input) -> None:
    """Fetch the teacher, if this input needs it and this machine does not have it yet."""
    if kind != "colour" or teacher.is_here():
        return
    say(f"Downloading {teacher.NAME} (88 MB) from Hugging Face, once, to see your pictures with.")
    try:
        teacher.download()
    except OSError as error:
        raise VenustasError(
            f"{teacher.NAME} could not be downloaded ({error!s:.120}); try again when you are "
            "online, or judge in grey with `venustas train STUDY --input detail`"
        ) from None


def has_teacher() -> bool:
    """For work that can do without. It says so if the teacher cannot be had."""
    try:
        require_network("colour")
    except VenustasError as error:
        say(f"Going on in grey: {error.args[0].partition(';')[0]}.")
        return False
    return True


def form_features(
    folder: Folder,
    kind: Input,
    network: AnyNetwork | None,
    forms: list[str],
    stop: threading.Event | None = None,
) -> Floats:
    """It loads TensorFlow only for forms that are new to this network.

    Setting `stop` raises InterruptedError.
    """
    if network is None:
        return features_of(None, form_values(folder, forms))

    def of(some: list[str]) -> Floats:
        return features_of(network, folder.forms.inputs(some, kind))

    def worked_out(keys: list[str]) -> Iterator[Floats]:
        missing = [key.removesuffix(_LOST) for key in keys]
        restore_pictures(folder, missing)
        require_network(kind)
        batches = [missing[k : k + _BATCH] for k in range(0, len(missing), _BATCH)]
        is_slow = len(missing) > QUICK or kind == "colour"
        with (
            ThreadPoolExecutor(usable_cores()) as threads,
            Progress("Looking at the pictures") if is_slow else nullcontext() as progress,
        ):
            for done, features in enumerate(threads.map(of, batches), 1):
                if stop is not None and stop.is_set():
                    raise InterruptedError
                yield from features
                if progress is not None:
                    progress.update(done / len(batches))

    lost = set(folder.forms.lost_pictures(forms) if folder.settings.space is None else ())
    keys = [form + _LOST * (form in lost) for form in forms]
    return cached(folder, _cache_name(kind, network), keys, worked_out)


@contextmanager
def looking_ahead(folder: Folder) -> Iterator[Callable[[Sequence["DrawnForm"]], None]]:
    """Takes forms as they are drawn, and keeps the usual judge's features of them.

    That is a third of the work of reading their pictures back later.
    """
    network, rows = Network.pretrained("detail"), dict[str, Floats]()

    def look(forms: Sequence["DrawnForm"]) -> None:
        features = network.features(np.array([one.detail for one in forms]))
        rows.update(zip((one.id for one in forms), features, strict=True))

    try:
        yield look
    finally:
        cached(folder, _cache_name("detail", network), list(rows), lambda new: map(rows.get, new))


def _cache_name(kind: Input, network: AnyNetwork) -> str:
    return f"{kind}-features-{network_stamp(network)}"


def form_values(folder: Folder, forms: list[str]) -> Floats:
    """Their recipes' values, which are kept because reading a recipe checks it too."""
    return cached(folder, "values", forms, lambda missing: folder.forms.inputs(missing, "weights"))


def network_stamp(network: AnyNetwork) -> str:
    """For a cache's name, since an older judge may be in use beside the current one."""
    return f"{zlib.crc32(b''.join(array.tobytes() for array in network.weights.values())):08x}"


def strays(folder: Folder) -> set[str]:
    """The edited forms that lie far outside the study's ranges, however familiar they look."""
    if not (edited := folder.forms.ids("edited")):
        return set()
    from ..library.generation import is_beyond_ranges  # which loads Numba

    return {one.id for one in folder.forms.recipes(edited) if is_beyond_ranges(folder.space, one)}

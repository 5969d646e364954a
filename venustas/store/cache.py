"""Slow results that never change, kept in the study's cache/ folder, which may be deleted."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from .files import replacing
from .folder import Folder


def versioned(stamp: object) -> str:
    """Another version of Venustas may work the same thing out differently."""
    return f"{version('venustas')} {stamp}"


def cached(
    folder: Folder,
    name: str,
    keys: Sequence[str],
    make: Callable[[list[str]], Iterable[Any]],
    stamp: object = None,
) -> NDArray[Any]:
    """A row for each key. `make` yields the missing ones, and another `stamp` discards all."""
    path, stamp = folder.path / "cache" / f"{name}.npz", versioned(stamp)
    rows: dict[str, Any] = {}
    with (
        suppress(OSError, ValueError, KeyError, EOFError, BadZipFile),
        path.open("rb") as file,
        np.load(file) as kept,
    ):
        if kept["stamp"] == stamp:
            rows = dict(zip(kept["keys"].tolist(), kept["rows"], strict=True))
    if missing := [key for key in keys if key not in rows]:
        try:
            rows.update(zip(missing, make(missing), strict=True))
        finally:  # so that interrupted work goes on from here
            with suppress(OSError), replacing(path) as out:
                np.savez(out, stamp=stamp, keys=list(rows), rows=list(rows.values()))
    return np.array([rows[key] for key in keys])

"""The port on which each folder was last served, so that open tabs find a restarted server."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from .files import write_file


def last_port(folder: Path) -> int | None:
    with suppress(OSError, ValueError):
        return port if 0 < (port := int(_entry(folder).read_text("ascii"))) < 2**16 else None
    return None


def note_port(folder: Path, port: int) -> None:
    with suppress(OSError):
        write_file(_entry(folder), str(port))


def _entry(folder: Path) -> Path:
    name = hashlib.sha256(os.fsencode(folder)).hexdigest()
    return user_state_path("venustas", appauthor=False) / "ports-1" / name

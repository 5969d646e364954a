"""A hidden folder in the served one, for dropped files and made ones. It goes with the server."""

import os
import shutil
from pathlib import Path

import psutil

_PREFIX = ".venustas-scratch-"


class Scratch:
    def __init__(self, root: Path) -> None:
        self._path = root / f"{_PREFIX}{os.getpid()}"
        for left in root.glob(f"{_PREFIX}*"):  # by a server that was killed
            process = left.name.removeprefix(_PREFIX)
            if process.isdecimal() and not psutil.pid_exists(int(process)):
                shutil.rmtree(left, ignore_errors=True)

    def folder(self, name: str) -> Path:
        """`name` is one of our own tokens."""
        (self._path / name).mkdir(parents=True, exist_ok=True)
        return self._path / name

    def remove(self) -> None:
        shutil.rmtree(self._path, ignore_errors=True)

"""Compiling the kernels of a first picture on several cores. One process could only use one."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

from filelock import FileLock

from ..jit import missing_cache
from ..machine import can_start_python, usable_cores

PARTS = ("subdivide", "carve", "draw")  # of rehearsal.py

_ONE_THREAD = threading.Lock()


def compile_ahead(kernel: Any) -> None:
    """Fill the cache if it lacks that kernel. What this fails to compile, compiles on first use."""
    with _ONE_THREAD:  # or after a failure or Ctrl-C, each waiting thread would try in its turn
        _try_once(kernel)


@cache
def _try_once(kernel: Any) -> None:
    if usable_cores() < 2 or not can_start_python() or (folder := missing_cache(kernel)) is None:
        return
    with (
        suppress(OSError, NotImplementedError),  # the latter from a file system without locks
        FileLock(folder / "compiling.lock"),
        ExitStack() as running,
    ):
        if missing_cache(kernel) is None:  # another process has filled it meanwhile
            return
        children = []
        for part in PARTS:
            children.append(running.enter_context(_rehearsal(part)))
            running.callback(children[-1].kill)
        for child in children:
            child.wait()


def _rehearsal(part: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.rehearsal", part],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},  # this same copy
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

"""Compiling the kernels of a first picture on several cores. One process could only use one."""

import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any

from filelock import FileLock

from ..jit import missing_cache
from ..machine import usable_cores

PARTS = ("subdivide", "carve", "draw")  # of rehearsal.py


@cache
def compile_ahead(kernel: Any) -> None:
    """Fill the cache if it lacks that kernel. What this fails to compile, compiles on first use."""
    if usable_cores() < 2 or (folder := missing_cache(kernel)) is None:
        return
    command = [sys.executable, "-P", "-m", f"{__package__}.rehearsal"]
    quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with suppress(OSError), FileLock(folder / "compiling.lock"), ExitStack() as running:
        children = []
        for part in PARTS if missing_cache(kernel) else ():
            children.append(running.enter_context(subprocess.Popen([*command, part], **quiet)))
            running.callback(children[-1].kill)
        for child in children:
            child.wait()

"""The memory and the cores that this process may use, within any container's limits.

Linux applies those limits through control groups (cgroups), which nest: the tightest one counts.
"""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

import psutil

_THIS_PROCESS = Path("/proc/self")


@cache
def usable_memory(process: Path = _THIS_PROCESS) -> int:
    """In bytes. `process` is the folder in which Linux describes the process."""
    limits = [
        number
        for group in _control_groups(process, "memory")
        for name in ("memory.max", "memory.limit_in_bytes")  # cgroup version 2, and version 1
        for number in _positive_numbers(group / name)
    ]
    return min([int(psutil.virtual_memory().total), *limits])


@cache
def usable_cores(process: Path = _THIS_PROCESS) -> int:
    """The cores that it may run on, or fewer if its share of processor time is less."""
    this = psutil.Process()
    counts = [len(this.cpu_affinity()) if hasattr(this, "cpu_affinity") else os.cpu_count() or 1]
    for group in _control_groups(process, "cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            match [number for name in names for number in _positive_numbers(group / name)]:
                case [quota, period]:
                    counts.append(math.ceil(quota / period))
    return min(counts)


def can_start_python() -> bool:
    """Not where Python is embedded, and `sys.executable` is the program that hosts it."""
    return Path(sys.executable or "").name.lower().startswith("python")


def _control_groups(process: Path, controller: str) -> Iterator[Path]:
    """The folder of the process's group, and of each group above it that it can see."""
    # Lines read "4:cpu,cpuacct:/group" in version 1, and "0::/group" in version 2.
    groups = {
        name: PurePosixPath(group)
        for _, names, group in (
            line.split(":", 2) for line in _text(process / "cgroup").splitlines()
        )
        for name in names.split(",")
    }
    # Lines read "id parent device root folder options ... - type source options".
    for line in _text(process / "mountinfo").splitlines():
        mount, _, filesystem = (part.split() for part in line.partition(" - "))
        if filesystem[0] == "cgroup2":
            group = groups.get("")
        elif filesystem[0] == "cgroup" and controller in filesystem[-1].split(","):
            group = groups.get(controller)
        else:
            continue
        # A container often mounts its own group as the root.
        root, folder = mount[3], Path(mount[4].replace(r"\040", " "))
        if group is not None and group.is_relative_to(root):
            inner = group.relative_to(root)
            yield from (folder / level for level in (inner, *inner.parents))


def _positive_numbers(path: Path) -> list[int]:
    """Leaves out "max" and "-1", which both mean that there is no limit."""
    return [int(word) for word in _text(path).split() if word.isdigit() and int(word) > 0]


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:  # not Linux, or this group has no such setting
        return ""

"""Containers' limits, read from made-up copies of the files that Linux keeps them in."""

import psutil
import pytest

from venustas.forms import memory
from venustas.forms.errors import VenustasError
from venustas.forms.machine import usable_cores, usable_memory

NO_LIMIT = "9223372036854771712"  # as cgroup version 1 writes it
V2 = "/ {}/unified rw shared:4 - cgroup2 cgroup2 rw"


def process_in(folder, groups, mounts, files):
    lines = ["1 0 8:1 / / rw - ext4 /dev/sda1 rw", *(f"2 1 0:2 {line}" for line in mounts)]
    mountinfo = "\n".join(lines).replace("{}", folder.as_posix().replace(" ", r"\040"))
    for name, text in (files | {"cgroup": groups, "mountinfo": mountinfo}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    return folder


@pytest.mark.parametrize(
    ("groups", "mounts", "files"),
    [
        pytest.param(
            "0::/",
            [V2],
            {"unified/memory.max": "300000000", "unified/cpu.max": "50000 100000"},
            id="version 2",
        ),
        pytest.param(
            "0::/pod/job",
            [V2],
            {
                "unified/pod/job/memory.max": "max",
                "unified/pod/job/cpu.max": "max 100000",
                "unified/pod/memory.max": "300000000",
                "unified/pod/cpu.max": "100000 100000",
                "unified/memory.max": "900000000",
                "unified/other/memory.max": "1",
            },
            id="version 2, nested",
        ),
        pytest.param(
            "4:memory:/docker/abc/job\n2:cpu,cpuacct:/docker/abc\n0::/",
            [
                "/docker/abc {}/memory rw - cgroup cgroup rw,memory",
                "/docker/abc {}/cpu rw - cgroup cgroup rw,cpu,cpuacct",
                V2,
            ],
            {
                "memory/job/memory.limit_in_bytes": NO_LIMIT,
                "memory/memory.limit_in_bytes": "300000000",
                "cpu/cpu.cfs_quota_us": "100000",
                "cpu/cpu.cfs_period_us": "100000",
            },
            id="version 1, nested, with the container's group as the root",
        ),
    ],
)
def test_the_tightest_limit_counts(tmp_path, groups, mounts, files):
    process = process_in(tmp_path / "a b", groups, mounts, files)
    assert (usable_memory(process), usable_cores(process)) == (300_000_000, 1)


def test_without_a_limit_the_whole_machine_counts(tmp_path):
    files = {
        "both/memory.limit_in_bytes": NO_LIMIT,
        "both/cpu.cfs_quota_us": "-1",
        "both/cpu.cfs_period_us": "100000",
    }
    mounts = ["/ {}/both rw - cgroup cgroup rw,cpu,memory"]
    linux, other = process_in(tmp_path, "1:cpu,memory:/", mounts, files), tmp_path / "none"
    assert usable_memory(linux) == usable_memory(other) == psutil.virtual_memory().total
    assert usable_cores(linux) == usable_cores(other) >= 1


def test_work_beyond_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "usable_memory", lambda: 400_000_000)
    memory.require_memory(0.2e9, "this", "do less")
    with pytest.raises(VenustasError, match=r"needs about 0\.5 GB .* 0\.3 GB here; do less"):
        memory.require_memory(0.5e9, "this", "do less")

import os
import shutil
import subprocess
import sys

from venustas.forms import jit

HELPER = """
from .jit import inlined
UNUSED, USED = {}, {}
@inlined
def helper():
    return sum([USED for _ in range({})])
"""
CALLER = """
from .helper import helper
from .jit import kernel
@kernel
def caller():
    return helper()
"""


def test_a_kernel_is_cached_until_a_helper_or_its_constant_changes(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    shutil.copy(jit.__file__, package)
    (package / "caller.py").write_text(CALLER)

    def result_and_cache_hits(*values):
        (package / "helper.py").write_text(HELPER.format(*values))
        code = "from package.caller import caller as c; print(c(), len(c.stats.cache_hits))"
        clean = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output(
            [sys.executable, "-c", code], cwd=tmp_path, env=clean
        ).split()

    assert result_and_cache_hits(0, 1, 1) == [b"1", b"0"]
    assert result_and_cache_hits(7, 1, 1) == [b"1", b"1"]
    assert result_and_cache_hits(7, 2, 1) == [b"2", b"0"]
    assert result_and_cache_hits(7, 2, 3) == [b"6", b"0"]

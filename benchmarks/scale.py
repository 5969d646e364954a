"""How large the benchmarks are. tests/test_programs.py runs each at a tiny size, so that none rots.

It sets BENCHMARK_SMOKE to a folder for their caches. Figures from such a run mean nothing.
"""

import os
from pathlib import Path

_SMOKE = os.environ.get("BENCHMARK_SMOKE")
CACHE = Path(_SMOKE or Path(__file__).parent / "cache")


def sized(full, smoke):
    return smoke if _SMOKE else full


LEVELS = sized(None, 4)  # None is a cage's default
LIBRARY = sized(1000, 24)  # forms

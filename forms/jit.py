"""The options that every Numba kernel is compiled with, and the cache that keeps the result."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile

F = TypeVar("F", bound=Callable[..., Any])

# No flag that lets LLVM round differently. With one, freshly compiled kernels differ from cached
# ones in their last bits, and a resumed job ends on other winners than an unbroken one.
_FAST = {"nnan", "nsz"}


def kernel(function: F) -> F:
    """Compile once per install, and release the GIL so that threads use every core."""
    compiled: Any = njit(nogil=True, fastmath=_FAST, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled._cache = _PackageCache(function)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A small function that is compiled into its callers' loops."""
    return cast(F, njit(forceinline=True, fastmath=_FAST, error_model="numpy")(function))


class _PackageCache(FunctionCache):
    """Numba's own cache looks only at a kernel's own file, though the kernel has functions and
    constants from other files compiled into it. This one goes stale when any of them changes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, _sources())


@cache
def _sources() -> bytes:
    """A hash of every source file in this package."""
    files = sorted(Path(__file__).parent.rglob("[!.]*.py"))
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).digest()

"""The options that every Numba kernel is compiled with, and the cache that keeps the result."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# No flag that lets LLVM round differently. With one, freshly compiled kernels differ from cached
# ones in their last bits, and a resumed job ends on other winners than an unbroken one.
_OPTIONS: dict[str, Any] = {"fastmath": {"nnan", "nsz"}, "error_model": "numpy"}
_OPTIONS["no_cfunc_wrapper"] = True  # an entry for C, which would only take time to compile
_PARTS: set[object] = set()  # the functions that are compiled only as parts of kernels


def kernel(function: F) -> F:
    """Compile once per install, and release the GIL so that threads use every core."""
    compiled: Any = njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled._cache = _DeepCache(function)
    return cast(F, compiled)


def inner(function: F, **options: bool) -> F:
    """A function for kernels to call. It needs no way in from Python, so it compiles sooner."""
    _PARTS.add(function)
    return register_jitable(**options, **_OPTIONS)(function)


def inlined(function: F) -> F:
    """A small function that is compiled into its callers' loops."""
    return inner(function, forceinline=True)


def missing_cache(compiled: Any) -> Path | None:
    """The folder that will keep a kernel, if there is one and the kernel is not yet in it."""
    cache = compiled._cache
    if not isinstance(cache, _DeepCache) or cache._cache_file._load_index():
        return None
    return Path(cache.cache_path)


class _DeepCache(FunctionCache):
    """Numba's own cache looks only at a kernel's own file, though the kernel has functions and
    constants from other files compiled into it. This one goes stale when any of them changes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        del self._cache_file

    @cached_property
    def _cache_file(self) -> Any:  # type: ignore[override]
        """Made at the first call, since a kernel may use what its file defines after it."""
        stamp = hashlib.sha256(Path(__file__).read_bytes() + _digest(self._py_func)).digest()
        return IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)


@cache
def _digest(function: Any) -> bytes:
    """A hash of a function's source, and of the kernels and constants that it names."""
    names = sorted(_names(function.__code__) - {function.__name__})
    named = [_described(function.__globals__.get(name)) for name in names]
    named += map(_described, function.__defaults__ or ())
    return hashlib.sha256(b"\0".join([inspect.getsource(function).encode(), *named])).digest()


def _names(code: CodeType) -> set[str]:
    inner = (_names(one) for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names).union(*inner)


def _described(value: Any) -> bytes:
    if hasattr(value, "py_func"):
        return _digest(value.py_func)
    if callable(value) and value in _PARTS:
        return _digest(value)
    if hasattr(value, "_defn"):  # an intrinsic, with all else that its file teaches Numba
        return Path(inspect.getfile(value.__wrapped__)).read_bytes()
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.tolist())).encode()
    if isinstance(value, int | float | str | tuple | np.generic):
        return repr(value).encode()
    return repr(getattr(value, "_fields", None)).encode()  # a named tuple's class, or nothing

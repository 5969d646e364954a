"""The one set of options that every Numba kernel is compiled with."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

# No flag that lets LLVM round differently. With one, freshly compiled kernels differ from cached
# ones in their last bits, and a resumed job ends on other winners than an unbroken one.
_FAST = {"nnan", "nsz"}


def kernel(function: F) -> F:
    """Compile once per install, and release the GIL so that threads use every core."""
    compiled = njit(nogil=True, fastmath=_FAST, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled.enable_caching()
    return cast(F, compiled)


def inlined(function: F) -> F:
    """A small function that is compiled into its callers' loops."""
    return cast(F, njit(forceinline=True, fastmath=_FAST, error_model="numpy")(function))

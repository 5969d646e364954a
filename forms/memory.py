"""Refusing work that would not fit in memory, before it starts."""

from .errors import VenustasError
from .machine import usable_memory

_SHARE = 0.75  # of the usable memory; the rest is left to Python, libraries and other programs


def fits_in_memory(size: float) -> bool:
    """Whether work that needs `size` bytes may start."""
    return size <= _SHARE * usable_memory()


def require_memory(size: float, work: str, remedy: str) -> None:
    """Raise unless `size` bytes fit, naming the `work` and a `remedy`."""
    if not fits_in_memory(size):
        raise VenustasError(
            f"{work} needs about {size / 1e9:,.1f} GB of memory and can have "
            f"{_SHARE * usable_memory() / 1e9:,.1f} GB here; {remedy}"
        )

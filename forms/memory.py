"""Refusing work that would not fit in memory, before it starts."""

from functools import cache

import psutil

from .errors import VenustasError


@cache
def _installed() -> int:
    return int(psutil.virtual_memory().total)


def require_memory(size: float, work: str, remedy: str) -> None:
    """Raise unless `size` bytes fit in three quarters of this machine's memory."""
    if size > 0.75 * _installed():
        raise VenustasError(
            f"{work} needs about {size / 1e9:,.0f} GB of memory and this machine has "
            f"{_installed() / 1e9:.0f} GB; {remedy}"
        )

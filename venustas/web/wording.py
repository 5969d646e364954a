"""Errors and notes as the pages say them: whole sentences, with no flags and no scratch paths."""

import re

from numpy.linalg import LinAlgError

from ..checks import fit_failure
from ..forms.errors import VenustasError
from ..store.database import DatabaseError

_REWORDED = (
    (r"""(?:[A-Z]:)?[/\\][^:;`'"]*?\.venustas-scratch-\d+[/\\][\w-]+[/\\]?""", ""),
    (r"\bin study\.toml\b", "under Settings"),
    (r"(?<![\w`-])--(?=[a-z])(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)", ""),  # outside any command
)


def worded(message: str) -> str:
    for pattern, replacement in _REWORDED:
        message = re.sub(pattern, replacement, message)
    is_file_name = re.match(r"[^:]*\.\w+:", message)
    opening = message[:1] if is_file_name else message[:1].upper()
    return opening + message[1:].removesuffix(".") + "."


def failure(error: Exception) -> tuple[int, str]:
    """The HTTP status, and what to tell the user."""
    if isinstance(error, VenustasError):
        return 400, worded(str(error))
    if isinstance(error, LinAlgError):
        return 400, worded(str(fit_failure(error)))
    if isinstance(error, MemoryError):
        return 503, "The computer is out of memory; close other programs, or ask for less."
    if isinstance(error, InterruptedError):
        return 503, "The server is stopping."
    if isinstance(error, OSError | DatabaseError):
        cause = error.strerror if isinstance(error, OSError) else error
        return 503, f"The study cannot be read or written ({cause})."
    return 500, f"Venustas has met a fault of its own ({error!r:.200})."

"""The silhouette: how far a form may stray from its cage, from 0 (loose) to 1 (strict)."""

from numbers import Real
from typing import Any

from ..errors import VenustasError

SILHOUETTES = {"loose": 0.0, "medium": 0.5, "strict": 1.0}
MEDIUM = SILHOUETTES["medium"]
STRAY = 0.15  # of a cage's middle side, at the medium setting
_SPAN = 9  # the loosest setting allows this many times what the strictest does


def checked_silhouette(value: Any) -> float:
    """From a name, or from a number or its digits."""
    number = value
    if isinstance(value, str):
        try:
            number = SILHOUETTES[name] if (name := value.lower()) in SILHOUETTES else float(value)
        except ValueError:
            number = None
    if isinstance(number, bool) or not isinstance(number, Real) or not 0 <= float(number) <= 1:
        raise VenustasError(
            f"the silhouette must be {', '.join(SILHOUETTES)}, or a number from 0 (loose) to 1 "
            f"(strict), not {value!r:.40}"
        )
    return float(number) + 0.0


def freedom(silhouette: float) -> float:
    """How many times further than at the medium setting a form may stray."""
    return float(_SPAN ** (MEDIUM - silhouette))

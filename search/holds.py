"""Which weights `--hold` keeps as each climb's start has them."""

import re

import numpy as np
from numpy.typing import NDArray

from ..forms.errors import VenustasError
from ..forms.recipes.space import Space
from ..forms.recipes.weights import NAMES


def held_weights(space: Space, hold: tuple[str, ...]) -> NDArray[np.bool_]:
    """Which weights "2", "1-3", "edge_blend" or "2.edge_blend" name. Commas separate several."""
    held, levels = np.zeros(space.low.shape, bool), space.low.shape[1]
    for text in (part.strip().lower() for given in hold for part in given.split(",")):
        match = re.fullmatch(r"(?:(\d{1,2})(?:-(\d{1,2}))?)?[.:]?([a-z_]+)?", text)
        first, last = (int(match[1] or 1), int(match[2] or match[1] or levels)) if match else (0, 0)
        if not (text and match and 1 <= first <= last <= levels and match[3] in (None, *NAMES)):
            raise VenustasError(
                f"cannot hold {text!r}; name levels from 1 to {levels} (2, or 1-3), a weight "
                f"({', '.join(NAMES)}), or both (2.edge_blend)"
            )
        held[:, first - 1 : last, NAMES.index(match[3]) if match[3] else slice(None)] = True
    if held[space.free].all():
        raise VenustasError("every weight is held, which leaves nothing to search")
    return held

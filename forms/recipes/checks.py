"""What recipes and spaces both require of their cage, boundary, sets and weights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..elements.column import Column
from ..elements.tile import Tile
from ..errors import VenustasError
from ..frozen import frozen_numbers
from ..geometry.boundary import Boundary
from ..geometry.cage import Cage
from .controls import CONTROL_NAMES
from .weights import MAX_LEVELS, MAX_SETS, MAX_WEIGHT, NAMES

_LEAST_GAP = 1e-3  # between two sets' positions


def checked_weights(values: object, what: str) -> NDArray[np.float64]:
    """A read-only (sets, levels, 7) copy."""
    weights = frozen_numbers(values, what)
    sets, levels, columns = weights.shape if weights.ndim == 3 else (0, 0, 0)
    if not (1 <= sets <= MAX_SETS and 1 <= levels <= MAX_LEVELS and columns == len(NAMES)):
        raise VenustasError(
            f"{what} must have the shape (1 to {MAX_SETS} sets, 1 to {MAX_LEVELS} levels, "
            f"{len(NAMES)}), not {weights.shape}"
        )
    if not np.abs(weights).max() <= MAX_WEIGHT:  # true of NaN too
        _, level, column = place = tuple(np.argwhere(~(np.abs(weights) <= MAX_WEIGHT))[0])
        raise VenustasError(
            f"{what} must lie within ±{MAX_WEIGHT:g}, but level {level + 1}'s {NAMES[column]} "
            f"is {weights[place]}"
        )
    return weights


def checked_layout(
    cage: object, boundary: Any, axis: object, stops: object, sets: int
) -> dict[str, object]:
    """The `boundary` and `stops` fields in their one spelling, for that many sets of weights."""
    if not isinstance(cage, Cage):
        raise VenustasError(f"the cage must be a Cage, such as another recipe's, not {cage!r:.40}")
    if not isinstance(boundary, str) or boundary not in Boundary.__members__.values():
        raise VenustasError(f"the boundary must be free, corners or fixed, not {boundary!r:.40}")
    if axis is not None and not (isinstance(axis, str) and axis in ("x", "y", "z")):
        raise VenustasError(f"the axis must be x, y or z, not {axis!r:.40}")
    if cage.element is not None:
        boundary = Boundary.FREE  # its ground holds its rims, whatever the mode
        if axis not in (None, "z") or (axis and isinstance(cage.element, Tile)):
            raise VenustasError(
                f"a {cage.element.kind} cannot have sets along {axis}; leave that out"
            )
    if axis is None and sets > 1 and cage.zones is not None:
        if sets != len(names := cage.zones.names):
            raise VenustasError(f"give weights for each zone ({', '.join(names)}), not {sets} sets")
        return {"boundary": Boundary(boundary), "stops": (0.0,) * sets}
    if (axis is None) != (sets == 1):
        raise VenustasError("give both an axis and two or more sets of weights, or neither")
    positions = frozen_numbers(stops, "the sets' positions")
    if positions.shape != (sets,) or (sets == 1 and positions[0] != 0):
        wanted = "(0.0,) for a single set" if sets == 1 else f"one for each of the {sets} sets"
        raise VenustasError(f"the sets' positions must be {wanted}, not {positions.tolist()}")
    _check_rising(positions.tolist())
    return {"boundary": Boundary(boundary), "stops": tuple(positions.tolist())}


def zone_names_of(cage: Cage, axis: object, sets: int) -> tuple[str, ...]:
    """The name of each set, if the sets are the cage's zones. Otherwise none."""
    return cage.zones.names if cage.zones is not None and axis is None and sets > 1 else ()


def barred_switches(cage: Cage) -> tuple[str, ...]:
    """The ornaments that would spoil what a cage is for."""
    if isinstance(cage.element, Tile):
        return "twist", "openwork"
    return ("openwork",) if isinstance(cage.element, Column) else ()


def check_ornament_suits(cage: Cage, *ornaments: NDArray[np.float64]) -> None:
    for name in barred_switches(cage):
        if cage.element and any(one[:, CONTROL_NAMES.index(name)].any() for one in ornaments):
            raise VenustasError(f"a {cage.element.kind} cannot have {name}; set it to 0")


def _check_rising(stops: Sequence[float]) -> None:
    """Raise unless the sets' positions along the axis rise within 0 to 1."""
    rises = all(later - earlier >= _LEAST_GAP for earlier, later in pairwise(stops))
    if not (rises and stops[0] >= 0 and stops[-1] <= 1):
        raise VenustasError(f"the sets' positions must rise from 0 to 1, not {list(stops)}")

"""Which ornaments a new study's forms have: never, now and then, or always."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..forms.errors import VenustasError
from ..forms.recipes.controls import CONTROL_NAMES, SWITCHES, ornament_of
from ..forms.recipes.dials import Dials
from ..forms.recipes.space import Space

_COLUMNS = {ornament_of(switch): CONTROL_NAMES.index(switch) for switch in SWITCHES}
_FAINTEST = 0.6  # of its full strength, for an ornament that is always there


def ornaments_of(space: Space) -> list[str]:
    """Those that any form can have."""
    ends = np.vstack([space.dials.low, space.dials.high])
    return [name for name, column in _COLUMNS.items() if ends[:, column].any()]


def with_ornaments(space: Space, without: Sequence[str], always: Sequence[str]) -> Space:
    """An ornament is always there only in the zones that can have it."""
    dials = space.dials
    low, high, absent = dials.low.copy(), dials.high.copy(), dials.absent.copy()
    for name in always:
        column = _column(name)
        if name in without:
            raise VenustasError(f"forms cannot have {name} both always and never; choose one")
        if name not in (usual := ornaments_of(space)):
            raise VenustasError(
                f"this cage's forms never have {name}; they have {', '.join(usual) or 'none'}"
            )
        low[:, column] = np.maximum(low[:, column], (_FAINTEST * high[:, column]).round(3))
        absent[:, column] = 0
    for column in map(_column, without):
        low[:, column] = high[:, column] = absent[:, column] = 0
    return replace(space, dials=Dials(low, high, absent))


def agrees_on_ornaments(space: Space, without: Sequence[str], always: Sequence[str]) -> bool:
    have, dials = ornaments_of(space), space.dials
    is_never_off = (dials.low > 0) | (dials.high <= 0)
    return not set(map(_column, without)) & set(map(_column, have)) and all(
        is_never_off[:, _column(name)].all() and name in have for name in always
    )


def _column(name: str) -> int:
    if name not in _COLUMNS:
        raise VenustasError(f"there is no ornament {name!r:.40}; choose {', '.join(_COLUMNS)}")
    return _COLUMNS[name]

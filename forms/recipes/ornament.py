"""A recipe's ornament: (sets, controls) numbers, checked, and read and written by name."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..frozen import frozen_numbers
from .controls import CONTROL_NAMES, CONTROLS, Control, Ornament

DEFAULTS = frozen_numbers([control.default for control in CONTROLS], "defaults")
_LEAST, _MOST = np.array([(control.least, control.most) for control in CONTROLS]).T
_SWITCHES = np.array([CONTROL_NAMES.index(control.switch) for control in CONTROLS])


def checked_ornament(given: Any, sets: int) -> NDArray[np.float64]:
    """From nothing, an array, or controls by name: one mapping for all sets, or one for each."""
    if given is None or isinstance(given, Mapping):
        given = [given or {}] * sets
    if isinstance(given, Sequence) and all(isinstance(one, Mapping) for one in given):
        given = [_row(one) for one in given]
    values = frozen_numbers(given, "the ornament")
    if values.shape != (sets, len(CONTROLS)):
        raise VenustasError(f"the ornament must give its controls for each of the {sets} sets")
    if not (is_within := (values >= _LEAST) & (values <= _MOST)).all():
        number, column = np.argwhere(~is_within)[0]
        number_of(CONTROLS[column], values[number, column].item())
    return values


def is_idle(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Which of (..., controls) values do nothing, because their ornament's switch is 0."""
    return np.asarray((values[..., _SWITCHES] == 0) & (np.arange(len(CONTROLS)) != _SWITCHES))


def without_idle(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The controls of ornaments that are off go back to their defaults: one form, one recipe."""
    return frozen_numbers(np.where(is_idle(values), DEFAULTS, values), "the ornament")


def _row(named: Mapping[Any, Any]) -> NDArray[np.float64]:
    row = DEFAULTS.copy()
    for name, value in named.items():
        control = control_named(name)
        row[CONTROL_NAMES.index(name)] = number_of(control, value)
    return row


def control_named(name: object) -> Control:
    if name not in CONTROL_NAMES:
        close = get_close_matches(str(name).lower(), CONTROL_NAMES, n=1)
        hint = f"did you mean {close[0]!r}?" if close else "see docs/ornament.md"
        raise VenustasError(f"ornament has no control {name!r:.40}; {hint}")
    return CONTROLS[CONTROL_NAMES.index(str(name))]


def number_of(control: Control, value: Any) -> float:
    """A control's value from a number, or from the name of one of its choices."""
    if isinstance(value, str) and value in control.choices:
        return float(control.choices.index(value))
    if isinstance(value, Real) and not isinstance(value, bool):
        number: Any = value
        if control.least <= number <= control.most:
            return float(number)
    names = f"one of {', '.join(control.choices)}, or " if control.choices else ""
    raise VenustasError(
        f"{control.name} must be {names}a number from {control.least:g} to {control.most:g}, "
        f"not {value!r:.40}"
    )


def spelt(control: Control, value: float) -> str | int | float:
    """As files hold it: a choice by its name, and a whole level or count with no decimals."""
    if not (control.is_stepped and value.is_integer()):
        return value
    return control.choices[int(value)] if control.choices else int(value)


def ornament_json(ornament: Ornament, *, with_defaults: bool) -> dict[str, Any]:
    """The controls of the ornaments that are on."""
    return {
        control.name: spelt(control, ornament[control.name])
        for control in CONTROLS
        if ornament[control.switch] and (with_defaults or ornament[control.name] != control.default)
    }

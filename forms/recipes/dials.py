"""How a byte sets a control of ornament. Unlike a weight's, its dial has flat stretches.

    a choice          ___/‾‾‾ ...      each choice has an equal share of the bytes, with a
                 ___/                  short blend between neighbours

    a switch             ..--‾‾        a share of the bytes leaves the ornament off, and it
                 ______/               then rises quickly, so that few forms have only a trace

Every dial is continuous, so that nearby bytes give nearby forms.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..frozen import ReadOnlyArrays, frozen_numbers
from .controls import CONTROLS
from .ornament import checked_ornament

_BLEND = 0.2  # the share of a choice's bytes that blend it with its neighbours
_SUNK = 0.25  # of the bytes that turn a switch on, where its range lies on both sides of 0
_RISE = (0.0, 0.1, 1.0), (0.0, 0.6, 1.0)  # how far a switch is turned on, and how strong it is


@dataclass(frozen=True, eq=False)
class Dials(ReadOnlyArrays):
    """A range for each control of each set. Each range that has a width takes a byte.

    `absent` is the share of a switch's bytes that give 0. It counts only if the range includes 0.
    """

    low: NDArray[np.float64]  # (sets, controls)
    high: NDArray[np.float64]
    absent: NDArray[np.float64]

    def __post_init__(self) -> None:
        absent = frozen_numbers(self.absent, "the absent shares")
        low, high = (
            checked_ornament(end, len(np.atleast_1d(absent))) for end in (self.low, self.high)
        )
        for _, column in np.argwhere(low > high)[:1]:
            raise VenustasError(f"the range of {CONTROLS[column].name} must run from low to high")
        if absent.shape != low.shape or not ((absent >= 0) & (absent < 1)).all():
            raise VenustasError("each control's absent share must be from 0 to below 1")
        self._set(low=low, high=high, absent=absent)

    @cached_property
    def table(self) -> NDArray[np.float64]:
        """(ranges that have a width, 256): the value that each byte gives."""
        turned, rows = np.linspace(0, 1, 256), []
        for place in map(tuple, np.argwhere(self.high > self.low)):
            control, low, high = CONTROLS[place[1]], self.low[place], self.high[place]
            if control.is_stepped:
                rows.append(_stepped(turned, low, high))
            elif control.switch == control.name and low <= 0 <= high and self.absent[place]:
                rows.append(_switched(turned, low, high, self.absent[place]))
            else:
                rows.append(low + (high - low) * turned)
        return frozen_numbers(np.reshape(rows, (-1, 256)).round(6), "the dials")


def _stepped(turned: Any, low: float, high: float) -> Any:
    along = low - 0.5 + (high - low + 1) * turned
    below = np.floor(along)
    return np.clip(below + np.clip((along - below - 0.5) / _BLEND + 0.5, 0, 1), low, high)


def _switched(turned: Any, low: float, high: float, absent: float) -> Any:
    """Sunk, off and raised, in that order."""
    sunk = (1 - absent) * (1 if high == 0 else _SUNK if low else 0)
    raised = 1 - absent - sunk
    down = np.interp((sunk - turned) / max(sunk, 1e-9), *_RISE)
    up = np.interp((turned - sunk - absent) / max(raised, 1e-9), *_RISE)
    return low * down + high * up

"""How a byte sets a control of ornament. Unlike a weight's, its dial has flat stretches.

                        ____
    a choice       ____/               each choice has an equal share of the bytes, with a
              ____/                    short blend between neighbours
                        _.--
    a switch           /               a share of the bytes leaves the ornament off, and it
              ________/                then rises quickly, so that few forms have only a trace

Every dial is continuous, so that nearby bytes give nearby forms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..frozen import ReadOnlyArrays, frozen_numbers
from .controls import CONTROL_NAMES, CONTROLS, SWITCHES
from .ornament import DEFAULTS, checked_ornament, is_idle

_BLEND = 0.2  # the share of a choice's bytes that blend it with its neighbours
_NONE: Mapping[str, Any] = MappingProxyType({})
_WITHIN_REACH = 56  # bytes from the end of a flat stretch
_SUNK = 0.25  # of the bytes that turn a switch on, where its range lies on both sides of 0
_KNEE = 0.6  # of its full strength, which a switch has reached after its quick rise
_LEAST_RISE = 6 / 255  # the length of that rise, so that no single byte makes a jump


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
        # An ornament that is never on needs no bytes.
        never = is_idle(low) & is_idle(high)
        low, high = (
            frozen_numbers(np.where(never, DEFAULTS, end), "ranges") for end in (low, high)
        )
        self._set(low=low, high=high, absent=absent)

    @classmethod
    def named(
        cls, sets: int, ranges: Mapping[str, Any] = _NONE, absent: Mapping[str, float] = _NONE
    ) -> "Dials":
        """The same for every set. A range is [low, high] or one value; a missing one is fixed."""
        pairs = {
            k: ends if isinstance(ends, list | tuple) else (ends, ends)
            for k, ends in ranges.items()
        }
        for name, pair in pairs.items():
            if len(pair) != 2:
                raise VenustasError(f"{name}: a range is [low, high], or one value to fix it")
        for name in absent.keys() - set(SWITCHES):
            raise VenustasError(f"only {', '.join(SWITCHES)} can be absent, not {name!r:.40}")
        low, high = (
            checked_ornament({k: v[end] for k, v in pairs.items()}, sets) for end in (0, 1)
        )
        return cls(low, high, np.array([[absent.get(name, 0.0) for name in CONTROL_NAMES]] * sets))

    @classmethod
    def stacked(cls, sets: Sequence["Dials"]) -> "Dials":
        """The sets of each in turn."""
        names = "low", "high", "absent"
        return cls(*(np.vstack([getattr(one, name) for one in sets]) for name in names))

    @property
    def has_ornament(self) -> bool:
        """Whether any form can have any."""
        return bool((self.low != DEFAULTS).any() or (self.high != DEFAULTS).any())

    def values(self, point: NDArray[np.uint8]) -> NDArray[np.float64]:
        """What each dial gives at its byte."""
        return np.asarray(self.table[np.arange(len(self.table)), point.astype(np.intp)])

    def nearest(self, values: NDArray[np.float64]) -> NDArray[np.uint8]:
        """The bytes for (..., dials) values. On a flat stretch, one from which search can leave."""
        point = np.empty(values.shape, np.uint8)
        for k, row in enumerate(self.table):
            given = row[np.abs(row - values[..., k, None]).argmin(axis=-1)]
            first, last = np.searchsorted(row, given), np.searchsorted(row, given, "right") - 1
            inset = np.minimum((last - first) // 2, _WITHIN_REACH)
            point[..., k] = np.where(last < 255, last - inset, first + inset)
        return point

    @cached_property
    def table(self) -> NDArray[np.float64]:
        """(ranges that have a width, 256): the value that each byte gives. It never falls."""
        turned, rows = np.linspace(0, 1, 256), []
        for column, number in np.argwhere((self.high > self.low).T):
            place = number, column
            control, low, high = CONTROLS[column], self.low[place], self.high[place]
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
    return low * _risen(sunk - turned, sunk) + high * _risen(turned - sunk - absent, raised)


def _risen(beyond: Any, length: float) -> Any:
    """From 0 to 1 over that length of the dial, most of the way within its first few bytes."""
    knee = min(max(0.1 * length, _LEAST_RISE), _KNEE * length)
    return np.interp(beyond, (0, knee, length), (0, _KNEE, 1)) if length > 1e-9 else 0

"""Checked arrays that cannot change, for values whose id or hash is worked out only once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import VenustasError


def frozen_numbers(values: object, what: str) -> NDArray[np.float64]:
    """A float64 copy of an array of real numbers, which no one can make writable again."""
    try:
        array = np.asarray(values)
    except ValueError:  # rows of unequal lengths
        array = np.asarray(None)
    if array.dtype.kind not in "fiu":
        raise VenustasError(f"{what} must be a rectangular array of real numbers")
    # Adding zero turns -0.0 into 0.0, which JSON and therefore ids would tell apart.
    return np.frombuffer((array.astype(np.float64) + 0.0).tobytes()).reshape(array.shape)


class ReadOnlyArrays:
    """For a frozen dataclass: its arrays stay read-only in a pickled or deep copy too."""

    def _set(self, **fields: object) -> None:
        """Replace fields by their checked form, in `__post_init__`."""
        self.__dict__.update(fields)

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.__dict__.update(state)

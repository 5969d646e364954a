"""What the objective says of a batch of candidates. It is all that search knows of them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..models.arrays import Floats, Mask


@dataclass(frozen=True)
class Outcome:
    values: Floats  # of the objective
    scores: Floats  # the judge's own
    obeys: Mask  # the user's rules
    embeddings: NDArray[np.float32]

    @classmethod
    def joined(cls, parts: Iterable["Outcome"]) -> "Outcome":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

"""All that a tabu search knows, as plain data, so that a resumed search goes on identically."""

import json
import zlib
from dataclasses import dataclass, field, is_dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..forms.recipes.space import Bytes


@dataclass(eq=False)
class Peak:
    """The best point of one climb."""

    point: Bytes
    start: str  # the form that it descends from
    value: float = -np.inf
    score: float = -np.inf  # the judge's own
    obeys: bool = False  # the user's rules
    place: NDArray[np.float32] = field(default_factory=lambda: np.empty(0, np.float32))
    is_settled: bool = False  # a long search around it found nothing better


@dataclass
class Climb:
    best: Peak
    point: Bytes
    size: float  # of its steps, in bytes of the strongest weight
    is_scout: bool  # it ends early, to be taken up again if it proves good
    tabu_until: NDArray[np.int64]  # (2, bytes) the step from which each may fall, and rise, again
    tried: Bytes  # the latest candidates, which give the slope
    values: NDArray[np.float64]
    asked: Bytes  # candidates that await their values
    visited: list[int] = field(default_factory=list)  # checksums of the latest candidates
    value: float = -np.inf
    steps: int = 0
    stalled: int = 0


@dataclass
class State:
    rng: dict[str, Any]
    climbs: list[Climb] = field(default_factory=list)  # in the order in which they will be told
    peaks: list[Peak] = field(default_factory=list)  # best first, and all distinct
    restarts: int = 0
    scouts: int = 0
    evaluations: int = 0

    def to_bytes(self) -> bytes:
        return zlib.compress(json.dumps(self, default=_plain).encode(), 1)

    @classmethod
    def from_bytes(cls, content: bytes) -> "State":
        state: State = json.loads(zlib.decompress(content), object_hook=_revived)
        return state


_KINDS = {kind.__name__: kind for kind in (Peak, Climb, State)}


def _plain(value: Any) -> dict[str, Any]:
    if is_dataclass(value):
        return {"kind": type(value).__name__, **vars(value)}
    return {"dtype": value.dtype.str, "shape": value.shape, "hex": value.tobytes().hex()}


def _revived(data: dict[str, Any]) -> Any:
    if "kind" in data:
        return _KINDS[data.pop("kind")](**data)
    if "hex" in data:
        return np.frombuffer(bytearray.fromhex(data["hex"]), data["dtype"]).reshape(data["shape"])
    return data

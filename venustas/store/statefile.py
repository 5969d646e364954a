"""A search's state as compressed JSON that keeps every bit, so that a resumed job goes on alike."""

import json
import zlib
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from ..search.atlas import Atlas
from ..search.state import Climb, Peak, State
from .documents import check_version

FORMAT = 2
_KINDS = {kind.__name__: kind for kind in (Atlas, Peak, Climb, State)}


def state_bytes(state: State) -> bytes:
    return zlib.compress(json.dumps({"format": FORMAT, "state": state}, default=_plain).encode(), 1)


def state_from(content: bytes) -> State:
    text = zlib.decompress(content)
    check_version("a job's state", json.loads(text).get("format"), FORMAT)
    state: State = json.loads(text, object_hook=_revived)["state"]
    return state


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

"""The judge: a network that makes features, and a head that scores them."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .head import Assessment, Head
from .inputs import Input
from .network import Network


class AnyNetwork(Protocol):
    weights: dict[str, NDArray[Any]]

    def features(self, inputs: NDArray[Any], /) -> NDArray[np.float32]: ...


@cache
def network_for(kind: Input) -> AnyNetwork | None:
    """The pretrained network for an input. Weights need none: they are features as they stand."""
    if kind == "colour":
        from .colour import ColourNetwork

        return ColourNetwork()
    return None if kind == "weights" else Network.pretrained(kind)


def features_of(network: AnyNetwork | None, inputs: NDArray[Any]) -> Floats:
    if network is None:
        return inputs.reshape(len(inputs), -1).astype(np.float32)
    return network.features(inputs)


@dataclass(frozen=True)
class Judge:
    """It holds its own copy of the network, so its scores outlast a change of pretraining.
    One that sees colour holds none, so colour.py and the teacher may never change.

    Whoever draws or loads forms for a judge asks `input` what to supply.
    """

    input: Input
    network: AnyNetwork | None
    head: Head

    def assess(self, inputs: NDArray[Any]) -> Assessment:
        return self.head.assess(features_of(self.network, inputs))

"""The judge: a network that makes features, and a head that scores them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .head import Assessment, Head
from .network import Network
from .pairs import Floats

Input = Literal["picture", "maps", "weights"]


def network_for(kind: str) -> Network | None:
    """The pretrained network for an input. Weights are features as they stand."""
    return None if kind == "weights" else Network.pretrained(kind)


def features_of(network: Network | None, inputs: NDArray[Any]) -> Floats:
    if network is None:
        return inputs.reshape(len(inputs), -1).astype(np.float32)
    return network.features(inputs)


@dataclass(frozen=True)
class Judge:
    """It holds its own copy of the network, so its scores outlast a change of pretraining."""

    network: Network | None
    head: Head

    @property
    def input(self) -> str:
        return "weights" if self.network is None else self.network.kind

    def choose_input(
        self, picture: Callable[[], Any], maps: Callable[[], Any], weights: Callable[[], Any]
    ) -> NDArray[Any]:
        """Make the one input that this judge takes."""
        return np.asarray({"picture": picture, "maps": maps, "weights": weights}[self.input]())

    def assess(self, inputs: NDArray[Any]) -> Assessment:
        return self.head.assess(features_of(self.network, inputs))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        weights = {} if self.network is None else self.network.weights
        network = {f"network.{name}": array for name, array in weights.items()}
        return {"input": np.array(self.input), **network, **self.head.to_arrays("head.")}

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> "Judge":
        weights = {
            name.removeprefix("network."): array
            for name, array in arrays.items()
            if name.startswith("network.")
        }
        network = Network(weights, str(arrays["input"])) if weights else None
        return cls(network, Head.from_arrays(arrays, "head."))

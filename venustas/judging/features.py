"""What a judge's network makes of stored forms, each worked out once."""

import zlib

from ..models.arrays import Floats
from ..models.inputs import Input
from ..models.judge import features_of
from ..models.network import Network
from ..store.cache import cached
from ..store.folder import Folder


def form_features(folder: Folder, kind: Input, network: Network | None, forms: list[str]) -> Floats:
    """It loads TensorFlow only for forms that are new to this network."""
    if network is None:
        return features_of(None, folder.forms.inputs(forms, kind))
    return cached(
        folder,
        f"{kind}-features",
        forms,
        lambda missing: network.features(folder.forms.inputs(missing, kind)),
        [zlib.crc32(array.tobytes()) for array in network.weights.values()],
    )

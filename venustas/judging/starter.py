"""The starter taste, which stands in until people have voted, and which their votes then adapt.

It is learnt from ratings of ornamented forms that are model-labelled: an AI model looked at each
picture, and no person did. data/ratings.jsonl holds them, and scripts/starter.py embeds them.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ..models.arrays import Floats
from ..models.head import Head
from ..models.imitation import imitation
from ..models.kernel import Scaling
from ..models.network import Network
from ..store.folder import Folder
from .features import form_features

RATINGS = Path(__file__).with_name("starter.npz")
_LABEL_NOISE = 0.6  # of the kernel's amplitude
_SPREAD = 1.3  # log odds for each standard deviation of taste, which is about a person's


def starter_scores(folder: Folder, library: list[str]) -> Floats:
    """Relative to these forms, whatever their cage."""
    features = form_features(folder, "detail", Network.pretrained("detail"), library)
    return scores_of_features(features)


def scores_of_features(features: Floats) -> Floats:
    scores = _learnt().moved_to(Scaling.of(features)).assess(features).score
    return np.asarray(_SPREAD * (scores - scores.mean()) / (scores.std() + 1e-9))


@cache
def _learnt() -> Head:
    with np.load(RATINGS) as rated:
        embeddings, ratings = rated["embeddings"].astype(float), rated["ratings"]
    return imitation(embeddings, Scaling(np.zeros(embeddings.shape[1]), 1), ratings, _LABEL_NOISE)

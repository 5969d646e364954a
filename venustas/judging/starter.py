"""The starter taste, which stands in until people have voted, and which their votes then adapt.

It is learnt from ratings of ornamented forms that are model-labelled: an AI model looked at each
picture, and no person did. data/ratings holds them, and scripts/starter.py embeds them.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ..models.arrays import Floats
from ..models.head import Head, novelty_scale
from ..models.imitation import imitation
from ..models.kernel import Scaling
from ..models.network import Network
from ..store.folder import Folder
from .features import form_features

RATINGS = Path(__file__).with_name("starter.npz")
_LABEL_NOISE = 0.6  # of the kernel's amplitude
_SAMPLE = 2000  # library forms, which give the taste its scale
_SPREAD = 1.3  # log odds for each standard deviation of taste, which is about a person's


def starter_scores(folder: Folder, library: list[str]) -> Floats:
    """Relative to these forms, whatever their cage."""
    features = form_features(folder, "detail", Network.pretrained("detail"), library)
    return starter_head(features, Scaling.of(features)).scores(features)


def starter_head(library: Floats, scaling: Scaling) -> Head:
    """For a library with these features of its pictures' detail."""
    head, sample = _learnt().moved_to(scaling), library[:_SAMPLE]
    return replace(
        head,
        dual_weights=head.dual_weights * _SPREAD / (head.scores(sample).std() + 1e-9),
        novelty_scale=novelty_scale(scaling.embed(sample), head.prior.inducing_points),
    )


@cache
def _learnt() -> Head:
    with np.load(RATINGS) as rated:
        embeddings, ratings = rated["embeddings"].astype(float), rated["ratings"]
    return imitation(embeddings, Scaling(np.zeros(embeddings.shape[1]), 1), ratings, _LABEL_NOISE)

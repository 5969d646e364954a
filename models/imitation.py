"""A head that gives the scores which it is shown, by Gaussian process regression.

This is how a taste that comes as ratings, or from a judge with other features, becomes the base
that votes then adapt.
"""

import numpy as np

from .arrays import Floats
from .gaussian_process import Bases, inverted
from .head import Head, novelty_scale
from .kernel import Kernel, Scaling


def imitation(features: Floats, scaling: Scaling, scores: Floats, noise: float = 0.2) -> Head:
    """`noise` is how far it may depart from them, as a share of the kernel's amplitude."""
    embeddings = scaling.embed(features)
    basis = Bases(embeddings, len(embeddings)).under(Kernel(nugget=noise))
    whitening = inverted(basis.factor)
    inverse = whitening.T @ whitening
    return Head(
        scaling=scaling,
        prior=basis.prior,
        dual_weights=inverse @ (scores - scores.mean()),
        variance_reduction=inverse.astype(np.float32),
        novelty_scale=novelty_scale(embeddings, embeddings),
    )

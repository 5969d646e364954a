"""A head that gives the scores which it is shown, by Gaussian process regression.

This is how a taste that comes as ratings, or from a judge with other features, becomes the base
that votes then adapt.
"""

import numpy as np
from scipy.linalg import cho_solve

from .arrays import Floats
from .gaussian_process import Prior
from .head import Head, novelty_scale
from .kernel import Kernel, Scaling


def imitation(features: Floats, scaling: Scaling, scores: Floats, noise: float = 0.2) -> Head:
    """`noise` is how far it may depart from them, as a share of the kernel's amplitude."""
    embeddings = scaling.embed(features)
    prior = Prior.at(Kernel(nugget=noise), embeddings)
    _, factor = prior.basis(embeddings, np.arange(len(embeddings)))
    inverse = cho_solve((factor, True), np.eye(len(factor)))
    return Head(
        scaling=scaling,
        prior=prior,
        dual_weights=inverse @ (scores - scores.mean()),
        variance_reduction=inverse.astype(np.float32),
        novelty_scale=novelty_scale(embeddings, embeddings),
    )

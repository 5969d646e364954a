"""How much each byte changes the picture, so that search spends its moves where they show."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats
from .moves import NEIGHBOURS
from .tabu import Outcome

_FORMS = 3
_NUDGE = 24


def byte_effects(
    points: Sequence[Bytes], evaluate_all: Callable[[list[Bytes]], Iterable[Outcome]]
) -> Floats:
    """How far a nudge to each byte moves the first few of these forms, in the judge's eyes."""
    bases = np.array(points[:_FORMS], int)
    nudges = np.where(bases < 128, _NUDGE, -_NUDGE)[:, None] * np.eye(
        bases.shape[1] + 1, bases.shape[1]
    )
    tried = (bases[:, None] + nudges).astype(np.uint8).reshape(-1, bases.shape[1])
    batches = [tried[k : k + NEIGHBOURS] for k in range(0, len(tried), NEIGHBOURS)]
    embeddings = np.concatenate([outcome.embeddings for outcome in evaluate_all(batches)])
    embeddings = embeddings.reshape(*nudges.shape[:2], -1).astype(float)
    # The last of each form's rows is the form itself.
    return np.asarray(
        np.linalg.norm(embeddings[:, :-1] - embeddings[:, -1:], axis=2).mean(axis=0) + 1e-9
    )

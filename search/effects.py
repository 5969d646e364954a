"""How much each byte changes the picture, so that search spends its moves where they show."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats, Mask
from .moves import NEIGHBOURS
from .outcome import Outcome

_FORMS = 3
_NUDGE = 24
_DIAL = 0.3  # of the strongest weight's effect


def byte_effects(
    points: Sequence[Bytes], is_dial: Mask, evaluate_all: Callable[[list[Bytes]], Iterable[Outcome]]
) -> Floats:
    """How far a nudge to each byte moves the first few of these forms, in the judge's eyes.

    A dial of ornament has flat stretches, and does nothing while its ornament is off, so a nudge
    tells nothing. All dials count as weak bytes, whose long steps cross those stretches.
    """
    effects, bases = np.ones(len(is_dial)), np.array(points[:_FORMS], int)
    if is_dial.all():
        return effects
    nudged = np.vstack([np.eye(len(is_dial))[~is_dial], np.zeros(len(is_dial))])
    nudges = np.where(bases < 128, _NUDGE, -_NUDGE)[:, None] * nudged
    tried = (bases[:, None] + nudges).astype(np.uint8).reshape(-1, bases.shape[1])
    batches = [tried[k : k + NEIGHBOURS] for k in range(0, len(tried), NEIGHBOURS)]
    embeddings = Outcome.joined(evaluate_all(batches)).embeddings
    embeddings = embeddings.reshape(*nudges.shape[:2], -1).astype(float)
    # The last of each form's rows is the form itself.
    measured = np.linalg.norm(embeddings[:, :-1] - embeddings[:, -1:], axis=2).mean(axis=0) + 1e-9
    effects[~is_dial], effects[is_dial] = measured, _DIAL * measured.max()
    return effects

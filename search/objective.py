"""What search climbs: a sum of terms, each in the judge's unit of log odds."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..forms.io.picturefile import BACKGROUND
from ..forms.recipes.space import Bytes
from ..models.arrays import Floats
from ..models.head import Assessment
from ..models.judge import Judge
from ..models.network import Network
from .drawing import Batch, Scene, draw_drafts
from .outcome import Outcome

_FRESH_FORMS = 16


class Term(Protocol):
    def __call__(self, batch: Batch, judged: Assessment) -> tuple[Floats, NDArray[np.bool_] | bool]:
        """Each candidate's share of the objective, and whether this term lets it win."""


@dataclass(frozen=True)
class CautiousScore:
    """The judge's score less its uncertainty, and less again for straying from what it knows."""

    share: float = 1.0  # of the objective
    caution: float = 1.0  # standard deviations taken off the score
    novelty_penalty: float = 4.0  # log odds for each unit of novelty beyond 1
    uncertainty_floor: float = 0.0  # uncertainty below this earns nothing

    def __call__(self, batch: Batch, judged: Assessment) -> tuple[Floats, bool]:
        strayed = np.maximum(judged.novelty - 1, 0)
        uncertainty = np.maximum(judged.uncertainty, self.uncertainty_floor)
        value = judged.score - self.caution * uncertainty - self.novelty_penalty * strayed
        return self.share * value.astype(float), True


@dataclass(frozen=True)
class Likeness:
    """Pulls toward a picture's texture, by the distance between Gram matrices (Gatys et al.)."""

    network: Network
    style: NDArray[np.float32]
    scale: NDArray[np.float32]  # of each entry, or the deepest stage would drown the others
    strength: float  # log odds for one standard deviation of the library's distances

    @classmethod
    def to(
        cls, target: NDArray[np.uint8], library: NDArray[np.uint8], strength: float
    ) -> "Likeness":
        """`target` is one picture's detail, and `library` a sample of them."""
        network = Network.pretrained("detail")
        style, others = (
            network.styles(_as_a_form(target, library)[None])[0],
            network.styles(library),
        )
        spread = others.std(axis=0)
        scale = 1 / (spread + 0.1 * spread.mean() + 1e-9)
        scale /= np.linalg.norm((others - style) * scale, axis=1).std() + 1e-9
        return cls(network, style, scale, strength)

    def __call__(self, batch: Batch, judged: Assessment) -> tuple[Floats, bool]:
        gaps = (self.network.styles(batch.inputs("detail")) - self.style) * self.scale
        return -self.strength * np.linalg.norm(gaps, axis=1).astype(float), True


def _as_a_form(target: NDArray[np.uint8], library: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A photograph gets the forms' outline and tones, or the likest would just be the largest."""
    from scipy.stats import rankdata  # whose import would add a second to every job

    shown = np.abs(target - float(BACKGROUND)) > 3
    if not (shown[[0, -1]].any() or shown[:, [0, -1]].any()):
        return target
    # Where its shape left bands of the frame empty, it is mirrored into them.
    photo = target[shown.any(axis=1)][:, shown.any(axis=0)]
    target = np.pad(photo, [(0, k) for k in np.subtract(target.shape, photo.shape)], "symmetric")
    is_form = library > BACKGROUND + 10
    tones = np.quantile(library[is_form], (rankdata(target) - 0.5) / target.size)
    framed = np.where(is_form.mean(axis=0) >= 0.5, tones.reshape(target.shape), BACKGROUND)
    return np.asarray(framed, np.uint8)


@dataclass(frozen=True)
class Objective:
    scene: Scene
    judge: Judge
    terms: tuple[Term, ...] = (CautiousScore(),)

    def assess(self, batch: Batch) -> Outcome:
        """Of forms that are drawn already, as drafts or in full."""
        judged = self.judge.assess(batch.inputs(self.judge.input))
        values, obeys = np.zeros(len(batch.recipes)), np.ones(len(batch.recipes), bool)
        for term in self.terms:
            share, allowed = term(batch, judged)
            values, obeys = values + share, obeys & allowed
        return Outcome(values, judged.score.astype(float), obeys, judged.embedding)


def evaluate(objective: Objective, points: Bytes) -> Outcome:
    """From (n, size) bytes to the objective. This is what a worker does for search."""
    return objective.assess(draw_drafts(objective.scene, points, objective.judge.input))


def fresh_uncertainty(scene: Scene, judge: Judge) -> float:
    """The judge's usual uncertainty about a form that nobody has voted on."""
    points = scene.space.draw(np.random.default_rng(2**32), _FRESH_FORMS)
    judged = judge.assess(draw_drafts(scene, points, judge.input).inputs(judge.input))
    return round(float(np.median(judged.uncertainty)), 2)

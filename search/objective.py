"""What search climbs: a sum of terms, each in the judge's unit of log odds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from ..forms.io.picturefile import BACKGROUND
from ..forms.recipes.recipe import Recipe
from ..forms.recipes.space import Bytes
from ..forms.rendering.render import draft, draft_with_maps
from ..models.head import Assessment
from ..models.judge import Judge
from ..models.network import Network
from .evaluation import Studio
from .moves import Floats
from .tabu import Outcome

_FRESH_FORMS = 16


@dataclass(frozen=True)
class Candidates:
    recipes: Sequence[Recipe]
    pictures: NDArray[np.uint8]  # at the judge's size
    assessment: Assessment


class Term(Protocol):
    def __call__(self, candidates: Candidates) -> tuple[Floats, NDArray[np.bool_] | bool]:
        """Each candidate's share of the objective, and whether this term lets it win."""


@dataclass(frozen=True)
class CautiousScore:
    """The judge's score less its uncertainty, and less again for straying from what it knows."""

    share: float = 1.0  # of the objective
    caution: float = 1.0
    homesickness: float = 4.0
    least_doubt: float = 0.0  # uncertainty below this earns nothing

    def __call__(self, candidates: Candidates) -> tuple[Floats, bool]:
        judged = candidates.assessment
        strayed = np.maximum(judged.strangeness - 1, 0)
        doubt = np.maximum(judged.spread, self.least_doubt)
        value = judged.score - self.caution * doubt - self.homesickness * strayed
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
        """`target` is one picture at the judge's size, and `library` a sample of them."""
        network = Network.pretrained("picture")
        style, others = (
            network.styles(_as_a_form(target, library)[None])[0],
            network.styles(library),
        )
        spread = others.std(axis=0)
        scale = 1 / (spread + 0.1 * spread.mean() + 1e-9)
        scale /= np.linalg.norm((others - style) * scale, axis=1).std() + 1e-9
        return cls(network, style, scale, strength)

    def __call__(self, candidates: Candidates) -> tuple[Floats, bool]:
        gaps = (self.network.styles(candidates.pictures) - self.style) * self.scale
        return -self.strength * np.linalg.norm(gaps, axis=1).astype(float), True


def _as_a_form(target: NDArray[np.uint8], library: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A photograph gets the forms' outline and tones, or the likest would just be the largest."""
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
    studio: Studio
    judge: Judge
    terms: tuple[Term, ...] = (CautiousScore(),)

    def of(
        self, recipes: Sequence[Recipe], pictures: NDArray[Any], maps: Callable[[], NDArray[Any]]
    ) -> Outcome:
        """From forms' pictures at the judge's size. `maps` is called only for a judge of maps."""
        inputs = self.judge.choose_input(
            lambda: pictures, maps, lambda: [r.weights for r in recipes]
        )
        candidates = Candidates(recipes, pictures, self.judge.assess(inputs))
        values, obeys = np.zeros(len(recipes)), np.ones(len(recipes), bool)
        for term in self.terms:
            share, allowed = term(candidates)
            values, obeys = values + share, obeys & allowed
        judged = candidates.assessment
        return Outcome(values, judged.score.astype(float), obeys, judged.place)


def evaluate(objective: Objective, points: Bytes) -> Outcome:
    """From (n, size) bytes to the objective, through drafts of their pictures."""
    studio = objective.studio
    recipes = [studio.space.recipe(point) for point in points]
    if objective.judge.input == "maps":
        both = [draft_with_maps(one, studio.view, studio.renderer) for one in recipes]
        pictures, maps = zip(*both, strict=True)
    else:
        pictures, maps = tuple(draft(one, studio.view, studio.renderer) for one in recipes), ()
    return objective.of(recipes, np.array(pictures), lambda: np.array(maps))


def fresh_doubt(studio: Studio, judge: Judge) -> float:
    """The judge's usual uncertainty about a form that nobody has voted on."""
    points = studio.space.draw(np.random.default_rng(2**32), _FRESH_FORMS)
    outcome = evaluate(Objective(studio, judge, (CautiousScore(homesickness=0),)), points)
    return round(float(np.median(outcome.scores - outcome.values)), 2)

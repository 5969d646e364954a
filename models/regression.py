"""Which measures predict the votes: logistic regression on the difference between two forms."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from .arrays import Floats, Mask
from .laplace import posterior
from .pairs import Pairs, expit
from .ranking import rank
from .significance import follows_some_term

FEWEST_FORMS = 12  # that have votes; among fewer, some measure matches any order by chance
_PRIOR_DEVIATION = 2.0  # log odds for one standard deviation of a measure
_FALSE_ALARMS = 0.02  # the chance of naming a further measure that does not matter
_CLEAR = 2.0  # standard errors, for a slope that is looked at only once its measure is named
_FOLDS = 5
_RIDGE = 10.0


@dataclass(frozen=True)
class Effect:
    """In log odds for one standard deviation of the measure, or of its square where `is_curved`.

    A curved effect is a preference that turns: for a middle amount where it is negative, and for
    the extremes where it is positive.
    """

    measure: int
    is_curved: bool
    size: float
    error: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.size - 1.96 * self.error, self.size + 1.96 * self.error

    @property
    def strength(self) -> float:
        return abs(self.size) / self.error


@dataclass(frozen=True)
class Regression:
    """Each measure stands once, in one of the two lists."""

    named: list[Effect]  # those that the votes support, fitted together, strongest first
    others: list[Effect]  # each other measure, as it would be if added to those


def standardised(values: Floats) -> Floats:
    """(forms, measures) z-scores, then those of their squares, which catch preferred amounts."""
    plain = _z(values)
    return np.hstack([plain, _z(np.minimum(plain**2, 9))])


def regress(terms: Floats, pairs: Pairs, rng: np.random.Generator) -> Regression:
    """Name the measures that the votes support. `terms` come from `standardised`."""
    count, chosen = terms.shape[1] // 2, _selected(terms, pairs, rng)
    # A square also passes where a preference only levels off. It then gives way to the plain term.
    straight = {k for k in chosen if k >= count and not _turns(terms, pairs, chosen, k)}
    chosen = sorted({k - count if k in straight else k for k in chosen})
    named = [
        effect
        for k, effect in zip(chosen, _effects(terms, pairs, chosen), strict=True)
        if k + count not in chosen and effect.strength > _CLEAR
    ]
    rest = sorted(set(range(count)) - {effect.measure for effect in named})
    others = [_effects(terms, pairs, [*(j for j in chosen if j != k), k])[-1] for k in rest]
    return Regression(sorted(named, key=lambda effect: -abs(effect.size)), others)


def explained_share(
    terms: Floats, pairs: Pairs, rng: np.random.Generator
) -> tuple[float, float] | None:
    """R² of a ridge regression of the forms' ranking by votes: fitted, and on held-out forms.

    None where too few forms have votes, or the votes rank them all alike.
    """
    voted, pairs = pairs.compacted()
    terms, scores = terms[voted], rank(pairs, len(voted)).scores
    if len(voted) < FEWEST_FORMS or scores.var() < 1e-6:
        return None

    def predicted(train: Mask) -> Floats:
        x, y = terms[train] - terms[train].mean(axis=0), scores[train]
        slopes = np.linalg.solve(x.T @ x + _RIDGE * np.eye(x.shape[1]), x.T @ (y - y.mean()))
        return np.asarray((terms - terms[train].mean(axis=0)) @ slopes + y.mean())

    def r_squared(predictions: Floats) -> float:
        return float(1 - np.mean((scores - predictions) ** 2) / scores.var())

    folds, held_out = rng.permutation(len(voted)) % _FOLDS, np.empty(len(voted))
    for fold in range(_FOLDS):
        held_out[folds == fold] = predicted(folds != fold)[folds == fold]
    return r_squared(predicted(np.ones(len(voted), bool))), r_squared(held_out)


def _selected(terms: Floats, pairs: Pairs, rng: np.random.Generator) -> list[int]:
    """If any term beats chance, take the best, then more while they pass a Bonferroni bar.

    Measures overlap too much to fit all at once.
    """
    forms, total = len(pairs.compacted()[0]), terms.shape[1]
    if forms < FEWEST_FORMS or not follows_some_term(terms, pairs, rng):
        return []
    # Errors estimated from few forms are themselves uncertain, so the bar is Student's.
    bar = -stdtrit(forms / 4, _FALSE_ALARMS / 2 / total)
    chosen: list[int] = []
    for _ in range(total // 2):
        # The likeliest term is taken, and not the one with the smallest error: a term that
        # predicts every vote has no upper limit, and so a large error.
        evidence = {
            k: posterior(terms[:, [*chosen, k]] * _PRIOR_DEVIATION, pairs).evidence
            for k in range(total)
            if k not in chosen
        }
        best = max(evidence, key=evidence.__getitem__)
        *earlier, newcomer = _effects(terms, pairs, [*chosen, best])
        if chosen and newcomer.strength < bar:
            break
        # A term that only stood in for the newcomer goes again.
        chosen = [
            *(k for k, one in zip(chosen, earlier, strict=True) if one.strength > _CLEAR),
            best,
        ]
    return chosen


def _turns(terms: Floats, pairs: Pairs, chosen: list[int], square: int) -> bool:
    """Whether the preference clearly rises on one side of its fitted peak and falls on the other.

    A parabola must turn somewhere even if the taste does not, so each side gets a line of its own.
    """
    plain = square - terms.shape[1] // 2
    z, others = terms[:, plain], terms[:, [k for k in chosen if k not in (plain, square)]]
    (slope, bend, *_), _ = _fit(np.column_stack([z, z**2, others]), pairs)
    beyond = z + slope / (2 * bend)
    sides = np.column_stack([np.minimum(beyond, 0), np.maximum(beyond, 0), others])
    (below, above, *_), errors = _fit(sides, pairs)
    clear = min(abs(below) / errors[0], abs(above) / errors[1]) > _CLEAR
    return below * above < 0 and clear


def _effects(terms: Floats, pairs: Pairs, chosen: list[int]) -> list[Effect]:
    if not chosen:
        return []
    count, (sizes, errors) = terms.shape[1] // 2, _fit(terms[:, chosen], pairs)
    return [Effect(k % count, k >= count, sizes[n], errors[n]) for n, k in enumerate(chosen)]


def _fit(terms: Floats, pairs: Pairs) -> tuple[list[float], list[float]]:
    """Coefficients, and errors that allow for many votes on one form saying the same thing."""
    fit, gaps = posterior(terms * _PRIOR_DEVIATION, pairs), terms[pairs.left] - terms[pairs.right]
    sizes, covariance = fit.weights * _PRIOR_DEVIATION, fit.covariance * _PRIOR_DEVIATION**2
    gradients = gaps * (pairs.won - expit(gaps @ sizes))[:, None]
    sandwich = covariance @ pairs.clustered_covariance(gradients) @ covariance
    return sizes.tolist(), np.sqrt(np.maximum(np.diag(covariance), np.diag(sandwich))).tolist()


def _z(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12))

"""Claims to have learnt, and intervals, where simulated votes depend on each other."""

import numpy as np
import pytest

from venustas.models.accuracy import held_out_accuracy, share_right
from venustas.models.blas import one_blas_thread
from venustas.models.head import fit_head
from venustas.models.kernel import Scaling
from venustas.models.pairs import Pairs, expit
from venustas.models.significance import has_learnt

RUNS = 60


def random_pairs(rng, forms, count):
    left = rng.integers(forms, size=count)
    return left, (left + rng.integers(1, forms, size=count)) % forms


def by_a_random_order(rng, features):
    left, right = random_pairs(rng, 30, 300)
    return left, right, left < right


def by_ten_voters_on_one_list(rng, features):
    left, right, won = (
        np.tile(one, 10) for one in (*random_pairs(rng, 30, 50), rng.random(50) < 0.5)
    )
    return left, right, won != (rng.random(500) < 0.1)


def by_a_taste(rng, features):
    left, right = random_pairs(rng, len(features), 100)
    return left, right, rng.random(100) < expit(1.4 * (features[left, 0] - features[right, 0]))


@one_blas_thread()
def trial(votes, seed):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(200, 12)) / np.arange(1, 13) ** 0.5
    (left, right, won), scaling = votes(rng, features), Scaling.of(features)
    pairs = Pairs(left, right, won.astype(float), np.ones(len(won), bool))

    def scores(train, _):
        return fit_head(features, scaling, pairs[train]).assess(features).score

    accuracy = held_out_accuracy(scores, pairs, rng)
    low, high = accuracy.interval
    return has_learnt(accuracy, scaling.embed(features), pairs, rng), low <= 0.5 <= high


@pytest.mark.parametrize("votes", [by_a_random_order, by_ten_voters_on_one_list])
def test_votes_that_ignore_the_pictures_seldom_make_a_claim(votes):
    claims, covers = np.mean([trial(votes, seed) for seed in range(RUNS)], axis=0)
    assert claims <= 0.02 and covers >= 0.92


def test_a_real_taste_is_recognised_by_100_votes():
    assert np.mean([trial(by_a_taste, seed)[0] for seed in range(10)]) >= 0.9


def test_repeating_every_vote_does_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    pairs = Pairs(*random_pairs(rng, 1000, 50), rng.integers(2, size=50) * 1.0, np.ones(50, bool))
    scores = rng.random(1000)
    once, often = share_right(scores, pairs), share_right(scores, pairs[np.tile(np.arange(50), 10)])
    assert often.count == 500 and often.interval == pytest.approx(once.interval, abs=0.01)


def test_the_clustered_covariance_sums_every_two_votes_that_share_a_form():
    rng = np.random.default_rng(0)
    pairs, terms = (
        Pairs(*random_pairs(rng, 8, 40), np.ones(40), np.ones(40, bool)),
        rng.normal(size=(40, 2)),
    )
    forms = [{a, b} for a, b in zip(pairs.left, pairs.right, strict=True)]
    share = np.array([[bool(one & other) for other in forms] for one in forms])
    assert pairs.clustered_covariance(terms) == pytest.approx(terms.T @ share @ terms)

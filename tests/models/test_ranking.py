import csv

import choix
import numpy as np
import pytest
from scipy.stats import spearmanr

from venustas.models import ranking
from venustas.models.pairs import Pairs, expit
from venustas.models.ranking import PRIOR_DEVIATION, rank


def pairs_of(votes):
    left, right, won = np.array(votes, float).reshape(-1, 3).T
    return Pairs(left.astype(int), right.astype(int), won, np.ones(len(won), bool))


def simulated(count, votes):
    rng = np.random.default_rng(0)
    truth, left = rng.normal(0, PRIOR_DEVIATION, count), rng.integers(count, size=votes)
    right = (left + rng.integers(1, count, size=votes)) % count
    won = rng.random(votes) < expit(truth[left] - truth[right])
    return truth, pairs_of(np.column_stack([left, right, won]))


def test_scores_equal_those_of_choix():
    _, pairs = simulated(40, 500)
    rows = zip(pairs.left, pairs.right, pairs.won, strict=True)
    wins = [(left, right) if won else (right, left) for left, right, won in rows]
    expected = choix.opt_pairwise(40, wins, alpha=PRIOR_DEVIATION**-2 / 2, tol=1e-9)
    np.testing.assert_allclose(rank(pairs, 40).scores, expected, atol=1e-4)


def test_spreads_are_close_to_those_of_expectation_propagation():
    _, pairs = simulated(15, 250)
    rows = zip(pairs.left, pairs.right, pairs.won, strict=True)
    wins = [(left, right) if won else (right, left) for left, right, won in rows]
    _, covariance = choix.ep_pairwise(15, wins, alpha=PRIOR_DEVIATION**-2)
    centring = np.eye(15) - 1 / 15
    expected = np.sqrt(np.diag(centring @ covariance @ centring))
    np.testing.assert_allclose(rank(pairs, 15).uncertainties, expected, rtol=0.06)


def test_two_ties_count_as_a_win_and_a_loss():
    others = [(0, 1, 1), (1, 2, 1), (0, 2, 1)]
    tied = rank(pairs_of([*others, (0, 2, 0.5), (2, 0, 0.5)]), 3)
    split = rank(pairs_of([*others, (0, 2, 1), (0, 2, 0)]), 3)
    np.testing.assert_allclose(
        [tied.scores, tied.uncertainties], [split.scores, split.uncertainties]
    )
    assert tied.scores[0] < rank(pairs_of(others), 3).scores[0]


def test_an_unbeaten_form_stays_finite_and_one_without_votes_is_the_least_certain():
    result = rank(pairs_of([(0, 1, 1)] * 5000), 3)
    assert 2 < result.scores[0] < 10
    assert result.scores[2] == 0
    assert result.uncertainties.argmax() == 2


def test_no_votes_give_the_prior():
    result = rank(pairs_of([]), 2)
    assert (result.scores.tolist(), result.uncertainties.tolist()) == (
        [0, 0],
        [PRIOR_DEVIATION] * 2,
    )


@pytest.mark.parametrize("votes", [500, 15_000])
def test_sampled_spreads_match_exact_ones(votes, monkeypatch):
    _, pairs = simulated(900, votes)
    exact = rank(pairs, 900).uncertainties
    monkeypatch.setattr(ranking, "_MOST_INVERTED", 0)
    errors = rank(pairs, 900).uncertainties / exact - 1
    assert 0 < np.abs(errors).max() < 0.15
    assert abs(errors.mean()) < 0.005


def test_intervals_hold_the_simulated_truth_in_a_large_library():
    truth, pairs = simulated(10_000, 170_000)
    result = rank(pairs, 10_000)
    covered = np.abs(result.scores - (truth - truth.mean())) < 1.96 * result.uncertainties
    assert 0.93 < covered.mean() < 0.97


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_it_reproduces_the_scores_of_calista(shared):
    """Votes by the crowd users of Delitzas et al.'s Calista (MIT licence)."""
    votes = [
        (int(row["im1"]), int(row["im2"]), won)
        for row in read(shared / "votes/websites/comparisons.csv")
        for won in [1] * int(row["w1"]) + [0] * int(row["w2"])
    ]
    published = read(shared / "votes/websites/website_scores.csv")
    numbers = [int(row["website"].removeprefix("image")) for row in published]
    expected = [float(row["score"]) for row in published]
    plain = rank(pairs_of(votes), 100, prior_deviation=1000).scores[numbers]
    np.testing.assert_allclose(1 + 9 * (plain - plain.min()) / np.ptp(plain), expected, atol=1e-4)
    assert spearmanr(rank(pairs_of(votes), 100).scores[numbers], expected).statistic > 0.999


def test_it_reproduces_the_scores_of_llmfao_with_their_ties(shared):
    """Votes by the crowd workers of Ustalov's LLMFAO (CC BY 4.0); scores: Evalica (Apache 2.0)."""
    golden = read(shared / "votes/llmfao/llmfao-golden.csv")
    published = {r["item"]: float(r["score"]) for r in golden if r["algorithm"] == "bradley_terry"}
    number, won = {name: k for k, name in enumerate(published)}, {"left": 1, "tie": 0.5, "right": 0}
    rows = read(shared / "votes/llmfao/crowd-comparisons.csv")
    pairs = pairs_of([(number[r["left"]], number[r["right"]], won[r["winner"]]) for r in rows])
    expected = np.log(list(published.values()))
    plain = rank(pairs, len(number), prior_deviation=1000).scores
    np.testing.assert_allclose(plain, expected - expected.mean(), atol=1e-3)
    assert spearmanr(rank(pairs, len(number)).scores, expected).statistic > 0.999

"""Whether the judge's claims hold when simulated votes depend on each other.

    uv run python benchmarks/honesty.py [--runs 200]

Each regime casts votes on cubes from the pool of voters.py. Where they have nothing to do with the
pictures, the true accuracy is 50%, and any claim to have learnt, or any measure that `explain`
names, is false. Where they follow a hidden taste, the truth is the accuracy of the judge that was
trained on all of them, on unseen forms.
"""

import argparse
from functools import cache

import numpy as np
from judge import chosen_votes, features, random_pairs
from scale import LIBRARY, sized
from scipy.special import expit
from voters import REPORTING, cast, pool, voter

from venustas.forms.measures import measure
from venustas.models.accuracy import held_out_accuracy
from venustas.models.blas import one_blas_thread
from venustas.models.head import fit_head
from venustas.models.kernel import Scaling
from venustas.models.pairs import Pairs
from venustas.models.regression import regress, standardised
from venustas.models.significance import has_learnt


def on_random_pairs(count):
    def votes(rng, tastes, embeddings):
        pairs = random_pairs(rng, len(tastes), count)
        return Pairs(*pairs.T, cast(rng, tastes, pairs), np.ones(count, bool))

    return votes


def on_chosen_pairs(count):
    return lambda rng, tastes, embeddings: chosen_votes(rng, tastes, embeddings, sized(count, 10))


def on_one_list(rng, tastes, embeddings):
    """Ten voters answer the same 50 pairs, and each departs from the rest on a tenth of them."""
    listed = on_random_pairs(50)(rng, tastes, embeddings)[np.tile(np.arange(50), 10)]
    won = np.where(rng.random(len(listed)) < 0.1, 1 - listed.won, listed.won)
    return Pairs(listed.left, listed.right, won, listed.is_random)


def coin(rng):
    return np.zeros(len(features()))


def random_order(rng, strictness=1000):
    return strictness * rng.normal(size=len(features()))


def hidden_taste(rng):
    return voter(rng.choice(REPORTING)).taste(pool())


def one_measure(rng):
    """More or less of a measure of the picture, with the same noise as the hidden tastes."""
    return rng.choice([-1.4, 1.4]) * standardised(measures())[:, rng.integers(measures().shape[1])]


# The number of forms, the voter's taste for each, and how the votes come about.
REGIMES = {
    "30 forms in a random order, 300 votes": (30, random_order, on_random_pairs(300)),
    "the same, with a noisy voter": (30, lambda rng: random_order(rng, 1.5), on_random_pairs(300)),
    "10 forms in a random order, 100 votes": (10, random_order, on_random_pairs(100)),
    "100 forms in a random order, 300 chosen": (100, random_order, on_chosen_pairs(300)),
    "ten voters on 50 coin tosses, 30 forms": (30, coin, on_one_list),
    "ten voters on 50 coin tosses, 1,000 forms": (1000, coin, on_one_list),
    "60 coin tosses, 1,000 forms": (1000, coin, on_random_pairs(60)),
    "100 chosen coin tosses, 1,000 forms": (1000, coin, on_chosen_pairs(100)),
    "one measure, 100 votes, 1,000 forms": (1000, one_measure, on_random_pairs(100)),
    "a taste, 100 votes, 1,000 forms": (1000, hidden_taste, on_random_pairs(100)),
    "a taste, 100 chosen votes, 1,000 forms": (1000, hidden_taste, on_chosen_pairs(100)),
    "a taste, 300 votes, 30 forms": (30, hidden_taste, on_random_pairs(300)),
    "a taste, 300 votes, 1,000 forms": (1000, hidden_taste, on_random_pairs(300)),
}


@cache
def measures():
    values = np.array([list(measure(pixels).values()) for pixels in pool()["picture"]])
    return values[:, values.std(axis=0) > 0.005]


def trial(rng, forms, taste, votes):
    """Whether it claims to have learnt, its interval holds the truth, and it names a measure."""
    order, tastes = rng.permutation(len(features())), taste(rng)
    library, unseen = order[: min(forms, LIBRARY)], order[LIBRARY : 2 * LIBRARY]
    seen = features()[library]
    scaling = Scaling.of(seen)
    pairs = votes(rng, tastes[library], scaling.embed(seen))

    def scores(train, test):
        tested, found = pairs[test].compacted()[0], np.zeros(len(seen))
        found[tested] = fit_head(seen, scaling, pairs[train]).scores(seen[tested])
        return found

    accuracy, truth = held_out_accuracy(scores, pairs, rng), 0.5
    if is_real := taste in (hidden_taste, one_measure):
        judged = fit_head(seen, scaling, pairs).scores(features()[unseen])
        gaps = (tastes[unseen, None] - tastes[unseen]) * np.sign(judged[:, None] - judged)
        truth = expit(gaps).mean()
    voted, compact = pairs.compacted()
    return (
        has_learnt(accuracy, scaling.embed(seen), pairs, rng),
        accuracy.interval[0] <= truth <= accuracy.interval[1],
        np.nan
        if is_real
        else bool(regress(standardised(measures()[library[voted]]), compact, rng).named),
    )


@one_blas_thread()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print(f"{'':44}{'claims':>8}{'covers':>8}{'names':>8}")
    for number, (name, regime) in enumerate(REGIMES.items()):
        rng = np.random.default_rng([args.seed, number])
        shares = np.mean([trial(rng, *regime) for _ in range(args.runs)], axis=0)
        print(f"{name:44}" + "".join(f"{share:8.1%}" for share in shares if share >= 0), flush=True)


if __name__ == "__main__":
    main()

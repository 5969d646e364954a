"""The judge's accuracy from few votes, with the simulated voters of voters.py.

    uv run python benchmarks/judge.py [PART...]

Parts: curves, x_ray, plain, plot, personal, inputs, morning.
Accuracy is the expected share of votes right on 20,000 random pairs of forms never trained on.
"""

import json
import sys
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
from scale import CACHE, LIBRARY, sized
from scipy.special import expit
from voters import REPORTING, SPACE, X_RAY, cast, pool, split, voter

from venustas.judging.starter import starter_head
from venustas.models.head import fit_head
from venustas.models.judge import features_of, network_for
from venustas.models.kernel import Scaling
from venustas.models.pairs import Pairs
from venustas.models.seen import Seen
from venustas.models.selection import PairSelector
from venustas.models.tensors import tensorflow

SEEDS = range(sized(3, 1))
CHOSEN_COUNTS = sized((60, 100, 200, 300), (10,))
RANDOM_COUNTS = sized((60, 100, 300, 1000), (60,))
PLAIN_COUNTS = sized((300, 1000, 3000, 17_000), (60,))
ASKED_AT_ONCE = 10
NOBODY = np.empty(0, int)


@cache
def features(kind="detail"):
    inputs = pool()[kind]
    if kind == "weights":
        inputs = np.array([SPACE.recipe(point).values for point in inputs])
    return features_of(network_for(kind), inputs)


def random_pairs(rng, forms, count):
    left = rng.integers(forms, size=count)
    return np.column_stack([left, (left + rng.integers(1, forms, size=count)) % forms])


def voted(rng, tastes, pairs):
    return Pairs(*pairs.T, cast(rng, tastes, pairs), np.ones(len(pairs), bool))


def chosen_votes(rng, tastes, embeddings, count, earlier=None, winners=NOBODY, favourites=NOBODY):
    """Votes on the pairs that the voting page would show, its random share included."""
    votes = earlier or voted(rng, tastes, np.empty((0, 2), int))
    selector, library = PairSelector(embeddings), np.setdiff1d(range(len(embeddings)), winners)
    seen = Seen(len(embeddings), votes.left, votes.right)
    pairs, won = np.column_stack([votes.left, votes.right]), votes.won
    while len(won) < count:
        selector = selector.after(votes)
        asked = selector.ask(ASKED_AT_ONCE, rng, library, winners, favourites, seen)
        asked = np.array([one[:2] for one in asked])
        pairs, won = np.vstack([pairs, asked]), np.append(won, cast(rng, tastes, asked))
        votes = Pairs(*pairs.T, won, np.ones(len(won), bool))
    return votes


class Trial:
    def __init__(self, tastes, seed, kind="detail"):
        self.library, self.unseen = split(seed)
        self.rng, self.tastes, self.kind = (
            np.random.default_rng([2, seed]),
            tastes[self.library],
            kind,
        )
        self.left, self.right = random_pairs(np.random.default_rng([3, seed]), LIBRARY, 20_000).T
        self.chance = expit(tastes[self.unseen][self.left] - tastes[self.unseen][self.right])
        self.ceiling = np.maximum(self.chance, 1 - self.chance).mean()
        self.features = features(kind)[self.library]
        self.scaling = Scaling.of(self.features)

    def random_votes(self, count):
        return voted(self.rng, self.tastes, random_pairs(self.rng, LIBRARY, count))

    def fit(self, votes, base=None):
        """As `train` does, on the starter taste unless the input is only for comparison."""
        if base is None and self.kind == "detail":
            base = starter_head(self.features, self.scaling)
        return fit_head(self.features, self.scaling, votes, base)

    def assess(self, head):
        return head.assess(features(self.kind)[self.unseen])

    def accuracy(self, scores):
        return np.where(scores[self.left] > scores[self.right], self.chance, 1 - self.chance).mean()

    def result(self, votes):
        """Accuracy, and the expected calibration error over ten bins."""
        judged = self.assess(self.fit(votes))
        claimed = expit(judged.score[self.left] - judged.score[self.right])
        error = np.abs(np.bincount((claimed * 10).astype(int), claimed - self.chance)).sum()
        return self.accuracy(judged.score), error / len(claimed)


def curves(names=REPORTING):
    results = {}
    for name in names:
        rows = []
        for seed in SEEDS:
            trial = Trial(voter(name).taste(pool()), seed)
            embeddings = trial.scaling.embed(trial.features)
            chosen = chosen_votes(trial.rng, trial.tastes, embeddings, max(CHOSEN_COUNTS))
            random = trial.random_votes(max(RANDOM_COUNTS))
            sets = [chosen[:n] for n in CHOSEN_COUNTS] + [random[:n] for n in RANDOM_COUNTS]
            rows.append([*map(trial.result, sets), (trial.ceiling, 0)])
        results[name] = np.mean(rows, axis=0)
    results["mean"] = np.mean(list(results.values()), axis=0)
    print("chosen", CHOSEN_COUNTS, "random", RANDOM_COUNTS, "ceiling")
    for name, table in results.items():
        print(f"{name:20}", *(f"{value:.1%}" for value in table[:, 0]))
        print(f"{'  calibration error':20}", *(f"{value:.3f}" for value in table[:-1, 1]))
    (CACHE / "curves.json").write_text(json.dumps(results["mean"][:, 0].tolist()))


def x_ray():
    for name in X_RAY:
        trials = [Trial(voter(name).taste(pool()), seed) for seed in SEEDS]
        chosen = [
            chosen_votes(t.rng, t.tastes, t.scaling.embed(t.features), sized(300, 10))
            for t in trials
        ]
        few = np.mean([trial.result(votes)[0] for trial, votes in zip(trials, chosen, strict=True)])
        many = np.mean([trial.result(trial.random_votes(max(PLAIN_COUNTS)))[0] for trial in trials])
        print(f"{name:26} {few:.1%} from 300 chosen votes, {many:.1%} from 17,000 random ones")


def plain_scores(trial, votes):
    """A network trained from scratch on pairs, stopped when held-out votes no longer improve."""
    from plain_stack import plain_network

    tf = tensorflow()
    keras = tf.keras
    keras.utils.set_random_seed(0)
    network, optimizer = plain_network(), keras.optimizers.Adam(1e-3)
    greys = pool()["picture"][..., None].astype(np.float32)
    pictures, train, check = (
        greys[trial.library],
        votes[len(votes) // 10 :],
        votes[: len(votes) // 10],
    )

    @tf.function(reduce_retracing=True)
    def step(shown, left, right, won):
        with tf.GradientTape() as tape:
            scores = network(shown, training=True)[:, 0]
            gaps = tf.gather(scores, left) - tf.gather(scores, right)
            loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(won, gaps)) + sum(
                network.losses
            )
        optimizer.apply(tape.gradient(loss, network.trainable_weights), network.trainable_weights)

    best, kept, waited = -np.inf, None, 0
    while waited < sized(6, 1):
        for _ in range(10):
            forms, batch = train[
                trial.rng.integers(len(train), size=min(len(train) // 6, 256))
            ].compacted()
            step(pictures[forms], batch.left, batch.right, batch.won.astype(np.float32))
        fit, waited = check.log_likelihood(network(pictures).numpy()[:, 0]), waited + 1
        if fit > best:
            best, kept, waited = fit, network.get_weights(), 0
    network.set_weights(kept)
    return network(greys[trial.unseen]).numpy()[:, 0]


def plain():
    """One seed for each voter, since each point takes a whole training."""
    rows = []
    for seed, name in enumerate(REPORTING[: sized(None, 1)]):
        trial = Trial(voter(name).taste(pool()), seed)
        votes = trial.random_votes(max(PLAIN_COUNTS))
        rows.append([trial.accuracy(plain_scores(trial, votes[:n])) for n in PLAIN_COUNTS])
        print(f"plain {name:20}", *(f"{value:.1%}" for value in rows[-1]), flush=True)
    print(PLAIN_COUNTS, np.mean(rows, axis=0).round(3))
    (CACHE / "plain.json").write_text(json.dumps(np.mean(rows, axis=0).tolist()))


def plot():
    from matplotlib.figure import Figure

    *ours, ceiling = 100 * np.array(json.loads((CACHE / "curves.json").read_text()))
    chosen, random = ours[: len(CHOSEN_COUNTS)], ours[len(CHOSEN_COUNTS) :]
    theirs = 100 * np.array(json.loads((CACHE / "plain.json").read_text()))
    figure = Figure((6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.axhline(ceiling, color="grey", linestyle="--", label="ceiling")
    axes.semilogx(CHOSEN_COUNTS, chosen, "o-", label="the judge, on pairs that it chooses")
    axes.semilogx(RANDOM_COUNTS, random, "o-", label="the judge, on random pairs")
    axes.semilogx(PLAIN_COUNTS, theirs, "o-", label="a CNN from scratch, on random pairs")
    axes.set(xlabel="simulated votes", ylabel="accuracy on unseen forms (%)")
    axes.legend(frameon=False, loc=(0.02, 0.62))
    figure.savefig(
        sized(Path(__file__).parents[1] / "docs/pictures", CACHE) / "learning.png", dpi=110
    )
    for count, accuracy in zip(PLAIN_COUNTS, theirs, strict=True):
        needed = np.exp(np.interp(accuracy, chosen, np.log(CHOSEN_COUNTS), -np.inf, np.inf))
        print(f"the plain {accuracy:.1f}% from {count:,} takes us {needed:.0f} (0: under 60)")


def personal():
    """Each voter is half a shared taste and half their own. Three others cast 900 votes."""
    tastes, rows = np.array([voter(name).taste(pool()) for name in REPORTING]), []
    for seed in SEEDS:
        for shared, own in zip(range(5), np.roll(range(5), seed % 4 + 1), strict=True):
            mixed = (tastes[shared] + tastes) / np.sqrt(2)
            trial, others = Trial(mixed[own], seed), np.delete(mixed, [own, shared], axis=0)
            pairs = random_pairs(trial.rng, LIBRARY, 900).reshape(len(others), -1, 2)
            won = [
                cast(trial.rng, one[trial.library], p) for one, p in zip(others, pairs, strict=True)
            ]
            group = trial.fit(Pairs(*pairs.reshape(-1, 2).T, np.ravel(won), np.ones(900, bool)))
            votes = trial.random_votes(100)
            heads = group, trial.fit(votes), trial.fit(votes, group)
            rows.append([trial.accuracy(trial.assess(head).score) for head in heads])
    print("group only, voter only, adapted:", *(f"{value:.1%}" for value in np.mean(rows, axis=0)))


def inputs():
    for kind in ("detail", "picture", "maps", "weights"):
        trials = [
            Trial(voter(name).taste(pool()), seed, kind) for seed, name in enumerate(REPORTING)
        ]
        rows = [
            [trial.result(trial.random_votes(n))[0] for n in (300, max(PLAIN_COUNTS))]
            for trial in trials
        ]
        print(
            f"{kind}, from 300 and 17,000 random votes:",
            *(f"{v:.1%}" for v in np.mean(rows, axis=0)),
        )


def morning():
    """What 100 more votes do for the best forms, by where they go.

    The judge's 24 favourites among 1,000 unseen forms stand in for a night's winners. The measure
    is the true taste for its ten favourites among the 2,000 forms that are left in the pool.
    """
    rows, count = [], sized(100, 10)
    for name, seed in product(REPORTING, range(sized(6, 1))):
        tastes = voter(name).taste(pool())
        trial, rng = Trial(tastes, seed), np.random.default_rng([4, seed])
        first = chosen_votes(rng, trial.tastes, trial.scaling.embed(trial.features), count)
        head = trial.fit(first)
        favourites = np.argsort(-head.assess(trial.features).score)[:24]
        forms = np.append(trial.library, trial.unseen[np.argsort(-trial.assess(head).score)[:24]])
        others = np.setdiff1d(range(len(tastes)), split(seed))
        trial.features = features()[forms]
        more = partial(chosen_votes, rng, tastes[forms], trial.scaling.embed(trial.features))
        heads = [
            head,
            trial.fit(more(2 * count, first)),
            trial.fit(more(2 * count, first, np.arange(LIBRARY, len(forms)), favourites)),
        ]
        judged = [one.assess(features()[others]) for one in heads]
        best = [others[np.argsort(one.uncertainty - one.score)[:10]] for one in judged]
        rows.append([(tastes[ten].mean() - tastes.mean()) / tastes.std() for ten in best])
    gains = np.diff(rows)[:, 1]
    print(
        "deviations above the mean before, after votes anywhere, and after votes on the best:",
        *(f"{value:.2f}" for value in np.mean(rows, axis=0)),
        f"(a gain of {gains.mean():.2f} ± {gains.std() / len(gains) ** 0.5:.2f})",
    )


if __name__ == "__main__":
    every = curves, x_ray, plain, plot, personal, inputs, morning
    parts = {part.__name__: part for part in every}
    for name in sys.argv[1:] or parts:
        parts[name]()

"""A worker for scaling.py, in a module of its own so that other processes can import it."""

import time

import numpy as np

from venustas.search.outcome import Outcome


def idle(seconds, objective, points):
    """Takes that long for each form, with almost no work, and makes up a smooth outcome."""
    due = time.perf_counter() + seconds * len(points)
    features = len(objective.judge.head.scaling.centre)
    waves = np.sin(np.outer(np.arange(1, points.shape[1] + 1), np.arange(1, features + 1)) ** 2)
    embeddings = np.sin((points / 128 - 1) @ waves / 2) * (2 / features) ** 0.5
    values = embeddings[:, :16].sum(axis=1) * 3
    outcome = Outcome(values, values, np.ones(len(points), bool), embeddings.astype(np.float32))
    time.sleep(max(due - time.perf_counter(), 0))
    return outcome

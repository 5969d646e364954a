"""Tabu search over bytes, by ask and tell. It draws no picture and keeps no clock.

Several climbs run side by side. Each moves to its best neighbour even when that is worse, except
that undoing a recent move is tabu, and so is coming near a better peak that is already known. A
tabu move that beats the climb's best is allowed (aspiration). New starts are scouted briefly, and
the best peaks are then climbed until they settle.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats
from .moves import moved, neighbours, slope, strides
from .state import Climb, Peak, State

WINNERS = 24
DISTINCT = 0.5  # between embeddings, where library forms lie about 1.4 apart

_KEPT_PEAKS = 2 * WINNERS
_TENURE = 3  # steps
_SCOUT_STEPS = 10
_PATIENCE = 15  # steps without a gain
_GAIN = 0.01  # log odds
_MEMORY = 96  # candidates
_VISITED = 2048
_FIRST_SIZE, _SMALLEST, _LARGEST = 35.0, 6.0, 90.0
_KICK = 25.0


@dataclass(frozen=True)
class Outcome:
    """What the objective says of a batch of candidates."""

    values: Floats
    scores: Floats
    obeys: NDArray[np.bool_]
    embeddings: NDArray[np.float32]


class TabuSearch:
    """`starts` are (form, bytes), best first; `effects` say how much each byte matters."""

    def __init__(
        self, starts: Sequence[tuple[str, Bytes]], effects: Floats, climbs: int, state: State
    ) -> None:
        self.state, self._starts, self._climbs = state, starts, climbs
        self._stride = strides(effects)
        self._rng = np.random.default_rng(0)
        self._rng.bit_generator.state = state.rng

    def waiting(self) -> list[Bytes]:
        """The batches that were asked for and not yet told, oldest first."""
        return [climb.asked for climb in self.state.climbs if len(climb.asked)]

    def ask(self, budget: int | None = None) -> Bytes | None:
        """The next batch, or None while every climb is waiting or all of `budget` is asked."""
        state = self.state
        room = (
            None if budget is None else budget - state.evaluations - sum(map(len, self.waiting()))
        )
        climb = next((climb for climb in state.climbs if not len(climb.asked)), None)
        if (room is not None and room <= 0) or (
            climb is None and len(state.climbs) >= self._climbs
        ):
            return None
        if climb is None:
            climb = self._restart()
            state.climbs.append(climb)
        climb.asked = self._unvisited_neighbours(climb)[:room]
        state.rng = dict(self._rng.bit_generator.state)
        return climb.asked

    def tell(self, outcome: Outcome) -> None:
        """Report on the oldest waiting batch."""
        climb = self.state.climbs.pop(0)
        self.state.evaluations += len(climb.asked)
        self._step(climb, outcome)
        is_settled = climb.stalled >= _PATIENCE
        if is_settled or (climb.is_scout and climb.steps >= _SCOUT_STEPS):
            found = replace(climb.best, is_settled=is_settled)
            self.state.peaks = distinct([*self.state.peaks, found])[:_KEPT_PEAKS]
        else:
            self.state.climbs.append(climb)

    def peaks(self) -> list[Peak]:
        """The distinct best points so far, best first, including those of unfinished climbs."""
        return distinct(self._all_peaks())

    def has_obeyed(self) -> bool:
        return any(peak.obeys for peak in self._all_peaks())

    def _all_peaks(self) -> list[Peak]:
        peaks = [*self.state.peaks, *(climb.best for climb in self.state.climbs)]
        return [peak for peak in peaks if len(peak.embedding)]

    def _restart(self) -> Climb:
        state = self.state
        state.restarts += 1
        unsettled = [k for k, peak in enumerate(state.peaks[:WINNERS]) if not peak.is_settled]
        is_time_to_deepen = len(state.peaks) >= WINNERS or state.restarts % 8 == 0
        if unsettled and is_time_to_deepen:
            best, is_scout = state.peaks.pop(unsettled[0]), False
        else:
            best, is_scout = self._new_start(), state.restarts > 1
        nothing = np.empty((0, len(best.point)), np.uint8)
        no_tabu = np.zeros((2, len(best.point)), np.int64)
        return Climb(
            best, best.point, _FIRST_SIZE, is_scout, no_tabu, nothing, np.empty(0), nothing
        )

    def _new_start(self) -> Peak:
        """Each given start once; later, in turn with them, a kick away from a start or a peak."""
        state, rng = self.state, self._rng
        state.scouts += 1
        form, point = self._starts[(state.scouts - 1) % len(self._starts)]
        if state.scouts <= len(self._starts):
            return Peak(point, form)
        if state.peaks and rng.random() < 0.5:
            parent = state.peaks[rng.integers(len(state.peaks))]
            form, point = parent.start, parent.point
        return Peak(
            moved(point, rng.normal(0, _KICK * rng.uniform(0.3, 1), len(point)) * self._stride),
            form,
        )

    def _unvisited_neighbours(self, climb: Climb) -> Bytes:
        uphill: Floats = np.zeros(len(climb.point))
        if len(climb.values) > 1:
            uphill = slope(climb.tried, climb.values, climb.point, self._stride)
        candidates = neighbours(self._rng, climb.point, self._stride, climb.size, uphill)
        if not len(climb.best.embedding) and not climb.steps:
            candidates[0] = climb.point
        seen = set(climb.visited)
        for k in range(len(candidates)):
            for _ in range(10):  # a space of one or two bytes can run out
                if zlib.crc32(candidates[k]) not in seen:
                    break
                candidates[k] = moved(
                    candidates[k], self._rng.normal(0, climb.size, len(uphill)) * self._stride
                )
            seen.add(zlib.crc32(candidates[k]))
        return candidates

    def _step(self, climb: Climb, outcome: Outcome) -> None:
        candidates, values = climb.asked, outcome.values
        climb.asked = candidates[:0]
        climb.tried = np.concatenate([climb.tried, candidates])[-_MEMORY:]
        climb.values = np.concatenate([climb.values, values])[-_MEMORY:]
        climb.visited = [*climb.visited, *map(zlib.crc32, candidates)][-_VISITED:]
        climb.steps, climb.stalled = climb.steps + 1, climb.stalled + 1

        # A move is known by the byte in which it goes furthest, and by that byte's direction.
        changes = (candidates.astype(float) - climb.point) / np.maximum(self._stride, 1)
        byte = np.abs(changes).argmax(axis=1)
        rises = (changes[np.arange(len(byte)), byte] > 0).astype(int)
        is_tabu = climb.tabu_until[rises, byte] > climb.steps
        allowed = (~is_tabu | (values > climb.best.value)) & ~self._is_taken(outcome)
        if not allowed.any():
            climb.size = min(climb.size * 1.3, _LARGEST)
            return

        k = int(np.where(allowed, values, -np.inf).argmax())
        if values[k] < climb.best.value and not climb.tabu_until.any():
            # A start that is already good is left only uphill, by ever finer steps.
            climb.size = max(climb.size * 0.6, _SMALLEST)
            return
        if changes[k].any():
            climb.tabu_until[1 - rises[k], byte[k]] = climb.steps + 1 + _TENURE
        growth = 1.1 if values[k] > climb.value else 0.75
        climb.size = float(np.clip(climb.size * growth, _SMALLEST, _LARGEST))
        climb.point, climb.value = candidates[k], float(values[k])
        if climb.value > climb.best.value + _GAIN:
            climb.stalled = 0
        if climb.value > climb.best.value:
            score, obeys = float(outcome.scores[k]), bool(outcome.obeys[k])
            climb.best = Peak(
                climb.point, climb.best.start, climb.value, score, obeys, outcome.embeddings[k]
            )

    def _is_taken(self, outcome: Outcome) -> NDArray[np.bool_]:
        """Which candidates look like a better peak."""
        peaks = self._all_peaks()
        if not peaks:
            return np.zeros(len(outcome.values), bool)
        gaps = np.linalg.norm(
            outcome.embeddings[:, None] - np.array([p.embedding for p in peaks]), axis=2
        )
        is_better = np.array([peak.value for peak in peaks]) > outcome.values[:, None]
        return np.asarray(((gaps < DISTINCT) & is_better).any(axis=1))


def distinct(peaks: list[Peak]) -> list[Peak]:
    """Best first, without any that looks like a better one."""
    ranked = sorted((peak for peak in peaks if len(peak.embedding)), key=lambda peak: -peak.value)
    return [ranked[k] for k in far_apart(np.array([peak.embedding for peak in ranked]))]


def far_apart(embeddings: NDArray[np.float32]) -> list[int]:
    """The numbers of the embeddings that are distinct from every earlier one that is kept."""
    kept: list[int] = []
    for k, embedding in enumerate(embeddings):
        if (np.linalg.norm(embeddings[kept] - embedding, axis=1) >= DISTINCT).all():
            kept.append(k)
    return kept


def first_state(seed: Sequence[int]) -> State:
    return State(dict(np.random.default_rng(seed).bit_generator.state))

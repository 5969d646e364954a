"""Tabu search over bytes, by ask and tell. It draws no picture and keeps no clock.

Several climbs run side by side. Each moves to its best neighbour even when that is worse, except
that undoing a recent move is tabu, and so is coming near a better peak that is already known. A
tabu move that beats the climb's best is allowed (aspiration). New starts are scouted briefly, and
the best peaks are then climbed until they settle.

With an atlas, every candidate is offered to it, and surveys take the place of scouts: they share
the time with the climbs to the top peaks, which set out from the atlas's best forms.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats
from ..models.kernel import distances
from .atlas import Atlas
from .choosing import DISTINCT, VARIANT, WINNERS, best_then_varied, by_turns, distinct
from .moves import NEIGHBOURS, moved, neighbours, recombined, slope, strides
from .outcome import Outcome
from .state import Climb, Peak, State
from .survey import survey_moves, weak_niche

_KEPT_PEAKS = 2 * WINNERS
_TENURE = 3  # steps
_SCOUT_STEPS = 10
_PATIENCE = 15  # steps without a gain
_GAIN = 0.01  # log odds
_MEMORY = 96  # candidates
_VISITED = 2048
_FIRST_SIZE, _SMALLEST, _LARGEST = 35.0, 6.0, 90.0
_KICK = 25.0
_AGAIN = 0.4  # of the early climbs, that set out again from the best point of all
_ASTRAY = 30.0  # log odds for each unit by which another family is nearer
_FEWEST_MAPPED = 8  # forms in the atlas; with fewer, as under a strict rule, scouts do better
# The surveys' share of the evaluations rises to this, as the first peaks settle.
_SURVEYED, _EARLY = 0.7, 1500


class TabuSearch:
    """`starts` are (form, bytes), best first; `effects` say how much each byte matters.

    With `families`, which are the starts' embeddings, each start's descendants must look most like
    it, and get an equal share however good the others' are.
    """

    def __init__(
        self,
        starts: Sequence[tuple[str, Bytes]],
        effects: Floats,
        climbs: int,
        state: State,
        *,
        families: Floats | None = None,
    ) -> None:
        self.state, self._starts, self._climbs = state, starts, climbs
        self._stride, self._families = strides(effects), families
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
        outcome = self._within_family(climb, outcome)
        self._note_finest(climb, outcome)
        if (atlas := self.state.atlas) is not None:
            gains = atlas.offer(climb.asked, outcome, [climb.best.start] * len(climb.asked))
            if climb.is_survey:
                self._survey_step(climb, gains)
                return
        self._step(climb, outcome)
        is_settled = climb.stalled >= _PATIENCE
        if is_settled or (climb.is_scout and climb.steps >= _SCOUT_STEPS):
            found = replace(climb.best, is_settled=is_settled)
            self.state.peaks = self._in_order(distinct([*self.state.peaks, found]))[:_KEPT_PEAKS]
        else:
            self.state.climbs.append(climb)

    def peaks(self) -> list[Peak]:
        """The points so far that obey the rules, in the order in which they would win."""
        found = [*self._all_peaks(), *self.state.finest, *self.mapped(2 * _KEPT_PEAKS)]
        return self.as_winners([peak for peak in found if peak.obeys])

    def as_winners(self, peaks: list[Peak]) -> list[Peak]:
        return (
            best_then_varied(peaks)
            if self._families is None
            else by_turns(distinct(peaks, VARIANT))
        )

    def mapped(self, count: int | None = None) -> list[Peak]:
        """The atlas's forms, best first."""
        atlas = self.state.atlas
        return [] if atlas is None else [self._elite(niche) for niche in atlas.filled()[:count]]

    def has_obeyed(self) -> bool:
        return any(
            peak.obeys for peak in self.state.finest or [*self._all_peaks(), *self.mapped(1)]
        )

    def _in_order(self, peaks: list[Peak]) -> list[Peak]:
        return peaks if self._families is None else by_turns(peaks)

    def _within_family(self, climb: Climb, outcome: Outcome) -> Outcome:
        if self._families is None:
            return outcome
        gaps = distances(outcome.embeddings.astype(float), self._families)
        own = [form for form, _ in self._starts].index(climb.best.start)
        astray = gaps[:, own] - gaps.min(axis=1)
        return replace(
            outcome, values=outcome.values - _ASTRAY * astray, obeys=outcome.obeys & (astray == 0)
        )

    def _note_finest(self, climb: Climb, outcome: Outcome) -> None:
        """Peaks keep far apart, so the best one's variants would otherwise be forgotten."""
        finest, k = self.state.finest, int(outcome.values.argmax())
        found = Peak.among(climb.asked, outcome, k, climb.best.start)
        if not found.obeys or (len(finest) >= WINNERS and found.value <= finest[-1].value):
            return
        kept = np.array([one.embedding for one in finest]).reshape(-1, len(found.embedding))
        is_near = np.linalg.norm(kept - found.embedding, axis=1) < VARIANT
        if all(one.value < found.value for one in compress(finest, is_near)):
            others = compress(finest, ~is_near)
            self.state.finest = sorted([*others, found], key=lambda one: -one.value)[:WINNERS]

    def _all_peaks(self) -> list[Peak]:
        peaks = [*self.state.peaks, *(one.best for one in self.state.climbs if not one.is_survey)]
        return [peak for peak in peaks if len(peak.embedding)]

    def _restart(self) -> Climb:
        state = self.state
        state.restarts += 1
        if state.atlas is not None and (climb := self._from_the_atlas(state.atlas)) is not None:
            return climb
        unsettled = [k for k, peak in enumerate(state.peaks[:WINNERS]) if not peak.is_settled]
        is_time_to_deepen = len(state.peaks) >= WINNERS or state.restarts % 8 == 0
        if unsettled and is_time_to_deepen:
            best, is_scout = state.peaks.pop(unsettled[0]), False
        else:
            best, is_scout = self._new_start(), state.restarts > 1
        return Climb.starting_at(best, _FIRST_SIZE, is_scout=is_scout)

    def _from_the_atlas(self, atlas: Atlas) -> Climb | None:
        """A survey if they are behind their share, or else a climb from the best unclimbed form."""
        state = self.state
        if len(atlas.filled()) < _FEWEST_MAPPED:
            return None
        share = _SURVEYED * (state.evaluations + _EARLY) / (state.evaluations + 2 * _EARLY)
        surveys = sum(climb.is_survey for climb in state.climbs)
        is_due = state.surveyed < share * state.evaluations or surveys < int(share * self._climbs)
        if is_due:
            niche = weak_niche(atlas, self._rng)
            return Climb.starting_at(self._elite(niche), _FIRST_SIZE, is_survey=True)
        if state.finest and self._rng.random() < _AGAIN * _EARLY / (_EARLY + state.evaluations / 4):
            return Climb.starting_at(replace(state.finest[0]), _FIRST_SIZE / 2)
        unclimbed = self._unclimbed()
        return None if unclimbed is None else Climb.starting_at(unclimbed, _FIRST_SIZE)

    def _unclimbed(self) -> Peak | None:
        """The atlas's best form that no climb has come near and matched."""
        peaks, kept = self._all_peaks(), self.state.peaks
        for elite in self.mapped(_KEPT_PEAKS):
            if len(kept) == _KEPT_PEAKS and elite.value <= kept[-1].value:
                break  # its peak might not be kept, and it would then be climbed for ever
            better = [peak.embedding for peak in peaks if peak.value >= elite.value]
            if not better or np.linalg.norm(better - elite.embedding, axis=1).min() >= DISTINCT:
                return elite
        return None

    def _elite(self, niche: int) -> Peak:
        atlas = self.state.atlas
        assert atlas is not None
        value, score = float(atlas.values[niche]), float(atlas.scores[niche])
        point, embedding = atlas.points[niche].copy(), atlas.embeddings[niche].copy()
        return Peak(point, atlas.starts[niche], value, score, True, embedding)

    def _survey_step(self, climb: Climb, gains: Floats) -> None:
        self.state.surveyed += len(gains)
        candidates, k = climb.take_asked(_VISITED), int(gains.argmax())
        if gains[k] > _GAIN:  # a survey ends at its first step without a gain
            climb.point = candidates[k]
            self.state.climbs.append(climb)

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
        rng, point, stride = self._rng, climb.point, self._stride
        if climb.is_survey and (atlas := self.state.atlas) is not None:
            candidates = survey_moves(atlas, rng, point, stride, climb.size)
        else:
            uphill: Floats = np.zeros(len(point))
            if len(climb.values) > 1:
                uphill = slope(climb.tried, climb.values, point, stride)
            candidates = neighbours(rng, point, stride, climb.size, uphill)
            if len(climb.values) >= 3 * NEIGHBOURS:
                candidates[NEIGHBOURS // 2] = recombined(climb.tried, climb.values)
        if not len(climb.best.embedding) and not climb.steps:
            candidates[0] = climb.point
        seen = set(climb.visited)
        for k in range(len(candidates)):
            for _ in range(10):  # a space of one or two bytes can run out
                if zlib.crc32(candidates[k]) not in seen:
                    break
                candidates[k] = moved(candidates[k], rng.normal(0, climb.size, len(point)) * stride)
            seen.add(zlib.crc32(candidates[k]))
        return candidates

    def _step(self, climb: Climb, outcome: Outcome) -> None:
        candidates, values = climb.take_asked(_VISITED), outcome.values
        climb.tried = np.concatenate([climb.tried, candidates])[-_MEMORY:]
        climb.values = np.concatenate([climb.values, values])[-_MEMORY:]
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
            climb.best = Peak.among(candidates, outcome, k, climb.best.start)

    def _is_taken(self, outcome: Outcome) -> NDArray[np.bool_]:
        """Which candidates look like a better peak."""
        peaks = self._all_peaks()
        if not peaks:
            return np.zeros(len(outcome.values), bool)
        gaps = distances(outcome.embeddings, np.array([peak.embedding for peak in peaks]))
        is_better = np.array([peak.value for peak in peaks]) > outcome.values[:, None]
        return np.asarray(((gaps < DISTINCT) & is_better).any(axis=1))


def first_state(seed: Sequence[int]) -> State:
    return State(dict(np.random.default_rng(seed).bit_generator.state))

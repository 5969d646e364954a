"""A job at work: the loop between tabu search and the workers, saved as it goes."""

import threading
import time
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

import numpy as np

from ..forms.errors import VenustasError
from ..forms.recipes.space import Bytes
from ..progress import Progress, say
from ..search.choosing import WINNERS
from ..search.effects import byte_effects
from ..search.holds import held_values
from ..search.kinship import Around
from ..search.objective import Objective, evaluate
from ..search.outcome import Outcome
from ..search.state import State
from ..search.tabu import TabuSearch
from ..search.workers import Pool, Workers
from ..store.folder import Folder
from ..store.jobs import Best, Checkpoint, Phase
from .budget import share_spent
from .mapping import first_atlas, store_atlas
from .planning import objective_of, rules_of
from .winners import choose_winners

_SAVE_SECONDS = 5.0
_LONGEST_WAIT = 5.0  # a longer gap between two looks at the clock is the machine asleep
_HISTORY = 400  # points of the progress plot
_HOPELESS = 2000  # evaluations in which no candidate obeyed the rules


class Runner:
    """Takes up an unfinished job from its stored plan and state. The caller holds the locks."""

    def __init__(self, folder: Folder, number: int) -> None:
        record = folder.jobs.get(number)
        self._folder, self._number = folder, number
        self._plan, self._progress = record.plan, record.progress
        self._objective = objective_of(folder, self._plan)
        self._search = self._search_from(folder.jobs.state(number))

    def run(self, pool: Pool, stop: threading.Event) -> None:
        """Search until the budget is spent or `stop` is set, and store the winners so far."""
        with (
            Workers(evaluate, self._objective, pool) as workers,
            Progress("Searching", self._share_spent()) as bar,
        ):
            if self._plan.effects is None and not self._prepare(workers, stop):
                return
            if workers.count > self._plan.climbs:
                say(f"Workers beyond {self._plan.climbs} will be idle without more --climbs.")
            self._climb(workers, stop, bar)
        self._save("choosing its winners")
        is_over = self._share_spent() >= 1 or self._is_hopeless()
        if not self.store_winners(finished=is_over) and is_over and self._plan.steering.require:
            tried = f"none of {self._search.state.evaluations:,} forms that search tried"
            if self._search.has_obeyed():
                tried = "once drawn or made in full, none of the best forms"
            raise VenustasError(
                f"{tried} obeys {' and '.join(self._plan.steering.require)}; "
                "loosen the rule, search for longer, or widen the ranges in study.toml"
            )

    def store_winners(self, *, finished: bool) -> int:
        """Returns how many there are."""
        winners = choose_winners(self._folder, self._plan, self._objective, self._search)
        # Before the job counts as finished, which drops its state.
        if mapped := self._search.mapped():
            space = self._objective.scene.space
            found = [
                (self._folder.forms.recipe(one.form), one.start or one.form) for one in winners
            ]
            found += [(space.recipe(peak.point), peak.start) for peak in mapped]
            store_atlas(self._folder, self._number, found)
        self._folder.jobs.set_winners(self._number, winners, finished=finished)
        return len(winners)

    def _starts(self) -> list[tuple[str, Bytes]]:
        return [(start.form, np.array(start.point, np.uint8)) for start in self._plan.starts]

    def _search_from(self, state: State) -> TabuSearch:
        effects = np.array(self._plan.effects or [1.0])
        around = (term.anchors for term in self._objective.terms if isinstance(term, Around))
        families = next(around, None) if len(self._plan.steering.around) > 1 else None
        return TabuSearch(self._starts(), effects, self._plan.climbs, state, families=families)

    def _prepare(self, workers: Workers[Objective, Outcome], stop: threading.Event) -> bool:
        """Measure the bytes' effects, and fill the atlas. False if it was stopped first."""
        space, points = self._objective.scene.space, [point for _, point in self._starts()]
        evaluate_all, state = partial(workers.map, stop=stop), self._search.state
        try:
            with self._looking(workers) as looking:
                effects = byte_effects(points, space.is_dial, partial(looking.map, stop=stop))
            if self._plan.has_atlas:
                state.atlas = first_atlas(self._folder, self._plan, self._objective, evaluate_all)
        except InterruptedError:
            return False
        effects[held_values(space, self._plan.steering.hold)[space.free]] = 0
        self._plan = replace(self._plan, effects=effects.tolist())
        self._search = self._search_from(state)
        return True

    def _looking(
        self, workers: Workers[Objective, Outcome]
    ) -> AbstractContextManager[Workers[Objective, Outcome]]:
        """Workers for embeddings alone, without a physical rule's slow estimate of each form."""
        if not rules_of(self._plan.steering).are_physical:
            return nullcontext(workers)
        scene = replace(self._objective.scene, renderer="numba")
        return Workers(evaluate, Objective(scene, self._objective.judge), Pool())

    def _climb(
        self, workers: Workers[Objective, Outcome], stop: threading.Event, bar: Progress
    ) -> None:
        search, looked = self._search, time.monotonic()
        due = looked
        for waiting in search.waiting():
            workers.put(waiting)
        while not (stop.is_set() or self._share_spent() >= 1 or self._is_hopeless()):
            while (batch := search.ask(self._plan.budget.evaluations)) is not None:
                workers.put(batch)
            if (outcome := workers.get(patience=0.5)) is not None:
                search.tell(outcome)
            now, seconds = time.monotonic(), self._progress.seconds
            if not workers.are_lost:
                seconds += min(now - looked, _LONGEST_WAIT)
            self._progress, looked = replace(self._progress, seconds=seconds), now
            if now >= due:
                self._save("waiting for workers" if workers.are_lost else "searching")
                # Often at first, so that a short job has a progress plot too, and seldom in a
                # long one, to spare the disk.
                due = now + min(0.1 + seconds / 5, _SAVE_SECONDS * min(1 + seconds / 1200, 4))
            best, note = self._progress.best, f"{search.state.evaluations:,} forms"
            bar.update(
                self._share_spent(), f"{note}, best score {best.score:.2f}" if best else note
            )

    def _share_spent(self) -> float:
        return share_spent(
            self._plan.budget, self._progress.seconds, self._search.state.evaluations
        )

    def _is_hopeless(self) -> bool:
        return self._search.state.evaluations >= _HOPELESS and not self._search.has_obeyed()

    def _save(self, phase: Phase) -> None:
        state, history, best = self._search.state, self._progress.history, self._progress.best
        peaks = self._search.peaks()[:WINNERS]
        if peaks and state.evaluations != self._progress.evaluations:
            top, median = max(peaks, key=lambda p: p.score), np.median([p.score for p in peaks])
            if best is None or top.score > best.score:
                recipe = self._objective.scene.space.recipe(top.point)
                best = Best(top.score, self._folder.forms.recipe_text(recipe))
            point = Checkpoint(state.evaluations, round(best.score, 3), round(float(median), 3))
            history = (*history[:: 2 if len(history) >= _HISTORY else 1], point)
        self._progress = replace(
            self._progress,
            evaluations=state.evaluations,
            done=self._share_spent(),
            history=history,
            best=best,
            phase=phase,
        )
        self._folder.jobs.save(self._number, self._plan, self._progress, state)

"""Running a search as a job that survives being stopped or killed."""

import json
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from wakepy import keep

from .budget import DEFAULT_SECONDS, Budget
from .folder import IS_REFERENCE, Folder
from .forms.errors import VenustasError
from .judges import score_new_forms
from .plan import Plan, Steering, held_weights, new_plan, objective_of
from .progress import Progress, say
from .search.effects import byte_effects
from .search.evaluation import photograph
from .search.objective import Objective, evaluate
from .search.state import Peak, State
from .search.tabu import WINNERS, Outcome, TabuSearch, distinct, first_state
from .search.workers import Crew, Workers, core_count

_SAVE_SECONDS = 5.0
_LONGEST_WAIT = 5.0  # a longer gap between two looks at the clock is the machine asleep
_HISTORY = 400  # points of the progress plot
_HOPELESS = 2000  # evaluations in which no candidate obeyed the rules


def optimize(
    folder: Folder,
    judge: int | None,
    steering: Steering,
    budget: Budget | None,
    seed: int | None,
    climbs: int | None,
    crew: Crew,
    stop: threading.Event,
) -> int:
    """Continue the unfinished job unless the choices differ from its own, or start one."""
    unfinished = folder.db.rows("SELECT number, plan, progress FROM jobs WHERE NOT finished")
    for number, text, progress in unfinished:
        old = Plan.from_text(text)
        given = (judge, old.judge), (seed, old.seed[0]), (climbs, old.climbs)
        is_same = steering in (Steering(), old.steering) and all(a in (None, b) for a, b in given)
        spent = json.loads(progress)
        limits = old.budget.changed_to(budget, spent["seconds"], spent["evaluations"])
        if is_same and limits is not None:
            say(f"Continuing job {number} after {spent['evaluations']:,} forms{old.steering}.")
            job = _Job(folder, number)
            job.plan = replace(old, budget=limits)
            return job.run(crew, stop)

    number = (folder.db.value("SELECT max(number) FROM jobs") or 0) + 1
    plan = new_plan(
        folder,
        judge or folder.db.value("SELECT max(number) FROM judges"),
        steering,
        budget or Budget(DEFAULT_SECONDS),
        (folder.settings.seed if seed is None else seed, number),
        climbs or max(4, 2 * core_count()),
    )
    for earlier, _, _ in unfinished:
        say(f"Job {earlier} had other options or another judge; it ends with its winners.")
        with suppress(VenustasError):  # if its judge is lost, it keeps the winners that it has
            _Job(folder, earlier).store_winners(finished=True)
    progress = json.dumps(
        {"evaluations": 0, "seconds": 0.0, "done": 0.0, "history": [], "best": None}
    )
    row = number, plan.judge, progress, plan.to_text(), first_state(plan.seed).to_bytes()
    with folder.db.writing() as db:
        db.execute("UPDATE jobs SET finished = 1, state = NULL WHERE NOT finished")
        db.execute("INSERT INTO jobs VALUES (?, ?, 0, ?, ?, ?)", row)
    return _Job(folder, number).run(crew, stop)


class _Job:
    def __init__(self, folder: Folder, number: int) -> None:
        self.folder, self.number = folder, number
        query = "SELECT plan, progress, state FROM jobs WHERE number = ?"
        plan, progress, state = folder.db.rows(query, number)[0]
        self.plan, self.progress = Plan.from_text(plan), json.loads(progress)
        self.objective: Objective = objective_of(folder, self.plan)
        self.search = self._search(State.from_bytes(state))

    def run(self, crew: Crew, stop: threading.Event) -> int:
        """Search until the budget is spent or `stop` is set. Returns the job's number."""
        on_opengl = self.objective.studio.renderer != "numba"
        with (
            keep.running(on_fail="pass"),
            Workers(evaluate, self.objective, crew, processes=on_opengl) as workers,
            Progress("Searching", self._share_spent()) as bar,
        ):
            if self.plan.effects is None and not self._measure_effects(workers, stop):
                return self.number
            if workers.count > self.plan.climbs:
                say(f"Workers beyond {self.plan.climbs} will be idle without more --climbs.")
            self._climb(workers, stop, bar)
        self._save()
        is_over = self._share_spent() >= 1 or self._is_hopeless()
        self.store_winners(finished=is_over)
        if is_over and self.plan.steering.require and not self.search.has_obeyed():
            rules = " and ".join(self.plan.steering.require)
            raise VenustasError(
                f"none of {self.search.state.evaluations:,} forms that search tried obeys {rules}; "
                "loosen the rule, search for longer, or widen the ranges in study.toml"
            )
        return self.number

    def _search(self, state: State) -> TabuSearch:
        effects = np.array(self.plan.effects or [1.0])
        return TabuSearch(self.plan.start_points(), effects, self.plan.climbs, state)

    def _measure_effects(self, workers: Workers[Objective, Outcome], stop: threading.Event) -> bool:
        space, points = (
            self.objective.studio.space,
            [point for _, point in self.plan.start_points()],
        )
        try:
            effects = byte_effects(points, lambda batches: workers.map(batches, stop))
        except InterruptedError:
            return False
        effects[held_weights(space, self.plan.steering.hold)[space.free]] = 0
        self.plan = replace(self.plan, effects=effects.tolist())
        self.search = self._search(self.search.state)
        return True

    def _climb(
        self, workers: Workers[Objective, Outcome], stop: threading.Event, bar: Progress
    ) -> None:
        search, looked = self.search, time.monotonic()
        due = looked
        for waiting in search.waiting():
            workers.put(waiting)
        while not (stop.is_set() or self._share_spent() >= 1 or self._is_hopeless()):
            while (batch := search.ask(self.plan.budget.evaluations)) is not None:
                workers.put(batch)
            if (outcome := workers.get(patience=0.5)) is not None:
                search.tell(outcome)
            now = time.monotonic()
            self.progress["seconds"] += min(now - looked, _LONGEST_WAIT)
            looked = now
            if now >= due and search.state.evaluations:
                self._save()
                # Often at first, so that a short job has a progress plot too.
                due = now + min(0.1 + self.progress["seconds"] / 5, _SAVE_SECONDS)
            best = self.progress["best"]
            note = f"{search.state.evaluations:,} forms" + (
                f", best score {best['score']:.2f}" if best else ""
            )
            bar.update(self._share_spent(), note)

    def _share_spent(self) -> float:
        return self.plan.budget.share_spent(self.progress["seconds"], self.search.state.evaluations)

    def _is_hopeless(self) -> bool:
        return self.search.state.evaluations >= _HOPELESS and not self.search.has_obeyed()

    def _save(self) -> None:
        state, progress = self.search.state, self.progress
        progress |= {"evaluations": state.evaluations, "done": self._share_spent()}
        progress |= {"budget": asdict(self.plan.budget), "require": self.plan.steering.require}
        progress["like"] = self.plan.steering.like is not None
        if peaks := [peak for peak in self.search.peaks() if peak.obeys][:WINNERS]:
            scores = [peak.score for peak in peaks]
            recipe = self.objective.studio.space.recipe(peaks[int(np.argmax(scores))].point)
            progress["best"] = {"score": max(scores), "recipe": recipe.to_json(with_cage=False)}
            history = progress["history"]
            if len(history) >= _HISTORY:
                del history[1::2]
            history.append([state.evaluations, round(max(scores), 3), round(np.median(scores), 3)])
        with self.folder.db.writing() as db:
            row = json.dumps(progress), self.plan.to_text(), state.to_bytes(), self.number
            db.execute("UPDATE jobs SET progress = ?, plan = ?, state = ? WHERE number = ?", row)

    def store_winners(self, *, finished: bool) -> None:
        """Photograph the peaks, and keep those still best and distinct in their pictures."""
        studio, winners = self.objective.studio, []
        if peaks := [peak for peak in self.search.peaks() if peak.obeys][: WINNERS * 3 // 2]:
            recipes = [studio.space.recipe(peak.point) for peak in peaks]
            taken = [photograph(studio, recipe) for recipe in recipes]
            pictures = np.array([one.input for one in taken])
            real = self.objective.of(
                recipes, pictures, lambda: np.array([p.unpacked_maps() for p in taken])
            )
            rescored = {
                Peak(peak.point, peak.start, real.values[k], place=real.places[k]): taken[k]
                for k, peak in enumerate(peaks)
                if real.obeys[k]
            }
            winners = [(rescored[peak], peak.start) for peak in distinct(list(rescored))]
            # A library form that no neighbour beat is no news, unless there is nothing else.
            library = set(self.folder.ids(IS_REFERENCE))
            winners = ([pair for pair in winners if pair[0].id not in library] or winners)[:WINNERS]
            self.folder.add([one for one, _ in winners], "winner")
            score_new_forms(self.folder, self.plan.judge)
        rows: list[Any] = [
            (self.number, k, one.id, start) for k, (one, start) in enumerate(winners, 1)
        ]
        with self.folder.db.writing() as db:
            db.execute("DELETE FROM winners WHERE job = ?", (self.number,))
            db.executemany("INSERT INTO winners VALUES (?, ?, ?, ?)", rows)
            if finished:
                db.execute(
                    "UPDATE jobs SET finished = 1, state = NULL WHERE number = ?", (self.number,)
                )


@contextmanager
def stopping_on_signals() -> Iterator[threading.Event]:
    """An event that Ctrl-C or SIGTERM sets, so that a job can end in good order."""
    stop = threading.Event()
    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

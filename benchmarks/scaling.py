"""How many cores a search on processes can use, as far as a machine with few can tell.

    uv run python benchmarks/scaling.py STUDY

First the serial share: the processor time of the one process that steers, against that of all, in
the middle of a real search. Then simulated cores: real processes, queues, steering and saving, but
each worker sleeps for as long as a real one worked. That leaves out what real cores share, such as
caches and memory. The study needs a judge, and is copied.
"""

import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import psutil
from idling import idle
from scale import sized
from voting import linked_copy

from venustas import Study
from venustas.search.tabu import TabuSearch

SETTLING, MEASURED = sized((25, 15), (0.1, 0.2))  # seconds of search


def steady(study, workers):
    """For each form: seconds on the clock, of this process, and of its workers."""
    marks, tell, this, began = [], TabuSearch.tell, psutil.Process(), []

    def watched(search, outcome):
        tell(search, outcome)
        now = time.perf_counter()
        began[:] = began or [now]
        if len(marks) < 2 and now > began[0] + SETTLING + MEASURED * len(marks):
            others = sum(sum(one.cpu_times()[:2]) for one in this.children())
            marks.append((search.state.evaluations, now, time.process_time(), others))
            if len(marks) == 2:
                signal.raise_signal(signal.SIGINT)

    with patch.object(TabuSearch, "tell", watched):
        options = {"workers": workers, "climbs": max(4, 2 * workers), "executor": "processes"}
        study.optimize(time="1h", seed=workers, **options)
    forms, *seconds = (after - before for before, after in zip(*marks, strict=True))
    return [one / forms for one in seconds]


def main():
    with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).resolve().parent) as scratch:
        study = Study(linked_copy(Path(sys.argv[1]), Path(scratch) / "study"))
        _, steering, working = steady(study, 1)
        whole = steering + working
        print(f"a form takes {1000 * whole:.2f} ms, and the serial share is {steering / whole:.1%}")
        with patch("venustas.jobs.runner.evaluate", partial(idle, working)):
            for cores in sized((16,), (2,)):
                clock, steering, _ = steady(study, cores)
                # On real cores the steering would take its share of one of them.
                share = whole / max(cores * clock, working + steering)
                print(f"{cores} simulated cores: {1 / clock:,.0f} forms/s, {share:.0%} of linear")


if __name__ == "__main__":
    main()

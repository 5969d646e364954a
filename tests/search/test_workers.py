import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from venustas import VenustasError
from venustas.search import processes
from venustas.search.workers import Pool, Workers


def test_results_keep_their_order():
    def slow_for_small(factor, batch):
        time.sleep(0.02 / batch)
        return factor * batch

    with Workers(slow_for_small, 3, Pool(4)) as workers:
        assert list(workers.map(range(1, 30))) == list(range(3, 90, 3))


def test_a_dead_process_is_replaced_and_its_work_done_again():
    with Workers(pow, 2, Pool(2, "processes")) as workers:
        results = workers.map(range(1, 40))
        first = [next(results) for _ in range(5)]
        next(iter(workers._executor._processes.values())).kill()
        assert [*first, *results] == [2**k for k in range(1, 40)]


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot hold a signal back")
def test_ctrl_c_is_lost_on_a_process_that_is_still_starting():
    executor, _ = processes.process_pool(1)
    with executor:
        result = executor.submit(pow, 2, 3)
        os.kill(next(iter(executor._processes)), signal.SIGINT)
        assert result.result() == 8


@pytest.mark.skipif(sys.platform == "win32", reason="it has no niceness")
def test_processes_give_way_to_other_work():
    executor, _ = processes.process_pool(1)
    with executor:
        assert executor.submit(os.nice, 0).result() == min(os.nice(0) + 10, 19)


def test_the_thread_that_steers_processes_gets_one_blas_thread():
    with threadpool_limits(2), Workers(pow, 2, Pool(1, "processes")):
        assert {one["num_threads"] for one in threadpool_info()} == {1}


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")  # which ProcessPoolExecutor looks at too
    with Workers(pow, 2, Pool(64, "processes")) as workers:
        assert workers.count == 61


def test_work_that_always_kills_its_worker_is_given_up():
    import operator

    with (
        Workers(operator.call, os._exit, Pool(1, "processes")) as workers,
        pytest.raises(VenustasError, match="keep dying"),
    ):
        list(workers.map([1]))


def test_a_script_needs_no_guard_to_use_processes(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from venustas.search.workers import Pool, Workers\n"
        "print('started')\n"
        "with Workers(pow, 2, Pool(1, 'processes')) as workers:\n"
        "    print(*workers.map([3, 4]))\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True) == "started\n8 16\n"


@pytest.mark.parametrize(
    ("count", "cores", "gigabytes", "expected"),
    [(1, 2, 64, False), (8, 1, 64, False), (None, 2, 64, True), (None, 16, 8, False)],
)
def test_processes_are_for_several_cores_with_the_memory(
    monkeypatch, count, cores, gigabytes, expected
):
    monkeypatch.setattr(processes, "usable_cores", lambda: cores)
    monkeypatch.setattr(processes, "usable_memory", lambda: gigabytes * 10**9)
    assert processes.are_processes_quicker(count) == expected
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)  # which may start none
    assert not processes.are_processes_quicker(count)

import pytest

from venustas.judging.threads import Threads


def test_an_interrupted_wait_stops_running_work_and_drops_the_rest():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Threads(1, interrupt) as threads:
        running, queued = threads.start(threads.stop.wait, 60), threads.start(print)
        threads.result(queued)
    assert running.result() is True and queued.cancelled()

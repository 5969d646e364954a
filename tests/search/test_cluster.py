"""Dask clusters of the test's own, on loopback, that lack or lose what a job needs."""

import pytest
from distributed import LocalCluster

from venustas import VenustasError
from venustas.search import cluster as clusters
from venustas.search.workers import Pool, Workers


@pytest.fixture
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as made:
        yield made


def test_no_workers_are_noticed_on_connecting(cluster, monkeypatch):
    monkeypatch.setattr(clusters, "_FIRST_WORKER_SECONDS", 0.3)
    cluster.scale(0)
    cluster.sync(cluster._correct_state)
    with pytest.raises(VenustasError, match="has no workers; start some"):
        Pool(scheduler=cluster.scheduler_address).check()


def test_a_worker_of_another_version_is_named(cluster, monkeypatch):
    monkeypatch.setattr(clusters, "version", lambda name: "99.0")
    with pytest.raises(VenustasError, match=r"worker at tcp://127.* has Venustas .* this is 99.0"):
        Pool(scheduler=cluster.scheduler_address).check()


def test_work_waits_and_says_so_while_all_workers_are_lost(cluster):
    said = []
    with Workers(pow, 2, Pool(scheduler=cluster.scheduler_address, notify=said.append)) as workers:
        assert list(workers.map([1])) == [2]
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        workers.put(5)
        while not workers.are_lost:
            assert workers.get(0.1) is None
        cluster.scale(1)
        assert workers.get() == 32 and not workers.are_lost
    assert ["lost" in line for line in said] == [True, False]


def test_a_lost_scheduler_gets_one_line(cluster, monkeypatch):
    monkeypatch.setattr(clusters, "_CONNECT_SECONDS", 1)
    with Workers(pow, 2, Pool(scheduler=cluster.scheduler_address)) as workers:
        assert list(workers.map([1])) == [2]
        cluster.close()
        with pytest.raises(VenustasError, match=r"scheduler at .* is lost"):
            list(workers.map([2, 3]))

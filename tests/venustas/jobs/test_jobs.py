import errno
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from datetime import datetime
from unittest.mock import Mock

import numpy as np
import psutil
import pytest
from scipy import ndimage
from studies import command, printed

from venustas import Study, VenustasError
from venustas.forms.measures import measure
from venustas.forms.solid import PhysicalMeasures, estimated_measures, solid_measures
from venustas.jobs import runner
from venustas.jobs.budget import budget_of, continued_budget, share_spent
from venustas.search.drawing import Batch
from venustas.search.objective import Likeness
from venustas.store.folder import Folder
from venustas.store.jobs import JobProgress
from venustas.store.plans import Budget

EVALUATIONS = 560
# Saving after every step lets a test see the job's progress, and interrupt it anywhere.
LAUNCH = "import venustas.cli as c, venustas.jobs.runner as j; j._SAVE_SECONDS = 0; exit(c.main())"


def ids(job):
    return [(form["id"], form["start"]) for form in job["winners"]]


@pytest.fixture(scope="module")
def unbroken(master_study, tmp_path_factory):
    copy = Study(shutil.copytree(master_study.path, tmp_path_factory.mktemp("unbroken") / "s"))
    return ids(copy.optimize(evaluations=EVALUATIONS, workers=1))


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def evaluations(study):
    return (study.status()["job"] or {}).get("evaluations", 0)


def launch(study, *words):
    before = evaluations(study)
    command = [sys.executable, "-c", LAUNCH, "optimize", study.path, *map(str, words)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: evaluations(study) > before + 50 or process.poll() is not None)
    return process


def test_a_killed_job_ends_as_an_unbroken_one(study, unbroken):
    process = launch(study, "--evaluations", EVALUATIONS, "--workers", 3)
    process.kill()
    process.communicate()
    assert 0 < evaluations(study) < EVALUATIONS
    with pytest.raises(VenustasError, match="job 1 was cut off"):
        study.job().watch()
    job = study.optimize(evaluations=EVALUATIONS, workers=2)
    assert (job["job"], job["evaluations"], ids(job)) == (1, EVALUATIONS, unbroken)


def test_a_job_that_keeps_running_out_of_disk_ends_as_an_unbroken_one(study, unbroken, monkeypatch):
    save, rng = runner.Runner._save, np.random.default_rng(0)

    def unreliable(job, phase):
        if rng.random() < 0.1:
            raise OSError(errno.ENOSPC, "No space left on device")
        save(job, phase)

    monkeypatch.setattr(runner, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(runner.Runner, "_save", unreliable)
    failures = 0
    while True:
        try:
            job = study.optimize(evaluations=EVALUATIONS)
            break
        except OSError:
            failures += 1
    assert failures > 3 and ids(job) == unbroken


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals between processes")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_job_with_a_report(study, number):
    process = launch(study, "--time", "8h")
    assert study.status()["running"]
    with pytest.raises(VenustasError, match="another job is running"):
        study.optimize(evaluations=8)
    process.send_signal(number)
    out, error = process.communicate(timeout=120)
    assert process.returncode == 0 and "stopped" in out and "\r" not in error
    assert study.winners()[0]["id"] in (study.path / "report.html").read_text(encoding="utf-8")
    status = study.status()
    assert not status["running"] and not status["job"]["finished"]


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_winners(study, unbroken, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(runner, "_SAVE_SECONDS", 0)
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)
        killer = threading.Thread(
            target=lambda: (wait_until(lambda: evaluations(study) > 100), victim.kill())
        )
        killer.start()
        job = study.optimize(evaluations=EVALUATIONS, scheduler=cluster.scheduler_address)
        killer.join()
        assert study.generate(84, scheduler=cluster.scheduler_address)["added"] == 4
    assert not victim.is_running() and ids(job) == unbroken


def test_held_weights_stay_exactly_as_the_start_has_them(study):
    start = study.recipe(study.forms()[40]["id"])
    start = Folder(study.path).space.recipe_with(start.weights * 1.0371)
    winners = study.optimize(evaluations=200, start=start, hold=["1,face_slide", "3.edge_blend"])[
        "winners"
    ]
    held = np.zeros((5, 7), bool)
    held[0] = held[:, 5] = held[2, 3] = True
    held[0, 5:] = False
    assert winners[0]["score"] > study.score(start)[0]["score"]
    for winner in winners:
        assert winner["start"] == start.id
        assert np.array_equal(study.recipe(winner["id"]).weights[0, held], start.weights[0, held])


def test_winners_obey_rules_that_the_judge_would_break(study):
    favourite = study.forms()[0]["id"]
    winners = study.optimize(evaluations=300, require=["convexity > 0.96", "sharpness>=0.12"])[
        "winners"
    ]
    found = [
        measure(one) for one in Folder(study.path).forms.inputs([form["id"] for form in winners])
    ]
    assert winners and all(one["convexity"] > 0.96 and one["sharpness"] > 0.12 for one in found)
    assert measure(Folder(study.path).forms.inputs([favourite])[0])["convexity"] < 0.96


def test_winners_obey_a_physical_rule(study, monkeypatch):
    monkeypatch.setattr("venustas.jobs.winners._CANDIDATES", 4)  # each is made as a solid
    monkeypatch.setattr("venustas.jobs.planning._STARTS", 12)  # and each of these is estimated
    monkeypatch.setattr("venustas.forms.solid.layout._DEFAULT_VOXELS", 4e6)  # a detail of 0.5 mm
    winners = study.optimize(evaluations=40, require="volume>150ml", size="8cm")["winners"]
    volumes = [estimated_measures(study.recipe(form["id"]), 80).volume_mm3 for form in winners]
    volumes.append(solid_measures(study.recipe(winners[-1]["id"]), 80).volume_mm3)
    assert min(volumes) > 150_000


def test_a_rule_that_nothing_obeys_ends_the_job_early(study, monkeypatch):
    monkeypatch.setattr(runner, "_HOPELESS", 100)
    with pytest.raises(VenustasError, match=r"none of 1\d\d forms"):
        study.optimize(time="8h", require=["sharpness>5"], executor="threads")
    assert study.status()["job"]["finished"]


def test_like_pulls_toward_a_picture(study):
    folder, target = Folder(study.path), study.forms()[-1]
    winners = study.optimize(evaluations=100, like=target["picture"])["winners"]
    pixels = folder.forms.inputs(
        [target["id"], *(form["id"] for form in winners), study.forms()[0]["id"]]
    ).astype(float)
    gaps = np.abs(pixels[1:] - pixels[0]).mean(axis=(1, 2))
    assert gaps[:-1].min() < gaps[-1] / 2


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("8h", 28800), ("90m", 5400), ("1h 30min", 5400), ("1.5 hours", 5400), ("20S", 20)],
)
def test_times_are_read(text, seconds):
    assert budget_of({"time": text}).seconds == seconds


def test_until_is_the_next_such_time_of_day():
    deadline = budget_of({"until": "7:00"}).deadline
    assert 0 < deadline - time.time() <= 25 * 3600
    assert f"{datetime.fromtimestamp(deadline):%H:%M}" == "07:00"
    assert share_spent(Budget(deadline=time.time() - 1), 5, 5) == 1


def test_like_takes_a_photographs_grain_whatever_its_shape_and_exposure(master_study):
    folder = Folder(master_study.path)
    pictures = folder.forms.inputs(folder.forms.ids(), "detail")

    def likest(grain, exposure=200):
        noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(80, 128)), grain)
        photo = np.uint8(exposure + np.rint(8 * noise / noise.std()))
        framed = np.pad(photo, [(24, 24), (0, 0)], constant_values=22)
        values, _ = Likeness.to(framed, pictures, 1)(Batch([], None, lambda _: pictures), None)
        return [measure(one)["sharpness"] for one in pictures[np.argsort(-values)[:5]]]

    assert likest(0.7) == likest(0.7, exposure=80)
    assert np.mean(likest(0.7)) > np.mean(likest(20))


def test_an_old_deadline_holds_for_the_morning_but_not_for_the_next_night():
    tonight = budget_of({"until": "07:00"})
    this_morning, yesterday = (Budget(None, None, time.time() - 3600 * h, "07:00") for h in (1, 15))
    assert continued_budget(this_morning, tonight, JobProgress(100, 100)) == this_morning
    assert continued_budget(yesterday, tonight, JobProgress(100, 100)) == tonight
    assert continued_budget(Budget(28800), Budget(60), JobProgress(100, 100)) is None


@pytest.fixture
def interrupted(study, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(runner.Runner, "store_winners", Mock(side_effect=MemoryError))
        study.optimize(evaluations=100)
    return study


def test_a_failing_command_leaves_the_unfinished_job_alone(interrupted):
    before = interrupted.status()["job"]
    with pytest.raises(VenustasError, match="Dask"):
        interrupted.optimize(hold=["1"], scheduler="nosuchscheme://x")
    assert interrupted.status()["job"] == before and not before["finished"]


def test_a_lost_judge_does_not_block_later_jobs(interrupted):
    (interrupted.path / "judges/1.npz").unlink()
    interrupted.train()
    assert interrupted.run(evaluations=40)["job"] == 2


def test_a_short_job_that_never_obeys_says_so_and_has_no_winners(study):
    study.optimize(evaluations=40)
    with pytest.raises(VenustasError, match="none of 40 forms"):
        study.optimize(evaluations=40, require="convexity<0.05")
    assert study.winners(job=2) == []


def test_a_job_with_no_winners_hides_no_earlier_ones(study, tmp_path, capsys):
    earlier = study.optimize(evaluations=40)["winners"]
    with pytest.raises(VenustasError):
        study.optimize(evaluations=40, require="convexity<0.05")
    assert study.winners() == earlier
    assert len(study.export("winners", tmp_path / "all", format="json")) == len(earlier)
    assert capsys.readouterr().err.count("These are job 1's winners") == 2
    assert "--job 1</code> shows" in (study.path / "report.html").read_text(encoding="utf-8")


def test_a_winner_that_obeys_only_by_the_estimate_is_dropped(study, monkeypatch):
    """Here search is told that every form is huge, as it once was that a thin neck was thick."""

    def flattering(recipe, size):
        return PhysicalMeasures(size, size, size, 400_000, 5)

    def made(recipe, size):
        checked[recipe.id] = 300_000 if len(checked) % 2 else 100_000
        return PhysicalMeasures(size, size, size, checked[recipe.id], 5)

    checked = {}
    monkeypatch.setattr("venustas.search.rules.estimated_measures", flattering)
    monkeypatch.setattr("venustas.jobs.winners.solid_measures", made)
    winners = study.optimize(evaluations=100, require="volume>200ml", size="8cm")["winners"]
    assert len(checked) > len(winners) > 0
    assert {checked[form["id"]] for form in winners} == {300_000}
    with pytest.raises(VenustasError, match="made in full, none of the best forms obeys"):
        study.optimize(evaluations=40, require="volume>350ml", size="8cm")


def test_a_job_is_started_watched_and_stopped_from_other_processes(study, unbroken, capsys):
    job = study.start(time="8h", workers=1)
    assert job.status()["state"] == "running"
    wait_until(lambda: job.status()["evaluations"])
    assert "Job 1 is searching" in printed(capsys, "status", study.path)
    stopped = command(capsys, "stop", study.path)
    assert stopped == study.job().watch() and stopped["winners"] and not stopped["finished"]
    assert job.status()["state"] == "unfinished" and stopped["evaluations"] < EVALUATIONS
    assert ids(study.optimize(evaluations=EVALUATIONS)) == unbroken


def test_a_stop_just_after_a_start_stops_the_job(study, capsys):
    starter = threading.Thread(target=study.start, kwargs={"time": "8h", "workers": 1})
    starter.start()
    wait_until((study.path / "job.log").exists)
    assert not command(capsys, "stop", study.path)["finished"]
    starter.join()
    assert study.job().status()["state"] == "unfinished"


def test_whoever_watches_is_told_why_a_job_failed(interrupted):
    with pytest.raises(VenustasError, match="job 1 failed: MemoryError"):
        interrupted.job().watch()
    assert interrupted.optimize()["finished"] and interrupted.job(1).watch()["finished"]


def test_after_the_judges_are_lost_everything_lists_and_run_trains_again(interrupted, capsys):
    winners = [form["id"] for form in interrupted.optimize()["winners"]]
    shutil.rmtree(interrupted.path / "judges")
    interrupted.generate(82)
    assert [form["id"] for form in interrupted.winners()] == winners
    assert [form["score"] for form in interrupted.forms()].count(None) == 2
    assert "file is lost" in printed(capsys, "status", interrupted.path)
    assert winners[0] in interrupted.report().read_text(encoding="utf-8")
    assert interrupted.run(evaluations=40)["judge"] == 2
    assert [form["id"] for form in interrupted.winners(job=1)] == winners


def test_training_again_helps_an_unfinished_job_whose_judge_is_lost(interrupted):
    shutil.rmtree(interrupted.path / "judges")
    with pytest.raises(VenustasError, match="is missing; train a new judge"):
        interrupted.optimize(evaluations=200)
    interrupted.train()
    assert interrupted.optimize(evaluations=200)["judge"] == 2


def test_no_time_counts_while_the_workers_are_lost(study, monkeypatch):
    phases, save = set(), runner.Runner._save
    monkeypatch.setattr(
        runner.Runner, "_save", lambda job, phase: (phases.add(phase), save(job, phase))
    )
    monkeypatch.setattr(runner.Workers, "are_lost", True)
    assert study.optimize(evaluations=40, time=0.001)["evaluations"] == 40
    assert phases == {"waiting for workers", "choosing its winners"}

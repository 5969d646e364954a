"""One figure for each job, voter and round, wherever it is shown. The votes are simulated."""

from datetime import date
from html import unescape
from uuid import uuid4

from studies import printed
from web_fixtures import searched_study

from venustas import Study
from venustas.store.votes import Round, Vote


def sit(folder, job, voter, wins, count):
    library = folder.forms.library()
    winner = next(one.form for one in folder.jobs.winners(job) if one.form not in library)
    sides = ["right"] * wins + ["left"] * (count - wins)
    votes = [Vote(uuid4().hex, library[0], winner, side, voter, source="blind") for side in sides]
    folder.votes.add(votes, round=Round(job, uuid4().hex))


def test_status_and_the_report_give_the_same_figures(tmp_path_factory, capsys):
    folder = searched_study(tmp_path_factory)
    study = Study(folder.path)
    sit(folder, 1, "Ada", 10, 20), sit(folder, 1, "ada", 8, 20), sit(folder, 1, "Bo", 2, 10)
    study.optimize(evaluations=200)
    assert study.status()["blind_test"] is None
    sit(folder, 2, "Ada", 15, 20)

    status = study.status()
    last, first = status["blind_tests"]
    assert status["blind_test"] == last and (last["job"], last["win_rate"]) == (2, 0.75)
    assert (first["win_rate"], first["count"]) == (0.4, 50)
    assert [(one["voter"], [r["win_rate"] for r in one["rounds"]]) for one in first["voters"]] == [
        ("Ada", [0.5, 0.4]),
        ("Bo", [0.2]),
    ]
    lines = printed(capsys, "status", study.path).splitlines()[-5:]
    assert "job 2's winners beat library favourites in 75.0% of 20 votes" in lines[0]
    study.generate(24)  # any command that may change what the report says brings it up to date
    report = unescape((study.path / "report.html").read_text("utf-8"))
    assert all(line in report for line in lines) and f"{date.today()} at" in report

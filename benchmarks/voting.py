"""Simulated voters crowd a real server on loopback while a search runs; then each page is timed.

    python benchmarks/voting.py                    20 voters, 17,000 votes, 1,000 forms
    python benchmarks/voting.py --forms 10000      the same, and the pages, on a large library

Each voter asks for pairs, fetches both pictures, votes without a pause and polls its progress, as
the page does. They start as soon as the server listens, so the judge loads during the voting. The
voters share the machine with the server and the search. The study is kept in benchmarks/cache, and
each run works on a copy of it.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from venustas import Study
from venustas.folder import Folder, is_study
from venustas.listing import job_records
from venustas.votes import standing_votes

CACHE = Path(__file__).parent / "cache"
PROGRESS_SECONDS = 3
REPEATS = 20


def fetch(connection: HTTPConnection, path: str, body: Any = None) -> tuple[bytes, float]:
    """The answer, and the milliseconds that it took."""
    began, content = time.perf_counter(), body and json.dumps(body).encode()
    connection.request(
        "POST" if body else "GET", path, content, {"content-type": "application/json"}
    )
    response = connection.getresponse()
    answer = response.read()
    if response.status >= 400:
        raise RuntimeError(f"{path}: {response.status} {answer.decode()}")
    return answer, 1000 * (time.perf_counter() - began)


def vote(port: int, voter: str, count: int) -> dict[str, float]:
    """Each acknowledged vote's id and time. The simulated taste is for the lower id."""
    times: dict[str, float] = {}
    polled = 0.0
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        while len(times) < count:
            for pair in json.loads(fetch(connection, "/api/questions")[0])[: count - len(times)]:
                for picture in pair.pop("pictures"):
                    fetch(connection, picture)
                winner = "left" if pair["left"] < pair["right"] else "right"
                ballot = pair | {"id": f"{voter}-{len(times)}", "voter": voter, "winner": winner}
                times[ballot["id"]] = fetch(connection, "/api/votes", ballot)[1]
            if time.monotonic() > polled + PROGRESS_SECONDS:
                fetch(connection, f"/api/progress?voter={voter}")
                polled = time.monotonic()
    return times


def show(name: str, times: list[float]) -> None:
    median, high = np.percentile(times, [50, 95])
    print(f"{name:24} median {median:6.1f} ms   95% {high:6.1f}   worst {max(times):7.1f}")


def crowd(folder: Folder, port: int, voters: int, votes: int) -> None:
    began, before = time.monotonic(), job_records(folder)[-1]["evaluations"]
    shares = [len(part) for part in np.array_split(np.arange(votes), voters)]
    with ThreadPoolExecutor(voters) as pool:
        results = pool.map(lambda k: vote(port, f"simulated{k}", shares[k]), range(voters))
        times = {name: taken for result in results for name, taken in result.items()}
    stored, searched = standing_votes(folder), job_records(folder)[-1]["evaluations"] - before
    print(
        f"{len(times):,} simulated votes by {voters} voters in {time.monotonic() - began:.0f} s: "
        f"{len(times.keys() - {one.id for one in stored})} lost, {len(stored):,} stored, "
        f"{sum(one.source != 'random' for one in stored):,} on chosen pairs. "
        f"Meanwhile search tried {searched:,} forms."
    )
    show("vote", list(times.values()))


def pages(folder: Folder, port: int) -> None:
    forms, rng = folder.ids(), np.random.default_rng(0)
    edits = [{"weights": one.weights.tolist()} for one in folder.recipes(forms[:REPEATS])]
    print(f"Pages at {len(forms):,} forms:")
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        while not json.loads(fetch(connection, "/api/edit/draw", edits[0])[0])["judged"]:
            time.sleep(1)
        show(
            "edit picture and score", [fetch(connection, "/api/edit/draw", one)[1] for one in edits]
        )
        for name, path in {
            "vote page": "/",
            "progress": "/api/progress?voter=simulated0",
            "browse by judge": "/browse",
            "browse by votes": "/browse?order=votes",
            "winners": "/browse?job=1",
            "job progress": "/parts/job",
            "form page": "/form?id={}",
            "similar forms": "/parts/similar?id={}",
            "turned picture": "/turned?id={}&azimuth=30&elevation=10",
            "edit page": "/edit?id={}",
        }.items():
            show(name, [fetch(connection, path.format(f))[1] for f in rng.choice(forms, REPEATS)])


@contextmanager
def running(*words: str) -> Iterator["subprocess.Popen[bytes]"]:
    command = [sys.executable, "-m", "venustas", *words, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--forms", type=int, default=1000)
    parser.add_argument("--voters", type=int, default=20)
    parser.add_argument("--votes", type=int, default=17_000)
    options = parser.parse_args()

    kept = CACHE / f"voting-{options.forms}"
    study = Study(kept) if is_study(kept) else Study.create(kept)
    if study.generate(options.forms)["added"] or not study.status()["judge"]:
        study.train()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(shutil.copytree(kept, Path(scratch) / "study"))
        with running("optimize", str(folder.path), "--time", "2h") as search:
            while not any(job["evaluations"] for job in job_records(folder)):
                if search.poll() is not None:
                    sys.exit("the search did not start")
                time.sleep(0.5)
            with running("serve", str(folder.path), "--port", "0") as server:
                assert server.stdout is not None
                port = json.loads(server.stdout.readline())["port"]
                crowd(folder, port, options.voters, options.votes)
                used = sum(psutil.Process(server.pid).cpu_times()[:2])
                print(f"The server used {used:.0f} s of processor time, its start included.")
                if search.poll() is not None:
                    sys.exit("the search ended during the voting")
                search.terminate()
                search.wait()
                pages(folder, port)


if __name__ == "__main__":
    main()

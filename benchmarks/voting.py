"""Simulated voters crowd a real server on loopback while a search runs.

    python benchmarks/voting.py                    20 voters, 17,000 votes, 1,000 forms
    python benchmarks/voting.py --study STUDY      the same on a library of your own

Each voter asks for pairs, fetches both pictures, votes without a pause and polls its progress, as
the page does. They start as soon as the server listens, so the judge loads during the voting. The
voters share the machine with the server and the search. The default study is kept in
benchmarks/cache, and each run works on a copy.
"""

import argparse
import json
import os
import re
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
from scale import CACHE, LEVELS, LIBRARY, sized

from venustas import Study
from venustas.store.folder import Folder, is_study

PROGRESS_SECONDS = 3
_WORKERS = sized((), ("--workers", "1"))


class Connection(HTTPConnection):
    """To a server on loopback. Like a page, it learns which study that is, to name it later."""

    def __init__(self, port: int) -> None:
        super().__init__("127.0.0.1", port)
        self.request("GET", "/")
        study = re.search('name="study" content="(.*?)"', self.getresponse().read().decode())[1]
        self.headers = {"content-type": "application/json", "venustas-study": study}


def fetch(connection: Connection, path: str, body: Any = None) -> tuple[bytes, float]:
    """The answer, and the milliseconds that it took."""
    began, content = time.perf_counter(), body and json.dumps(body).encode()
    connection.request("POST" if body else "GET", path, content, connection.headers)
    response = connection.getresponse()
    answer = response.read()
    if response.status >= 400:
        raise RuntimeError(f"{path}: {response.status} {answer.decode()}")
    return answer, 1000 * (time.perf_counter() - began)


def vote(port: int, voter: str, count: int) -> dict[str, float]:
    """Each acknowledged vote's id and time. The simulated taste is for the lower id."""
    times: dict[str, float] = {}
    polled = 0.0
    with closing(Connection(port)) as connection:
        while len(times) < count:
            for pair in json.loads(fetch(connection, "/api/questions")[0])[: count - len(times)]:
                for picture in pair.pop("pictures"):
                    fetch(connection, picture)
                del pair["large"], pair["close"]  # a vote never waits for these
                winner = "left" if pair["left"] < pair["right"] else "right"
                ballot = pair | {"id": f"{voter}-{len(times)}", "voter": voter, "winner": winner}
                times[ballot["id"]] = fetch(connection, "/api/votes", ballot)[1]
            if time.monotonic() > polled + PROGRESS_SECONDS:
                fetch(connection, f"/api/progress?voter={voter}")
                polled = time.monotonic()
    return times


def crowd(port: int, voters: int, votes: int) -> dict[str, float]:
    shares = [len(part) for part in np.array_split(np.arange(votes), voters)]
    with ThreadPoolExecutor(voters) as pool:
        results = pool.map(lambda k: vote(port, f"simulated{k}", shares[k]), range(voters))
        return {name: taken for result in results for name, taken in result.items()}


def show_crowd(folder: Folder, port: int, voters: int, votes: int) -> None:
    began, before = time.monotonic(), folder.jobs.last().progress.evaluations
    times = crowd(port, voters, votes)
    stored, searched = folder.votes.standing(), folder.jobs.last().progress.evaluations - before
    print(
        f"{len(times):,} simulated votes by {voters} voters in {time.monotonic() - began:.0f} s: "
        f"{len(times.keys() - {one.id for one in stored})} lost, {len(stored):,} stored, "
        f"{sum(one.source != 'random' for one in stored):,} on chosen pairs. "
        f"Meanwhile search tried {searched:,} forms."
    )
    median, high, worst = np.percentile(list(times.values()), [50, 95, 100])
    print(f"A vote took {median:.0f} ms at the median, {high:.0f} at 95%, {worst:.0f} at worst.")


def linked_copy(study: Path, to: Path) -> Path:
    """A copy to work on. Stored pictures never change, so they are shared."""
    shutil.copytree(study, to, ignore=shutil.ignore_patterns("pictures"))
    shutil.copytree(study / "pictures", to / "pictures", copy_function=os.link)
    return to


@contextmanager
def running(*words: str) -> Iterator["subprocess.Popen[bytes]"]:
    command = [sys.executable, "-m", "venustas", *words, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()  # it works on a copy, so its winners and report are not needed
            process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--study", type=Path, default=CACHE / "voting-1000")
    parser.add_argument("--voters", type=int, default=20)
    parser.add_argument("--votes", type=int, default=17_000)
    options = parser.parse_args()

    if not is_study(options.study):
        Study.create(options.study, levels=LEVELS, ornament="none").generate(LIBRARY)
    with tempfile.TemporaryDirectory(dir=options.study.resolve().parent) as scratch:
        folder = Folder(linked_copy(options.study, Path(scratch) / "study"))
        Study(folder.path).train()
        with running("optimize", str(folder.path), "--time", "2h", *_WORKERS) as search:
            while not ((job := folder.jobs.last()) and job.progress.evaluations):
                if search.poll() is not None:
                    sys.exit("the search did not start")
                time.sleep(0.5)
            with running("serve", str(folder.path), "--port", "0") as server:
                assert server.stdout is not None
                port = json.loads(server.stdout.readline())["port"]
                show_crowd(folder, port, options.voters, options.votes)
                used = sum(psutil.Process(server.pid).cpu_times()[:2])
                print(f"The server used {used:.0f} s of processor time, its start included.")
                if search.poll() is not None:
                    sys.exit("the search ended during the voting")


if __name__ == "__main__":
    main()

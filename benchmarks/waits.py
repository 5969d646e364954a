"""The waits of a first day, on the clock: for the first pair, for a first `run`, and for Ctrl-C.

    uv run python benchmarks/waits.py [PART...] [--cage column]

Parts: pair, run, interrupt. It needs Chromium and an otherwise idle machine. An empty folder for
Numba's cache stands in for a new install. The browser is open already, and its user takes no time.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from scale import LEVELS, LIBRARY, sized
from voting import running

from venustas import Study

VENUSTAS = [sys.executable, "-m", "venustas"]
PATIENCE = 300_000  # milliseconds


def as_if_new(scratch):
    os.environ.update(sized({"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=scratch)}, {}))


def pair(scratch, cage):
    """From `serve` on an empty folder, through the set-up page, to both pictures of a pair."""
    as_if_new(scratch)
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        for state in sized(("new", "compiled"), ("compiled",)):
            page, began = browser.new_page(), time.perf_counter()
            with running("serve", str(scratch / state), "--port", "0") as server:
                page.goto(json.loads(server.stdout.readline())["url"])
                page.check(f"[name=cage][value={cage}]")
                page.get_by_text("Start voting").click()
                page.wait_for_selector("#right[aria-disabled=false] img", timeout=PATIENCE)
                print(f"the first pair, {state}: {time.perf_counter() - began:.1f} s")
                page.close()


def run(scratch, cage):
    as_if_new(scratch)
    for state in sized(("new", "compiled"), ("compiled",)):
        words = ["run", scratch / f"run-{state}", "--cage", cage, "--count", LIBRARY, "--json"]
        # From 30 s on, a search starts the same workers as the default one of 90 s.
        words += sized(["--time", "30s"], ["--evaluations", 8, "--levels", LEVELS])
        began = time.perf_counter()
        out = subprocess.run([*VENUSTAS, *map(str, words)], capture_output=True, check=True).stdout
        rest = time.perf_counter() - began - json.loads(out)["seconds"]
        print(f"a first run less its search, {state}: {rest:.1f} s")


def interrupt(scratch, cage):
    """From Ctrl-C to the exit of a search, which stores its winners and its report first."""
    study = Study.open_or_create(scratch / "run-compiled", cage=cage, levels=LEVELS)
    study.generate(LIBRARY)
    study.train()
    for seed, executor in enumerate(sized(("threads", "processes"), ("threads",)), 1):
        words = ["optimize", study.path, "--time", "1h", "--executor", executor, "--seed", seed]
        last = (study.status()["job"] or {"job": 0})["job"]
        with subprocess.Popen([*VENUSTAS, *map(str, words)], stdout=subprocess.DEVNULL) as search:
            job = None
            while not (job and job["job"] > last and job["evaluations"] >= sized(4000, 1)):
                assert search.poll() is None
                time.sleep(0.2)
                job = study.status()["job"]
            began = time.perf_counter()
            search.send_signal(signal.SIGINT)
        taken, winners = time.perf_counter() - began, len(study.winners())
        print(f"Ctrl-C to exit, on {executor}: {taken:.1f} s, with {winners} winners")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pair, run, interrupt)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--cage", default="cube")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.parts:
            parts[name](Path(folder), options.cage)

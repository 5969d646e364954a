"""Times every command, API call and page, on a small and a large study of each chosen cage.

    python benchmarks/everything.py LIBRARIES
    python benchmarks/everything.py LIBRARIES --cages column --parts api --skip "solid|compare"

A small study has 100 forms and 300 simulated votes, and a large one 10,000 and 170,000. Their
libraries are LIBRARIES/small-CAGE and LIBRARIES/CAGE. Missing ones are made, and all work is done
on copies. A cell is seconds on the clock, then of processor time, in one run. Commands include
Python's start. API calls share one process, so only the first to need a library loads it. A quick
page's cell is the median of five requests.

--padded saves drawing a missing large library: it fills a copy of the small one with new recipes
that borrow its pictures, and whose inputs to the judge are blends of two of its own.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from scale import LEVELS, sized
from voting import Connection, crowd, fetch, linked_copy, running

import venustas
from venustas import Recipe, Study
from venustas.search.drawing import DrawnForm
from venustas.store.folder import Folder

SIZES = {"small": sized((100, 300), (24, 300)), "large": sized((10_000, 170_000), (30, 300))}
PARTS = ("commands", "api", "pages")
NEEDED = ("votes import", "train", "optimize")  # by the rows after them, so never skipped
VOTERS, EVALUATIONS, MORE_FORMS = sized((20, 200, 20), (2, 40, 2))

Step = tuple[str, str | None, Callable[[], Any]]  # its name, its command's words, and its call


def steps(path: Path, cage: str) -> list[Step]:
    """A study's life in order, with its files in the working folder."""
    s, forms = Study(path), Folder(path).forms.ids()
    form, more, recipe = forms[0], len(forms) + MORE_FORMS, s.recipe(forms[0])
    edited = Folder(path).space.recipe_with(recipe.weights / 2)
    search, export = f"S --evaluations {EVALUATIONS}", f"export --study S {form}"
    return [
        ("init", f"init new --cage {cage}", lambda: Study.create("new", cage=cage)),
        ("open_or_create", None, lambda: Study.open_or_create(path, cage=cage)),
        ("preview", "preview S", s.preview),
        ("votes import", "votes import S ../in.csv", lambda: s.import_votes("../in.csv")),
        ("votes import, again", "votes import S ../in.csv", lambda: s.import_votes("../in.csv")),
        ("votes export", "votes export S out.csv", lambda: s.export_votes("out.csv")),
        ("votes ask", "votes ask S", s.ask),
        ("train --compare", "train S --compare", s.compare),
        ("train --voter", "train S --voter simulated0", lambda: s.train(voter="simulated0")),
        ("train", "train S", s.train),
        ("explain", "explain S", s.explain),
        ("explain, again", "explain S", s.explain),
        ("explain FORM", f"explain S {form}", lambda: s.explain_form(form)),
        (f"generate {MORE_FORMS} more", f"generate S --count {more}", lambda: s.generate(more)),
        ("list", "list S", s.forms),
        ("optimize", f"optimize {search}", lambda: s.optimize(evaluations=EVALUATIONS)),
        ("run", f"run {search}", lambda: s.run(evaluations=EVALUATIONS)),
        ("list --winners", "list S --winners", s.winners),
        ("status", "status S", s.status),
        ("report", "report S", s.report),
        *(
            (f"export {kind}", f"{export} f.{kind}", partial(s.export, form, f"f.{kind}"))
            for kind in ("json", "png", "npz", "obj", "ply", "stl", "glb")
        ),
        ("export winners", "export --study S winners w.png", lambda: s.export("winners", "w.png")),
        ("export --solid", f"{export} s.stl --solid", lambda: s.export(form, "s.stl", solid=True)),
        ("score ID", f"score S {form}", lambda: s.score(form)),
        ("score RECIPE", "score S ../edited.json", lambda: s.score(edited)),
        ("recipe", None, lambda: s.recipe(form)),
        ("star", None, lambda: s.star(form)),
        ("add", None, lambda: s.add(edited)),
        ("Recipe.load", None, lambda: Recipe.load("../edited.json")),
        ("subdivide", None, lambda: venustas.subdivide(recipe)),
    ]


def write_inputs(folder: Folder, count: int, to: Path) -> None:
    """A recipe, and simulated votes on random pairs, which favour contrast."""
    forms, rng = np.array(folder.forms.ids()), np.random.default_rng(0)
    taste = folder.forms.inputs(forms.tolist()).std(axis=(1, 2), dtype=np.float32)
    left = rng.integers(len(forms), size=count)
    right = (left + rng.integers(1, len(forms), size=count)) % len(forms)
    won = (taste[left] - taste[right]) / taste.std() > rng.logistic(size=count)
    rows = zip(forms[left], forms[right], np.where(won, "left", "right"), strict=True)
    lines = (f"{','.join(row)},simulated{k % VOTERS}\n" for k, row in enumerate(rows))
    (to / "in.csv").write_text("left,right,winner,voter\n" + "".join(lines))
    edited = folder.space.recipe_with(folder.forms.recipe(forms[0]).weights / 2)
    (to / "edited.json").write_text(edited.to_text())


class Table:
    def __init__(self, skip: str) -> None:
        self.cells: dict[str, dict[str, str]] = defaultdict(dict)
        self.column, self._skip = "", skip

    def wants(self, name: str) -> bool:
        return not re.search(self._skip, name)

    def time(
        self, name: str, work: Callable[[], Any], runs: int = 1, pid: int | None = None
    ) -> None:
        """Processor time is that of the process `pid`, or of this one and its children."""
        process, times = psutil.Process(pid), []
        used = sum(process.cpu_times()[:4])
        for _ in range(runs):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        used = sum(process.cpu_times()[:4]) - used
        self.note(name, f"{np.median(times):.3f} {used / runs:6.2f}")

    def note(self, name: str, cell: str) -> None:
        self.cells[name][self.column] = cell
        print(f"{self.column}: {name:44}{cell:>15}", file=sys.stderr, flush=True)

    def __str__(self) -> str:
        columns = list(dict.fromkeys(column for row in self.cells.values() for column in row))
        rows = {"": dict(zip(columns, columns, strict=True))} | self.cells
        return "\n".join(
            f"{name:44}" + "".join(f"{row.get(column, ''):>20}" for column in columns)
            for name, row in rows.items()
        )


def command(words: str) -> None:
    done = subprocess.run([sys.executable, "-m", "venustas", *words.split()], capture_output=True)
    if done.returncode:
        sys.exit(f"{words}: {done.stderr.decode()}")


def live(table: Table, part: str, library: Path, cage: str) -> None:
    """Take a copy of the library, called S, through all steps; for the pages, the needed ones."""
    for name, words, call in steps(linked_copy(library, Path("S")), cage):
        if part == "pages":
            if name in NEEDED:
                call()
        elif name in NEEDED or table.wants(f"{part}: {name}"):
            if part == "api":
                table.time(f"api: {name}", call)
            elif words:
                table.time(f"commands: {name}", partial(command, words))


def pages(table: Table, folder: Folder) -> None:
    form, other = folder.forms.ids()[:2]
    edit = {"weights": (folder.forms.recipe(form).weights / 3).tolist()}
    ballot = {"id": "v", "left": form, "right": other, "winner": "left", "source": "random"}
    quick = "/ /blind /browse /browse?show=starred /browse?job=1 /explain /parts/job /edit"
    quick += " /static/vote.js /api/questions /api/blind/round /api/blind/result?round=r"
    quick += " /api/progress?voter=simulated0 /picture?id=F /form?id=F /parts/similar?id=F"
    quick += " /edit?id=F /turned?id=F&azimuth=30&elevation=10 /mesh?id=F /make?id=F"
    quick += " /search /parts/job?whole=true /settings /studies /setup"
    first = "/browse?order=votes /parts/explanation"
    slow = "/heat?id=F"
    posts = {f"/api/edit/{name}": edit for name in ("draw", "recipe", "save")} | {
        "/api/edit/variations": edit | {"reach": 0.2},
        "/api/setup/preview": {"cage": "cube", "options": {"levels": str(sized(8, 2))}},
        "/api/star": {"id": form, "starred": True},
        "/api/votes": ballot,
        "/api/undo": {"id": "v"},
    }
    began = time.perf_counter()
    with running("serve", str(folder.path), "--port", "0") as server:
        assert server.stdout is not None
        port = json.loads(server.stdout.readline())["port"]
        with closing(Connection(port)) as connection:

            def get(path: str) -> bytes:
                return fetch(connection, path.replace("=F", f"={form}"), posts.get(path))[0]

            def note_start(name: str) -> None:
                used = sum(psutil.Process(server.pid).cpu_times()[:2])
                table.note(
                    f"pages: serve, {name}", f"{time.perf_counter() - began:.3f} {used:6.2f}"
                )

            get("/api/questions")
            note_start("to the first pair")
            while not json.loads(get("/api/blind/round")):
                time.sleep(0.1)
            while not json.loads(get("/api/edit/draw"))["judged"]:
                time.sleep(0.1)
            note_start("to a loaded judge")
            blind = json.loads(get("/api/blind/round"))
            pair = {side: blind["pairs"][0][side] for side in ("left", "right", "source")}
            fetch(
                connection,
                "/api/votes",
                ballot | pair | {"id": "b", "round": blind["round"] | {"id": "r"}},
            )
            for path in [*quick.split(), *first.split(), *slow.split(), *posts]:
                name = "pages: " + re.sub(r"&(?!kind)[^&]*", "", path)
                if table.wants(name) and path in slow.split():
                    table.time(name, partial(get, path), pid=server.pid)
                elif table.wants(name):
                    if path in first.split() or path.endswith("save"):
                        table.time(f"{name}, first", partial(get, path), pid=server.pid)
                    table.time(name, partial(get, path), 5, server.pid)
        if table.wants(name := f"pages: 95% of {VOTERS} simulated voters' votes"):
            times = list(crowd(port, VOTERS, sized(100, 2) * VOTERS).values())
            table.note(name, f"{np.percentile(times, 95) / 1000:.3f} {'':6}")


def library_of(libraries: Path, cage: str, size: str) -> Path:
    path, count = libraries / (cage if size == "large" else f"{size}-{cage}"), SIZES[size][0]
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=libraries) as scratch:
            Study.create(Path(scratch) / cage, cage=cage, levels=LEVELS).generate(count)
            (Path(scratch) / cage).rename(path)
    if (found := len(Folder(path).forms.ids())) != count:
        print(f"{path} holds {found:,} forms, not {count:,}.")
    return path


def padded(small: Path, to: Path) -> Path:
    folder, rng = Folder(linked_copy(small, to)), np.random.default_rng(0)
    forms, space = folder.forms.ids(), folder.space
    inputs, pngs = (
        folder.forms.inputs(forms),
        [folder.forms.picture(form).read_bytes() for form in forms],
    )
    maps = folder.forms.inputs(forms, "maps")

    def borrowed(recipe: Recipe) -> DrawnForm:
        (k, other), share = rng.choice(len(forms), 2, replace=False), rng.uniform(0.5, 0.9)
        blend = (share * inputs[k] + (1 - share) * inputs[other]).astype(np.uint8)
        return DrawnForm(recipe.id, pngs[k], blend, recipe, maps[k])

    points = space.draw(rng, SIZES["large"][0] - len(forms))
    folder.forms.add([borrowed(space.recipe(point)) for point in points], "generated")
    return to


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("libraries", type=Path)
    parser.add_argument("--cages", nargs="+", default=["cube"])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--skip", default="^$", help="leave out the rows that match this pattern")
    parser.add_argument("--padded", action="store_true")
    options = parser.parse_args()

    libraries, table = options.libraries.resolve(), Table(options.skip)
    libraries.mkdir(parents=True, exist_ok=True)
    for cage in options.cages:
        for size in options.sizes:
            table.column = f"{cage}, {size}"
            with tempfile.TemporaryDirectory(dir=libraries) as scratch:
                if size == "large" and options.padded and not (libraries / cage).exists():
                    library = padded(library_of(libraries, cage, "small"), Path(scratch) / "padded")
                else:
                    library = library_of(libraries, cage, size)
                write_inputs(Folder(library), SIZES[size][1], Path(scratch))
                lives = [part for part in options.parts if part != "pages"] or ["pages"]
                for part in lives:
                    (home := Path(scratch) / part).mkdir()
                    with chdir(home):
                        live(table, part, library, cage)
                if "pages" in options.parts:
                    pages(table, Folder(home / "S"))
    print(table)


if __name__ == "__main__":
    main()

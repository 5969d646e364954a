"""The commands and their help. Options that `Study` shares come from their definitions."""

import argparse
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any, Literal, NoReturn, get_args, get_origin

from .. import options
from ..checks import alternatives, annotations_of
from ..models.inputs import Input


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


class _Commands:
    """A list of commands. Each is handled by the function of its name in commands.py."""

    def __init__(self, parser: argparse.ArgumentParser, metavar: str, group: str = "") -> None:
        self.parsers: Any = parser.add_subparsers(metavar=metavar, required=True)
        self._group = group

    def add(self, name: str, summary: str, example: str, *shared: type, study: bool = True) -> Any:
        """Returns the command's `add_argument`. `shared` are classes from options.py."""
        words = ["venustas", self._group, name, "my-study" * study, example]
        epilog = "example: " + " ".join(filter(None, words))
        parser = self.parsers.add_parser(name, help=summary, description=summary, epilog=epilog)
        parser.set_defaults(command="_".join(filter(None, (self._group, name, "command"))))
        if study:
            parser.add_argument("study", metavar="STUDY", help="the study's folder")
        parser.add_argument("--json", action="store_true", help="print one JSON value")
        hints = {k: v for one in shared for k, v in annotations_of(one, with_help=True).items()}
        for option, hint in hints.items():
            kind, shown = get_args(hint)
            flag = shown.flag or "--" + option.replace("_", "-")
            parser.add_argument(flag, dest=option, help=shown.text, **_reading(kind, shown.value))
        return parser.add_argument


def _reading(hint: Any, metavar: str | None) -> dict[str, Any]:
    """How argparse reads an option of that type: by the first member, where it is a union."""
    kind = alternatives(hint)[0]
    if kind is bool:
        return {"action": "store_true"}
    if get_origin(kind) is Literal:
        return {"choices": get_args(kind)}
    if get_origin(kind) is Sequence:
        return {"action": "append", "metavar": metavar}
    return {"type": kind if kind in (int, float) else str, "metavar": metavar}


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="venustas",
        description="Generate ornate forms, teach a judge your taste, and search for more.",
        epilog="example: venustas run my-study",
    )
    parser.add_argument("--version", action="version", version=f"venustas {version('venustas')}")
    commands = _Commands(parser, "COMMAND")
    _library_commands(commands)
    _vote_commands(commands)
    _judge_commands(commands)
    _job_commands(commands)
    _result_commands(commands)
    return parser


def _library_commands(commands: _Commands) -> None:
    summary = "whatever is missing of init, generate and train; then optimize and report"
    add = commands.add("run", summary, "--time 8h", options.StudyOptions, options.SearchOptions)
    counted = f"forms in the library (default: {options.DEFAULT_COUNT:,})"
    add("--count", type=int, metavar="N", help=counted)
    summary = "start a study, and draw a preview sheet"
    commands.add("init", summary, "--cage column", options.CreateOptions)
    commands.add("preview", "draw the preview sheet again, from the ranges in study.toml", "")
    add = commands.add("generate", "grow the library", "--count 1000", options.WorkOptions)
    add("--count", type=int, default=options.DEFAULT_COUNT, metavar="N", help=counted)


def _vote_commands(commands: _Commands) -> None:
    summary = "do everything in the browser: set up, vote, search, edit and make"
    add = commands.add("serve", summary, "my-studies", options.ServeOptions, study=False)
    served = "a study, or a folder of studies, which may be new (default: this folder)"
    add("study", nargs="?", default=".", metavar="FOLDER", help=served)
    epilog = "example: venustas votes import my-study votes.csv"
    votes = commands.parsers.add_parser("votes", help="votes as CSV files", epilog=epilog)
    actions = _Commands(votes, "ACTION", "votes")
    summary = "add a CSV file's votes, all or none"
    add = actions.add("import", summary, "votes.csv", options.ImportOptions)
    add("path", metavar="FILE", help="with columns left, right, winner, and optionally voter")
    actions.add("imports", "list the files that were imported", "")
    add = actions.add("revert", "take back the votes that an import added", "2")
    add("number", type=int, metavar="N", help="as `votes imports` lists it")
    add = actions.add("export", "write every vote as CSV", "votes.csv", options.ForceOption)
    add("path", metavar="FILE")
    summary = "print the pairs most worth asking, as CSV"
    add = actions.add("ask", summary, "--count 50", options.SeedOption)
    add("--count", type=int, default=20, metavar="N", help="default: 20")


def _judge_commands(commands: _Commands) -> None:
    summary = "train a judge, and make it the current one"
    add = commands.add("train", summary, "--voter Ada", options.SeedOption)
    add(
        "--input",
        choices=get_args(Input),
        help="what it sees (default: detail, or colour for your own pictures)",
    )
    add("--voter", metavar="NAME", help="adapt the group's judge to this voter")
    add("--compare", action="store_true", help="tabulate the inputs, and keep no judge")
    summary = "score, percentile and uncertainty"
    add = commands.add("score", summary, "recipe.json photo.jpg", options.JudgeOption)
    add("forms", nargs="+", metavar="FORM", help="an id, a recipe or a picture")
    summary = "what the votes favour, or what raises one form's score"
    add = commands.add("explain", summary, "--accept", options.JudgeOption)
    add("form", nargs="?", metavar="FORM", help="an id: print its measures, and draw its heat map")
    add("--accept", action="store_true", help="write the narrower ranges into study.toml")


def _job_commands(commands: _Commands) -> None:
    summary = "continue an unfinished job, or start a new one"
    example = '--until 07:00 --require "convexity<0.8"'
    commands.add("optimize", summary, example, options.SearchOptions)
    summary = "optimize in the background, where closing the terminal does not stop it"
    commands.add("start", summary, "--time 8h", options.SearchOptions)
    commands.add("watch", "follow the running job until it ends", "")
    commands.add("stop", "stop the running job, so that it can be continued", "")


def _result_commands(commands: _Commands) -> None:
    summary = "the library, a job's winners or the atlas, best first"
    add = commands.add("list", summary, "--winners", options.JudgeOption)
    add("--winners", action="store_true", help="those of the last job that has any")
    add("--atlas", action="store_true", help="the best form of each kind that search has found")
    add("--job", type=int, metavar="N", help="that job's winners, or its atlas")
    commands.add("status", "counts, the current judge, the last job and the blind tests", "")
    add = commands.add("report", "write report.html on the last job", "")
    add("--job", type=int, metavar="N", help="report on that job")
    summary = "write a mesh, a solid, slices, a picture, a photo, a film, the maps or the recipe"
    example = "recipe.json form.stl --solid --size 200mm"
    add = commands.add("export", summary, example, options.ExportOptions, study=False)
    named = "an id, a recipe, a picture that carries one, or winners, starred, library or atlas"
    add("form", metavar="FORM", help=named)
    kinds = ".obj .ply .stl .glb .3mf .svg .dxf .png .jpg .mp4 .webp .gif .npz .json"
    add("out", metavar="OUT", help=f"{kinds}, or a folder")
    add("--study", metavar="STUDY", help="the study that holds FORM")

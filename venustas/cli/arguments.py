"""Every command's options and help."""

import argparse
from importlib.metadata import version
from typing import Any, NoReturn

from ..options import DEFAULT_COUNT

_CAGES = "cube, tetrahedron, octahedron, dodecahedron, icosahedron, column, torus, panel"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="venustas",
        description="Generate ornate forms, teach a judge your taste, and search for more.",
        epilog="example: venustas run my-study",
    )
    parser.add_argument("--version", action="version", version=f"venustas {version('venustas')}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    add = _command(
        commands,
        "run",
        "whatever is missing of init, generate and train; then optimize and report",
        "--time 8h",
    )
    add("--count", type=int, metavar="N", help=f"forms in the library (default: {DEFAULT_COUNT:,})")
    _study_options(add)
    _search_options(add)

    add = _command(commands, "init", "start a study, and draw a preview sheet", "--cage column")
    _study_options(add)
    add("--pictures", metavar="FOLDER", help="study copies of your own pictures instead of forms")
    _seed(add)

    _command(commands, "preview", "draw the preview sheet again, from the ranges in study.toml", "")

    add = _command(commands, "generate", "grow the library", "--count 1000")
    add("--count", type=int, default=DEFAULT_COUNT, metavar="N", help="forms to have in all")
    _seed(add)
    _crew(add)

    add = _command(commands, "serve", "the web pages: vote, browse, edit", "--share")
    add("--port", type=int, metavar="P", help="default: 8000, or any free port if that is taken")
    add("--share", action="store_true", help="print a secret link with which colleagues can vote")
    _judge(add)
    _seed(add)

    _vote_commands(commands)

    add = _command(commands, "train", "train a judge, and make it the current one", "--voter Ada")
    add("--input", choices=("picture", "maps", "weights"), default="picture", help="what it sees")
    add("--voter", metavar="NAME", help="adapt the group's judge to this voter")
    add("--compare", action="store_true", help="tabulate the three inputs, and keep no judge")
    _seed(add)

    add = _command(commands, "score", "score, percentile and uncertainty", "recipe.json photo.jpg")
    add("forms", nargs="+", metavar="FORM", help="an id, a recipe or a picture")
    _judge(add)

    summary = "continue an unfinished job, or start a new one"
    _search_options(
        _command(commands, "optimize", summary, '--until 07:00 --require "convexity<0.8"')
    )

    _export_command(commands)

    add = _command(commands, "list", "the library or a job's winners, best first", "--winners")
    add("--winners", action="store_true", help="the last job's winners")
    add("--job", type=int, metavar="N", help="that job's winners")
    _judge(add)

    _command(commands, "status", "counts, the current judge and the last job", "")

    add = _command(commands, "report", "write report.html on the last job", "")
    add("--job", type=int, metavar="N", help="report on that job")

    add = _command(
        commands, "explain", "what the votes favour, or what raises one form's score", "--accept"
    )
    add("form", nargs="?", metavar="FORM", help="an id: print its measures, and draw its heat map")
    add("--accept", action="store_true", help="write the narrower ranges into study.toml")
    _judge(add)
    return parser


def _command(
    commands: Any, name: str, summary: str, example: str, *, group: str = "", study: bool = True
) -> Any:
    words = ["venustas", group, name, "my-study" * study, example]
    epilog = "example: " + " ".join(filter(None, words))
    parser = commands.add_parser(name, help=summary, description=summary, epilog=epilog)
    parser.set_defaults(command="_".join(filter(None, (group, name))) + "_command")
    if study:
        parser.add_argument("study", metavar="STUDY", help="the study's folder")
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    return parser.add_argument


def _vote_commands(commands: Any) -> None:
    epilog = "example: venustas votes import my-study votes.csv"
    votes = commands.add_parser("votes", help="import, export or ask for votes", epilog=epilog)
    actions = votes.add_subparsers(metavar="ACTION", required=True)
    add = _command(
        actions, "import", "add a CSV file's votes, all or none", "votes.csv", group="votes"
    )
    add("path", metavar="FILE", help="with columns left, right, winner, and optionally voter")
    add("--voter", metavar="NAME", help="the voter of rows that name none")
    for column in ("left", "right", "winner", "voter", "id"):
        ignoring = ', or "none" to ignore it' * (column in ("voter", "id"))
        add(f"--{column}-column", metavar="NAME", help=f"the file's name for it{ignoring}")
    for outcome in ("left-wins", "right-wins", "tie"):
        add(f"--{outcome}", metavar="WORD", help="how the winner column says this")
    add("--repeats", choices=("skip", "keep"), help="rows with no id that match stored votes")
    add = _command(actions, "export", "write every vote as CSV", "votes.csv", group="votes")
    add("path", metavar="FILE")
    add = _command(
        actions, "ask", "print the pairs most worth asking, as CSV", "--count 50", group="votes"
    )
    add("--count", type=int, default=20, metavar="N", help="default: 20")
    _seed(add)


def _export_command(commands: Any) -> None:
    summary = "write a mesh, a printable solid, a picture, the maps or the recipe"
    add = _command(
        commands, "export", summary, "recipe.json form.stl --solid --size 200mm", study=False
    )
    add(
        "form",
        metavar="FORM",
        help='an id, a recipe, a picture that carries one, "winners" or "starred"',
    )
    add("out", metavar="OUT", help=".obj .ply .stl .glb .3mf .svg .png .npz .json, or a folder")
    add("--study", metavar="STUDY", help="the study that holds FORM")
    add("--size", help="a mesh's longest side (200mm), or a picture's (2048, 1920x1080, 4k)")
    add("--maps", action="store_true", help="the five maps side by side, instead of the picture")
    add("--format", metavar="EXT", help="the kind of file to write into a folder (default: png)")
    add("--cage", metavar="NAME|FILE", help="apply the weights to another cage")
    _boundary(add)
    add("--solid", action="store_true", help="one watertight body, for printing")
    add("--detail", metavar="L", help="a solid's resolution (default: 0.3mm at 200mm)")
    add("--min-wall", metavar="L", help="thicken thinner parts to this (default: 1mm at 200mm)")
    add("--foot", metavar="L", help="flatten this much of the bottom")
    add("--hollow", metavar="L", help="leave a wall this thick, with drain holes")
    add("--bed", metavar="WxDxH", help="split into pieces that fit, as in 250x210x220mm")
    add("--core", metavar="L", help="drill an upright hole of this diameter")
    add("--sheet", metavar="L", help="the thickness of stacked slices, for an SVG")


def _study_options(add: Any) -> None:
    add("--cage", metavar="NAME|FILE", help=f"{_CAGES}, or an OBJ, PLY, OFF, STL or GLB file")
    add("--levels", type=int, metavar="N", help="default: what gives about 400,000 quads")
    add("--renderer", choices=("numba", "pyrender"), help="default: numba")
    _boundary(add)
    add("--sets", type=int, metavar="N", help="sets of weights to blend along an axis")
    add("--axis", choices=("x", "y", "z"), help="the axis of the sets (default: up)")
    add("--up", choices=("y", "z"), help="a cage file's up axis (default: its format's)")
    add("--triangles", choices=("keep", "join"), help="default: join into polygons in STL and GLB")
    add("--taste-from", metavar="STUDY", help="start from that study's judge")


def _search_options(add: Any) -> None:
    add("--time", metavar="T", help="search this long, as in 8h or 90m (default: 90s)")
    add("--until", metavar="HH:MM", help="search until this time of day")
    add("--evaluations", type=int, metavar="N", help="try this many forms")
    add("--from", dest="start", metavar="FORM", help="start from this id or recipe")
    add(
        "--hold",
        action="append",
        metavar="WHAT",
        help="keep as at the start: 1-3, edge_blend, 2.edge_blend",
    )
    add(
        "--require",
        action="append",
        metavar="RULE",
        help='winners must obey it, as in "convexity<0.7"',
    )
    add("--size", help="the longest side for rules on width, height, volume and neck, as in 200mm")
    add("--like", metavar="PICTURE", help="pull toward this picture's texture")
    add(
        "--like-share",
        type=float,
        metavar="S",
        help="its share against the judge, up to 1 (default: 0.8)",
    )
    add("--climbs", type=int, metavar="N", help="climbs side by side (default: twice the cores)")
    _judge(add)
    _seed(add)
    _crew(add)


def _boundary(add: Any) -> None:
    add(
        "--boundary",
        choices=("free", "corners", "fixed"),
        help="fixed keeps an open cage's rim in place",
    )


def _crew(add: Any) -> None:
    add("--workers", type=int, metavar="N", help="default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="work on a Dask cluster")


def _judge(add: Any) -> None:
    add("--judge", type=int, metavar="N", help="use this judge instead of the current one")


def _seed(add: Any) -> None:
    add("--seed", type=int, metavar="N", help="default: the seed in study.toml")

"""What every format's reader returns, and the checks and messages that they share."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from ...geometry.cage import MAX_CAGE_FACES, Up
from ...geometry.manifold import MAX_COORDINATE
from ...geometry.polygons import Faces, Points
from ..textfile import decoded

MAX_FILE_BYTES = 100_000_000
# Each of a cage's quads may be stored as two triangles.
MAX_FILE_FACES = 2 * MAX_CAGE_FACES
MAX_FILE_VERTICES = 1_000_000
AGAIN = "export it again"  # the remedy that ends most messages
PADDING = "\0\x1a"  # which some programs end a file with

Piece = tuple[Points, Faces]  # one of a file's objects


class Tag(NamedTuple):
    """A crease on an edge or a lock on a vertex, by the file's own vertex numbers."""

    line: int
    vertices: tuple[int, ...]
    sharpness: float


class Content(NamedTuple):
    """What a file holds, before repairing. `parts` numbers each face's object."""

    vertices: NDArray[np.float64]
    faces: Faces
    parts: Sequence[int] | None = None
    up: Up = "z"
    error_if_open: str | None = None  # for a file that seems cut short; a closed mesh is whole
    tags: Sequence[Tag] = ()
    groups: Sequence[str] = ()  # the name of each face's group, which may be empty
    objects: Sequence[str] = ()  # and of its object
    only_triangles: bool = False  # whether the format or the writer could not have kept polygons
    note: str | None = None  # for the user


def placed(matrix: NDArray[Any], vertices: Points, faces: Faces) -> Piece:
    """Under a 4 × 4 transform, which may mirror it."""
    if np.linalg.det(matrix) < 0:
        faces = [face[:1] + face[:0:-1] for face in faces]
    return vertices @ matrix[:3, :3].T + matrix[:3, 3], faces


def joined(pieces: Iterable[Piece], up: Up, *, only_triangles: bool = True) -> Content:
    """Several objects as one mesh."""
    blocks, start = [np.empty((0, 3))], 0
    faces: Faces = []
    parts: list[int] = []
    for part, (vertices, own) in enumerate(pieces):
        if own and not 0 <= min(map(min, own)) <= max(map(max, own)) < len(vertices):
            raise VenustasError(f"a face names a vertex that its object lacks; {AGAIN}")
        faces += [[start + k for k in face] for face in own] if start else own
        parts += [part] * len(own)
        blocks.append(vertices)
        check_count(max(len(faces), part), start := start + len(vertices))
    return Content(np.vstack(blocks), faces, parts, up, only_triangles=only_triangles)


@contextmanager
def damage_reported() -> Iterator[None]:
    """A damaged tree of objects can fail with any kind of exception."""
    try:
        with np.errstate(all="ignore"):
            yield
    except VenustasError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:80]
        raise VenustasError(f"the mesh in the file is damaged ({reason}); {AGAIN}") from None


def check_count(faces: int, vertices: int = 0) -> None:
    """Refuse a dense file before the slow work of parsing and repairing it."""
    if faces > MAX_FILE_FACES:
        raise VenustasError(
            f"the file has {faces:,} faces and a cage's limit is {MAX_CAGE_FACES:,}; "
            "decimate it first"
        )
    if vertices > MAX_FILE_VERTICES:
        raise VenustasError(
            f"the file has {vertices:,} vertices and the limit is {MAX_FILE_VERTICES:,}; "
            "export a coarse polygon mesh"
        )


def text_of(data: bytes) -> str:
    return decoded(data)[0].rstrip(PADDING)


def not_a(kind: str) -> VenustasError:
    return VenustasError(f"this does not begin like {kind} file; check its suffix, or {AGAIN}")


def cut_short(where: str) -> VenustasError:
    return VenustasError(f"the file is cut short {where}; copy or {AGAIN}")


def bad_line(number: int, words: Sequence[str], expected: str) -> VenustasError:
    return VenustasError(
        f"line {number}: expected {expected}, not {' '.join(words)[:50]!r}; correct it, or {AGAIN}"
    )


def statements(text: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each statement's line number and words. A backslash continues a line."""
    held = ""
    for number, line in enumerate(io.StringIO(text, newline=None), first_line):
        line = held + line.partition("#")[0].rstrip().strip(PADDING).rstrip()
        held = line[:-1] + " " if line.endswith("\\") else ""
        if not held and line:
            yield number, line.split()
    if held:
        raise cut_short(f"after the backslash on line {number}")


def position(number: int, words: Sequence[str]) -> tuple[float, float, float]:
    """The point that the words of line `number` begin with."""
    try:
        x, y, z = map(float, words[:3])
        if abs(x) + abs(y) + abs(z) < MAX_COORDINATE:
            return x, y, z
    except ValueError:
        pass
    raise bad_line(number, words, "three finite numbers with decimal points")


def is_count(word: str) -> bool:
    return word.isdecimal() and len(word) < 12


def counted(
    lines: Iterator[tuple[int, list[str]]], count: int, noun: str, *, is_last: bool = False
) -> list[tuple[int, list[str]]]:
    """The next `count` statements, each of which holds one `noun`.

    Faces that end a file are all taken, since writers leave their count at 0 or too low.
    """
    taken = list(islice(lines, MAX_FILE_FACES + 1 if is_last and noun == "face" else count))
    if len(taken) < count:
        raise cut_short(f"at {noun} {len(taken) + 1} of {count}")
    return taken

"""What every format's reader returns, and the checks and messages that they share."""

import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import VenustasError
from ...geometry.cage import MAX_CAGE_FACES, Up
from ...geometry.manifold import MAX_COORDINATE
from ...geometry.polygons import Faces

# Each of a cage's quads may be stored as two triangles.
MAX_FILE_FACES = 2 * MAX_CAGE_FACES
MAX_FILE_VERTICES = 1_000_000
AGAIN = "export it again"  # the remedy that ends most messages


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
    """Only names and comments can be outside ASCII, and a wrong letter there does no harm."""
    return data.decode("utf-8-sig", errors="replace")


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
        line = held + line.partition("#")[0].rstrip()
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
    lines: Iterator[tuple[int, list[str]]], count: int, noun: str
) -> list[tuple[int, list[str]]]:
    """The next `count` statements, each of which holds one `noun`."""
    taken = list(islice(lines, count))
    if len(taken) < count:
        raise cut_short(f"at {noun} {len(taken) + 1} of {count}")
    return taken


def check_ended(lines: Iterator[tuple[int, list[str]]]) -> None:
    for number, words in lines:
        raise bad_line(number, words, "the end of the file, by the counts in its header")

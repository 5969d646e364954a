"""PLY, as text or binary, with faces of any size."""

import io
import re
import struct
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...errors import VenustasError
from .content import (
    AGAIN,
    PADDING,
    Content,
    bad_line,
    check_count,
    counted,
    cut_short,
    is_count,
    not_a,
    statements,
    text_of,
)

_PLY_CODES = {
    name: code
    for names in (
        "char uchar short ushort int uint float double",
        "int8 uint8 int16 uint16 int32 uint32 float32 float64",
    )
    for name, code in zip(names.split(), "bBhHiIfd", strict=True)
}
_PLY_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_TOO_LONG = f"the file goes on past the counts in its header; {AGAIN}"


class _PlyElement(NamedTuple):
    """`properties` holds each one's struct code, after its count's code if it is a list."""

    name: str
    rows: int
    properties: dict[str, str]

    def row(self, take: Callable[[str, int], Sequence[Any]]) -> list[Any]:
        return [
            take(codes[1], take(codes[0], 1)[0]) if codes[1:] else take(codes, 1)[0]
            for codes in self.properties.values()
        ]


def read_ply(data: bytes) -> Content:
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):  # text throughout, saved by an editor
        data = text_of(data).encode()
    if data[:10].removeprefix(BOM_UTF8).lower().split()[:1] != [b"ply"]:
        raise not_a("a PLY")
    end = re.search(rb"[\r\n]end_header[ \t]*(\r\n|\n|\r)", data)
    if not end:
        raise cut_short("in its header")
    header, body = text_of(data[: end.end()]), data[end.end() :]
    order, elements = _ply_header(header)
    rows = {element.name: element.rows for element in elements}
    check_count(rows.get("face", 0), rows.get("vertex", 0))
    if order:
        tables = _binary_tables(body, elements, order)
    else:
        tables = _ascii_tables(statements(text_of(body), len(header.splitlines()) + 1), elements)
    columns = {
        (element.name, name, len(codes) > 1): [row[k] for row in table]
        for element, table in zip(elements, tables, strict=True)
        for k, (name, codes) in enumerate(element.properties.items())
    }
    if any(("vertex", axis, False) not in columns for axis in "xyz"):
        raise VenustasError(f"the header gives the vertices no x, y and z; {AGAIN}")
    vertices = np.array([columns["vertex", axis, False] for axis in "xyz"], np.float64).T
    faces = columns.get(
        ("face", "vertex_indices", True), columns.get(("face", "vertex_index", True))
    )
    return Content(vertices, [list(face) for face in faces or []])


def _ply_header(header: str) -> tuple[str, list[_PlyElement]]:
    """The byte order, which is empty for text, and the elements."""
    order, elements = "", []
    for number, line in enumerate(io.StringIO(header, newline=None), 1):
        match line.split():
            case ["format", kind, _] if kind in _PLY_BYTE_ORDERS:
                order = _PLY_BYTE_ORDERS[kind]
            case ["element", name, count] if is_count(count):
                elements.append(_PlyElement(name, int(count), {}))
            case ["property", "list", *types, name] | ["property", *types, name] if (
                elements and len(types) in (1, 2) and all(kind in _PLY_CODES for kind in types)
            ):
                codes = "".join(_PLY_CODES[kind] for kind in types)
                if name.startswith("vertex_ind") and set(codes) & set("fd"):
                    raise bad_line(number, line.split(), "a list of integers")
                elements[-1].properties[name] = codes
            case ["format" | "element" | "property", *_]:
                raise bad_line(number, line.split(), "a line of a PLY header")
    return order, [element for element in elements if element.properties]


def _ascii_tables(
    lines: Iterator[tuple[int, list[str]]], elements: list[_PlyElement]
) -> Iterator[list[list[Any]]]:
    def take(code: str, count: int) -> list[Any]:
        values = list(map(float if code in "fd" else int, islice(rest, count)))
        if len(values) < count:
            raise ValueError
        return values

    for element in elements:
        table, is_last = [], element is elements[-1]
        for number, words in counted(lines, element.rows, element.name, is_last=is_last):
            rest = iter(words)
            try:
                table.append(element.row(take))  # some writers add colours that they never declare
            except ValueError:
                raise bad_line(number, words, f"a {element.name} as the header gives it") from None
        yield table
    for number, words in lines:
        raise bad_line(number, words, "the end of the file, by the counts in its header")


def _binary_tables(
    body: bytes, elements: list[_PlyElement], order: str
) -> Iterator[list[list[Any]]]:
    stream, end = io.BytesIO(body), len(body.rstrip(PADDING.encode() + b"\r\n\t "))

    def take(code: str, count: int) -> tuple[Any, ...]:
        layout = f"{order}{count}{code}"
        return struct.unpack(layout, stream.read(struct.calcsize(layout)))

    for element in elements:
        table: list[list[Any]] = []
        try:
            goes_on = element.name == "face" and element is elements[-1]
            while len(table) < element.rows or (goes_on and stream.tell() < end):
                table.append(element.row(take))
                check_count(len(table) * goes_on)
        except struct.error:
            if len(table) >= element.rows > 0:
                raise VenustasError(_TOO_LONG) from None
            raise cut_short(f"at {element.name} {len(table) + 1} of {element.rows}") from None
        yield table
    if stream.tell() < end:
        raise VenustasError(_TOO_LONG)

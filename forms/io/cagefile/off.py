"""The Object File Format."""

import re

import numpy as np

from .content import (
    Content,
    bad_line,
    check_count,
    counted,
    is_count,
    not_a,
    position,
    statements,
    text_of,
)


def read_off(data: bytes) -> Content:
    lines = statements(text_of(data))
    number, words = next(lines, (1, []))
    header = re.fullmatch(r"(?:ST)?C?N?OFF\s*(.*)", " ".join(words))
    if not header:
        raise not_a("an OFF")
    if not (words := header[1].split()):
        number, words = next(lines, (number, []))
    if len(words) < 2 or not all(map(is_count, words[:2])):
        raise bad_line(number, words, "the counts of vertices and faces")
    vertex_count, face_count = map(int, words[:2])
    check_count(face_count, vertex_count)
    vertices = [position(*line) for line in counted(lines, vertex_count, "vertex")]
    faces = []
    for number, (size, *words) in counted(lines, face_count, "face", is_last=True):
        corners = words[: int(size)] if is_count(size) else []
        if not corners or len(corners) < int(size) or not all(map(is_count, corners)):
            raise bad_line(number, [size, *words], "a count and that many vertex numbers")
        faces.append(list(map(int, corners)))
    return Content(np.array(vertices).reshape(-1, 3), faces)

"""A part's number and an arrow as single strokes, which every cutter engraves without a font."""

import numpy as np

from .parts import Line

# Strokes through points on a grid 4 wide and 8 high; each pair of digits is an x and a y.
_GLYPHS = {
    "0": "10 01 07 18 38 47 41 30 10",
    "1": "16 28 20",
    "2": "07 18 38 47 45 00 40",
    "3": "07 18 38 47 45 34 24,34 43 41 30 10 01",
    "4": "30 38 02 42",
    "5": "48 08 05 35 44 41 30 10 01",
    "6": "38 18 07 01 10 30 41 44 35 05",
    "7": "08 48 10",
    "8": "14 05 07 18 38 47 45 34 14 03 01 10 30 41 43 34",
    "9": "10 30 41 47 38 18 07 04 13 43",
    "-": "14 34",
    "^": "20 28,05 28 45",
}
_ADVANCE, _HEIGHT = 6, 8


def label(name: str) -> list[Line]:
    """One unit high and centred on the origin. Its arrow points along +y."""
    text = "^" + name
    middle = np.array([_ADVANCE * len(text) - 2, _HEIGHT]) / 2
    return [
        (
            np.array([[_ADVANCE * k + int(x), int(y)] for x, y in map(tuple, stroke.split())])
            - middle
        )
        / _HEIGHT
        for k, letter in enumerate(text)
        for stroke in _GLYPHS[letter].split(",")
    ]

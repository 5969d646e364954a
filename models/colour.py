"""What a judge makes of users' own pictures: the teacher's features, with what those leave out.

The teacher was trained to answer alike when colours are changed and pictures are flipped, so it is
nearly blind to palette and to symmetry. People are not.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage.color import rgb2lab

from .arrays import Floats
from .teacher import Teacher

# Each part's scale beside the teacher's features, in which two unlike photographs lie 60 apart.
_PALETTE, _PATTERN = 1.2, 16.0
_HUES = np.exp(2j * np.pi * np.arange(8) / 8)


class ColourNetwork:
    """It keeps no weights of its own: the teacher's are fetched by name."""

    def __init__(self) -> None:
        self.weights: dict[str, NDArray[Any]] = {}
        self._teacher = Teacher()

    def features(self, colours: NDArray[np.uint8]) -> NDArray[np.float32]:
        """From (n, rows, columns, 3), as `teacher_input` gives them."""
        labs = (rgb2lab(one[::2, ::2] // 2 + one[1::2, 1::2] // 2) for one in colours)
        own = [np.append(_PALETTE * _palette(lab), _PATTERN * _pattern(lab)) for lab in labs]
        return np.hstack([self._teacher.features(colours), own], dtype=np.float32)


def _palette(lab: Floats) -> Floats:
    """The mean colour, its spread, and how much there is of each hue, in the units of CIELAB."""
    tints = (lab[..., 1] + 1j * lab[..., 2]).ravel()
    hues = np.maximum((tints[:, None] / _HUES).real - 0.7 * np.abs(tints[:, None]), 0)
    means, spreads = lab.mean(axis=(0, 1)), lab.std(axis=(0, 1))
    return np.concatenate([means * [0.5, 1, 1], 0.5 * spreads, 2 * hues.mean(axis=0)])


def _pattern(lab: Floats) -> Floats:
    """How alike a picture is to its mirror images, and how busy it is at four scales."""
    light = lab[..., 0] - lab[..., 0].mean()
    power = (light**2).mean() + 1
    parts = [(light * turned).mean() / power for turned in (light[::-1], light[:, ::-1])]
    for step in (1, 2, 4, 8):
        changes = (
            light[step:, step:] - light[:-step, step:],
            light[step:, step:] - light[step:, :-step],
        )
        parts.append(np.abs(changes).mean() / np.sqrt(power) * 2 / np.sqrt(step))
    return np.array(parts)

"""Undecorated forms whose measures are known."""

from itertools import product

import numpy as np

from venustas.forms.geometry.boundary import Boundary
from venustas.forms.geometry.cage import Cage
from venustas.forms.recipes.recipe import Recipe


def plain(cage, levels=4, boundary=Boundary.FREE):
    return Recipe(cage, np.zeros((1, levels, 7)), boundary)


def turned(profile, up="z"):
    """A body of revolution about z, from (radius, height) pairs, with open ends."""
    angles = np.arange(16) * np.pi / 8
    points = [(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angles]
    steps = ((0, 0), (0, 1), (1, 1), (1, 0))
    faces = [
        [(i + di) * 16 + (j + dj) % 16 for di, dj in steps]
        for i, j in product(range(len(profile) - 1), range(16))
    ]
    return plain(Cage.checked(points, faces, up), 3, Boundary.FIXED)


def dumbbell(neck, top=15):
    """100 mm tall, with its neck from 45 to 55."""
    rod = [(neck / 2, z) for z in (44, 45, 55, 56)]
    return turned([(15, 0), (15, 40), (15, 43), *rod, (top, 57), (top, 60), (top, 100)])


DRUM = turned([(20, 0), (20, 30), (20, 60)])

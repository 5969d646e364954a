"""A study's standing votes as the arrays that the models take."""

import json
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .folder import Folder
from .models.pairs import Pairs
from .votes import CHOSEN_SOURCES

_CHUNK = 2000  # votes read at a time, so that a long read never holds up a new one
_WON = {"left": 1.0, "tie": 0.5, "right": 0.0}
# Whole columns, since an object for each of many votes makes Python's collector stall the server.
_QUERY = """SELECT json_group_array(left), json_group_array(right), json_group_array(winner),
        json_group_array(source), json_group_array(voter)
    FROM (SELECT * FROM standing_votes WHERE number > ? AND number <= ? ORDER BY number)"""


class Tally(NamedTuple):
    forms: list[str]  # all of the study's, by their numbers in `pairs`
    pairs: Pairs  # oldest first
    voters: NDArray[Any]  # each vote's


def tally(folder: Folder) -> Tally:
    # The forms are read second, so that they include every one that these votes name.
    last, forms = folder.db.value("SELECT max(number) FROM votes") or 0, folder.ids()
    number, chunks = {form: k for k, form in enumerate(forms)}, []
    for k in range(0, last + 1, _CHUNK):
        (columns,) = folder.db.rows(_QUERY, k, min(k + _CHUNK, last))
        left, right, winners, sources, voters = map(json.loads, columns)
        chunks.append(
            (
                np.array([number[form] for form in left], np.int64),
                np.array([number[form] for form in right], np.int64),
                np.array([_WON[winner] for winner in winners], np.float64),
                np.array([source not in CHOSEN_SOURCES for source in sources], bool),
                np.array(voters, object),
            )
        )
    *arrays, voters = map(np.concatenate, zip(*chunks, strict=True))
    return Tally(forms, Pairs(*arrays), voters)

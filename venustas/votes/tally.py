"""A study's standing votes as the arrays that the models take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..models.pairs import Pairs
from ..store.folder import Folder
from ..store.votes import CHOSEN_SOURCES

_WON = {"left": 1.0, "tie": 0.5, "right": 0.0}


class Tally(NamedTuple):
    forms: list[str]  # all of the study's, by their numbers in `pairs`
    pairs: Pairs  # oldest first
    voters: NDArray[Any]  # each vote's voter, by their key


def tally(folder: Folder) -> Tally:
    # The forms are read second, so that they include every one that these votes name.
    columns, forms = folder.votes.standing_columns(), folder.forms.ids()
    number = {form: k for k, form in enumerate(forms)}
    chunks = [
        (
            np.array([number[form] for form in chunk.left], np.int64),
            np.array([number[form] for form in chunk.right], np.int64),
            np.array([_WON[winner] for winner in chunk.winner], np.float64),
            np.array([source not in CHOSEN_SOURCES for source in chunk.source], bool),
            np.array(chunk.voter_key, object),
        )
        for chunk in columns
    ]
    *arrays, voters = map(np.concatenate, zip(*chunks, strict=True))
    return Tally(forms, Pairs(*arrays), voters)

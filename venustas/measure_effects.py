"""Which measures predict a study's votes."""

import threading

import numpy as np

from .folder import IS_REFERENCE, Folder
from .forms.measures import MEASURES
from .listing import MIN_VOTES, Record
from .measuring import measures_of
from .models.regression import Effect, explained_share, regress, standardised
from .starter import starter_votes
from .tally import tally

_MOST_VOTES = 20_000  # the latest; more would only make a slow regression name trifles
_CONSTANT = 0.005  # a measure that varies less is set by the camera, not by the form


def measure_effects(
    folder: Folder, judge: Record, rng: np.random.Generator, stop: threading.Event | None
) -> Record:
    forms, pairs, voters = tally(folder)
    if judge["voter"] is not None:
        pairs = pairs[voters == judge["voter"]]
    is_real = judge["taste"] == "votes" or int((pairs.won != 0.5).sum()) >= MIN_VOTES
    if is_real and len(pairs):
        pairs = pairs[-_MOST_VOTES:]
    elif judge["taste"] == "starter":
        forms, pairs = folder.ids(IS_REFERENCE), starter_votes(folder, rng)
    else:
        nothing: Record = {"named": [], "others": [], "constant": []}
        return {"votes": 0, "simulated": False, **nothing, "r2": None, "held_out_r2": None}

    voted, pairs = pairs.compacted()
    values = measures_of(folder, [forms[k] for k in voted], stop)
    varies = values.std(axis=0) > _CONSTANT
    names = [name for name, kept in zip(MEASURES, varies, strict=True) if kept]
    terms = standardised(values[:, varies])
    found = regress(terms, pairs)

    def record(effect: Effect) -> Record:
        described = {"measure": names[effect.measure], "curved": effect.is_curved}
        return described | {"effect": effect.size, "interval": list(effect.interval)}

    return {
        "votes": len(pairs),
        "simulated": not is_real,
        "named": list(map(record, found.named)),
        "others": list(map(record, found.others)),
        "constant": [name for name in MEASURES if name not in names],
        **dict(zip(("r2", "held_out_r2"), explained_share(terms, pairs, rng), strict=True)),
    }

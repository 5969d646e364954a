"""Judges in a study: kept by number as arrays plus JSON, with their scores for every form."""

import json
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from .cache import cached
from .files import replacing, write_file
from .folder import Folder
from .forms.errors import VenustasError
from .listing import required_judge
from .models.head import Assessment
from .models.judge import Judge, features_of
from .models.network import Network
from .models.pairs import Floats

_CARRIED = "carried"


def load_judge(folder: Folder, number: int) -> Judge:
    return _read(_path(folder, number))


def carried_judge(folder: Folder) -> Judge | None:
    """The judge that `init --taste-from` brought along."""
    path = _path(folder, _CARRIED)
    return _read(path) if path.exists() else None


def carry_taste(source: Folder, target: Folder) -> None:
    summary = required_judge(source)
    if summary["taste"] == "starter":
        raise VenustasError(f"{source.path} has only the starter taste; vote and train there first")
    if summary["input"] != "picture":
        raise VenustasError(
            f"only a picture judge carries over; run `venustas train` on {source.path}"
        )
    write_file(_path(target, _CARRIED), _path(source, summary["judge"]).read_bytes())


def store_judge(
    folder: Folder, judge: Judge, summary: dict[str, Any], forms: list[str], scores: Assessment
) -> int:
    """Keep a judge as the newest, which makes it the current one. Returns its number."""
    text = json.dumps(summary | {"view": folder.settings.lasting()})
    with folder.db.writing() as db:
        number = db.execute("INSERT INTO judges (summary) VALUES (?)", (text,)).lastrowid or 0
        with replacing(_path(folder, number)) as file:
            np.savez(file, allow_pickle=False, **judge.to_arrays())
        write_file(_path(folder, number).with_suffix(".json"), text + "\n")
        _store_scores(folder, number, forms, scores)
    return number


def form_features(folder: Folder, network: Network | None, forms: list[str]) -> Floats:
    """What a network makes of stored forms. It loads TensorFlow only for those new to it."""
    if network is None:
        return features_of(None, folder.inputs(forms, "weights"))
    return cached(
        folder,
        f"{network.kind}-features",
        forms,
        lambda missing: network.features(folder.inputs(missing, network.kind)),
        [zlib.crc32(array.tobytes()) for array in network.weights.values()],
    )


def score_new_forms(folder: Folder, number: int) -> None:
    """Score the forms that arrived after that judge was trained."""
    forms = folder.ids(f"id NOT IN (SELECT form FROM scores WHERE judge = {number:d})")
    if forms:
        judge = load_judge(folder, number)
        scores = judge.head.assess(form_features(folder, judge.network, forms))
        _store_scores(folder, number, forms, scores)


def _store_scores(folder: Folder, number: int, forms: list[str], scores: Assessment) -> None:
    columns = scores.score.tolist(), scores.spread.tolist(), scores.is_outside.tolist()
    with folder.db.writing() as db:
        query = f"INSERT OR IGNORE INTO scores VALUES ({number:d}, ?, ?, ?, ?)"
        db.executemany(query, zip(forms, *columns, strict=True))


def _path(folder: Folder, name: int | str) -> Path:
    return folder.path / "judges" / f"{name}.npz"


def _read(path: Path) -> Judge:
    try:
        return _cached(path, path.stat().st_mtime_ns)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise VenustasError(f"{path} cannot be read ({error}); train a new judge") from None


@lru_cache(maxsize=2)
def _cached(path: Path, _changed: int) -> Judge:
    with np.load(path, allow_pickle=False) as arrays:
        return Judge.from_arrays(dict(arrays))

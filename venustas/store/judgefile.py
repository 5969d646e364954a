"""A judge as a NumPy archive of named arrays, with no pickle. The keys are in docs/formats.md."""

from dataclasses import asdict, fields
from functools import lru_cache
from pathlib import Path
from typing import Any, cast, get_args
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..forms.errors import VenustasError
from ..models.gaussian_process import Prior
from ..models.head import Head
from ..models.inputs import Input
from ..models.judge import Judge, network_for
from ..models.kernel import Kernel, Scaling
from ..models.network import Network
from .documents import check_version
from .files import replacing

FORMAT = 2

Arrays = dict[str, NDArray[Any]]


def write_judge(path: Path, judge: Judge) -> None:
    network = _under("network", judge.network.weights if judge.network else {})
    head = _under("head", _head_arrays(judge.head))
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, format=FORMAT, input=judge.input, **network, **head)


def read_judge(path: Path, remedy: str) -> Judge:
    try:
        return _read(path, path.stat().st_mtime_ns)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        cause = (
            "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read ({error})"
        )
        raise VenustasError(f"{path} {cause}; {remedy}") from None


@lru_cache(maxsize=2)
def _read(path: Path, _changed: int) -> Judge:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    check_version(str(path), int(arrays.get("format", 1)), FORMAT)
    kind, weights = cast(Input, str(arrays["input"])), _within("network", arrays)
    if kind not in get_args(Input):
        raise VenustasError(f"{path} comes from a newer Venustas; upgrade to open it")
    network = Network.of(weights, kind) if weights else network_for(kind)
    return Judge(kind, network, _head(_within("head", arrays)))


def _head_arrays(head: Head) -> dict[str, Any]:
    return {
        **_under("scaling", {"centre": head.scaling.centre, "scale": head.scaling.scale}),
        **_under("kernel", asdict(head.prior.kernel)),
        "inducing_points": head.prior.inducing_points,
        "kernel_means": head.prior.kernel_means,
        "dual_weights": head.dual_weights,
        "variance_reduction": head.variance_reduction,
        "novelty_scale": head.novelty_scale,
        "base_share": head.base_share,
        **_under("base", _head_arrays(head.base) if head.base else {}),
    }


def _head(arrays: Arrays) -> Head:
    kernel = Kernel(**{one.name: float(arrays[f"kernel.{one.name}"]) for one in fields(Kernel)})
    base = _within("base", arrays)
    return Head(
        scaling=Scaling(arrays["scaling.centre"], float(arrays["scaling.scale"])),
        prior=Prior(kernel, arrays["inducing_points"], arrays["kernel_means"]),
        dual_weights=arrays["dual_weights"],
        variance_reduction=arrays["variance_reduction"],
        novelty_scale=float(arrays["novelty_scale"]),
        base=_head(base) if base else None,
        base_share=float(arrays["base_share"]),
    )


def _under(group: str, values: dict[str, Any]) -> dict[str, Any]:
    return {f"{group}.{name}": value for name, value in values.items()}


def _within(group: str, arrays: Arrays) -> Arrays:
    prefix = group + "."
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}

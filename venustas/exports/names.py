"""File names that say what a file is."""

from ..forms.io.meshfile import MESH_SUFFIXES
from ..options import ExportOptions
from .formfiles import real_size
from .kinds import given, kind_of
from .lists import GROUPS


def telling_name(form: str, suffix: str, options: ExportOptions) -> str:
    """Like "f0123456789ab-solid-200mm.stl", for an id or a list's name."""
    kind, size, is_list = kind_of(suffix, options), options.get("size"), form in GROUPS
    words: list[object]
    if kind == "solid":
        words = ["slices" if options.get("sheet") else "pieces" if options.get("bed") else "solid"]
        words += given(options, "hollow", "shell")
    elif kind in ("photo", "film"):
        words = [kind, options.get("material"), *given(options, "close_up", "lit", "figure")]
    elif suffix in MESH_SUFFIXES:
        words = ["grid" if is_list else "mesh", options.get("material")]
    elif suffix == ".json":
        words = ["recipe"]
    else:
        is_maps = suffix == ".npz" or options.get("maps")
        words = ["maps" if is_maps else "sheet" if is_list else "picture"]
    if size is not None and (kind == "solid" or suffix in MESH_SUFFIXES):
        words.append(f"{real_size(str(size)):g}mm")
    return "-".join(map(str, filter(None, [form, *words]))) + suffix

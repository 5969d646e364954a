"""Generate ornate subdivision forms, teach a judge your taste, and search for forms you love.

Only the names here are public. Each loads on first use, so that importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import Job, Study, export, serve
    from .forms.errors import VenustasError
    from .forms.recipes.recipe import Recipe
    from .forms.subdivision.mesh import Mesh, subdivide

__all__ = ["Job", "Mesh", "Recipe", "Study", "VenustasError", "export", "serve", "subdivide"]

_HOMES = {
    "Job": ".api",
    "Mesh": ".forms.subdivision.mesh",
    "Recipe": ".forms.recipes.recipe",
    "Study": ".api",
    "VenustasError": ".forms.errors",
    "export": ".api",
    "serve": ".api",
    "subdivide": ".forms.subdivision.mesh",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__

"""Forms as a client sees them: photos, films and small GLBs. The method is in docs/pictures.md.

    recipe -> model -> set -> exposure -> pixels
             (models)  (staging)  (tracing)  (developing)

Only tracing and developing need the `photo` extra.
"""

from importlib.util import find_spec

from ..errors import VenustasError


def require_renderer() -> None:
    if not (find_spec("mitsuba") and find_spec("pyoidn")):
        raise VenustasError(
            "photos need the path tracer; install Venustas with its photo extra, as in "
            "`pip install '.[photo]'` in its folder"
        )

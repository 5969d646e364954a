"""What a form brings along: an element's size, a vessel's shell, a column's bore, and a foot."""

from dataclasses import replace

from ..elements.tile import Tile
from ..elements.turned import Turned
from ..elements.vessels import Shade, Vase
from ..errors import VenustasError
from ..geometry.cage import Cage
from ..recipes.recipe import Recipe
from ..subdivision.mesh import subdivide
from .closing import ClosedSurface, closed_surface
from .options import SolidOptions
from .standing import with_foot, with_pads

_SHELL = 2.0  # mm
_SHELL_SHARES = 1 / 200, 1 / 25  # of the size: a default shell stays between these


def surface_for(recipe: Recipe, options: SolidOptions) -> ClosedSurface:
    """With a foot or pads if it needs them. An element has its own base, and a vessel a floor."""
    is_shell = bool(options.shell)
    surface = closed_surface(recipe, subdivide(recipe), is_shell=is_shell)
    if not options.stands or recipe.cage.element or options.foot or surface.brim is not None:
        return surface
    if not (options.core or surface.is_relief or (is_shell and not surface.is_pierced)):
        surface = with_foot(surface)
    if surface.has_foot or options.sheet:
        return surface
    return with_pads(surface, options.size, is_shell=is_shell)


def suited(options: SolidOptions, cage: Cage) -> SolidOptions:
    """With the cage's own defaults, where the options give none."""
    element = cage.element
    if element is None:
        return options
    size = options.size or element.size
    options = replace(options, size=size)
    if isinstance(element, Tile) and (options.shell or options.foot):
        raise VenustasError("a tile lies on its flat, solid backing; leave shell and foot out")
    if isinstance(element, Tile) and element.castable and options.hollow:
        raise VenustasError("a tile with no undercuts can have no cavity; leave hollow out")
    if isinstance(element, Vase | Shade) and options.shell is None:
        if options.hollow:
            raise VenustasError(
                f"hollow would give a {element.kind} a lid; set its wall with --shell instead"
            )
        thinnest, thickest = (size * share for share in _SHELL_SHARES)
        shell = max(min(max(_SHELL, thinnest), thickest), options.min_wall or 0)
        return replace(options, shell=float(f"{shell:.4g}"))
    if isinstance(element, Turned) and element.bore and not (options.core or options.shell):
        return replace(options, core=element.bore * size / element.size)
    return options

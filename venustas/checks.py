"""Holding the arguments of public calls to their annotations, so that a wrong one gets one line.

pydantic would take longer to load than `status` takes to run, and would have to load `Recipe`.
"""

import inspect
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache, wraps
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from .forms.errors import VenustasError

P = ParamSpec("P")
R = TypeVar("R")


class Recipe:
    """Stands for the real class in annotations, since that one loads Numba."""


_DESCRIPTIONS: dict[Any, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    PathLike: "a path",
    Recipe: "a Recipe",
    Sequence: "a list of text",
    tuple: "a list of lengths",
    list: "a list of lengths",
    Callable: "a function",
}


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Check the arguments, turn NumPy's numbers into Python's, and explain a fit that fails."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: P.args, **keywords: P.kwargs) -> R:
        try:
            bound, hints = signature.bind(*args, **keywords), annotations_of(function)
        except TypeError as error:
            raise VenustasError(f"{function.__name__}: {error}") from None
        for name, value in bound.arguments.items():
            kind = signature.parameters[name].kind
            if kind is inspect.Parameter.VAR_KEYWORD:
                bound.arguments[name] = _keywords(value, annotations_of(get_args(hints[name])[0]))
            elif kind is inspect.Parameter.VAR_POSITIONAL:
                bound.arguments[name] = tuple(_checked(name, one, hints[name]) for one in value)
            elif name in hints:
                bound.arguments[name] = _checked(name, value, hints[name])
        try:
            return function(*bound.args, **bound.kwargs)
        except np.linalg.LinAlgError as error:
            raise fit_failure(error) from error

    return checked


def fit_failure(error: Exception) -> VenustasError:
    return VenustasError(
        f"the votes could not be fitted ({error}); no vote or judge was changed: "
        "cast a few more votes, and try again"
    )


@cache
def annotations_of(owner: Any, *, with_help: bool = False) -> dict[str, Any]:
    return get_type_hints(owner, localns={"Recipe": Recipe}, include_extras=with_help)


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The members of a union, or the hint alone."""
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def checked_seed(seed: int | None) -> int | None:
    if seed is not None and not 0 <= seed < 2**63:
        raise VenustasError(f"a seed is a whole number from 0 to 2^63 - 1, not {seed}")
    return seed


def _keywords(given: dict[str, Any], hints: dict[str, Any]) -> dict[str, Any]:
    for name in given.keys() - hints.keys():
        known = get_close_matches(name, hints) or hints
        raise VenustasError(f"unknown option {name!r}; try {', '.join(known)}")
    return {name: _checked(name, value, hints[name]) for name, value in given.items()}


def _checked(name: str, value: Any, hint: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if _fits(value, hint):
        return value
    kinds = [one for one in alternatives(hint) if one is not NoneType]
    if get_origin(kinds[0]) is Literal:
        expected = f"one of {', '.join(get_args(kinds[0]))}"
    else:
        expected = " or ".join(dict.fromkeys(_DESCRIPTIONS[get_origin(k) or k] for k in kinds))
    raise VenustasError(f"{name} must be {expected}, not {value!r:.60}")


def _fits(value: Any, hint: Any) -> bool:
    origin, members = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(_fits(value, member) for member in members)
    if origin is Literal:
        return isinstance(value, str) and value in members
    if origin in (Sequence, tuple, list):
        return isinstance(value, origin) and all(_fits(one, members[0]) for one in value)
    if origin in (int, float):
        return isinstance(value, Integral if origin is int else Real) and not isinstance(
            value, bool
        )
    if origin is Recipe:
        return any(kind.__name__ == "Recipe" for kind in type(value).__mro__)
    return isinstance(value, int if origin is bool else origin)

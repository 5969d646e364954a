"""The commands' options as the fields of a page, and what was typed into those as options.

Both come from the definitions in options.py, as the command line's flags do.
"""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import Field as Constraint

from ..checks import alternatives, annotations_of
from ..forms.errors import VenustasError

Token = Annotated[str, Constraint(pattern=r"^[a-z][a-z0-9-]{0,63}$")]  # spreadsheets leave it alone
_Text = Annotated[str, Constraint(max_length=200)]
Typed = dict[str, _Text | list[_Text]]  # by the options' names


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    hint: str
    default: str  # what holds while it is empty, in words
    is_switch: bool
    choices: tuple[str, ...]


def fields_of(
    options: type, names: Sequence[str], words: Mapping[str, tuple[str, str]]
) -> list[Field]:
    """`words` gives a label and a hint, where the option's name and help would not do."""
    hints, found = annotations_of(options, with_help=True), []
    for name in names:
        hint, shown = get_args(hints[name])
        kind = alternatives(hint)[0]
        label, text = words.get(name, (name.replace("_", " ").capitalize(), shown.text))
        parts = re.fullmatch(r"(.*?) ?(?:\(default: (.*)\)|^default: (.*))?", text)
        assert parts is not None
        choices = get_args(kind) if get_origin(kind) is Literal else ()
        default = parts[2] or parts[3] or ""
        found.append(Field(name, label, parts[1], default, kind is bool, choices))
    return found


def options_from(options: type, typed: Typed, offered: Collection[str]) -> Any:
    """Only what the page offers is read, so that no option which names a file gets through."""
    hints, found = annotations_of(options), {}
    for name, text in typed.items():
        if name not in offered:
            raise VenustasError(f"this page has no option {name!r:.40}; reload it")
        if text := text.strip() if isinstance(text, str) else text:
            found[name] = _value(name.replace("_", " "), alternatives(hints[name])[0], text)
    return found


def _value(name: str, kind: Any, text: str | list[str]) -> Any:
    if get_origin(kind) is Sequence:
        return [text] if isinstance(text, str) else text
    if not isinstance(text, str):
        raise VenustasError(f"{name} takes one value")
    if get_origin(kind) is Literal and text not in get_args(kind):
        raise VenustasError(f"{name} must be one of {', '.join(get_args(kind))}, not {text!r:.40}")
    if kind not in (int, float):
        return True if kind is bool else text
    try:
        if math.isfinite(number := kind(text)):
            return number
    except (ValueError, OverflowError):
        pass
    wanted = "a whole number, such as 12" if kind is int else "a number, such as 0.5"
    raise VenustasError(f"{name} must be {wanted}, not {text!r:.40}")

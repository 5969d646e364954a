"""What a judge can be given to look at. This loads no heavy library."""

from typing import Literal

Input = Literal["picture", "maps", "weights", "detail", "colour"]

SEEN: dict[Input, str] = {
    "detail": "the picture in grey, at a quarter of its size",
    "colour": "the picture in colour",
    "picture": "the picture in grey, at an eighth of its size",
    "maps": "the maps",
    "weights": "the weights",
}
# Those that need only a picture, and no recipe.
OF_PICTURES: tuple[Input, ...] = ("picture", "detail", "colour")

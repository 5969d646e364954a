"""Picture files: PNGs that carry their recipe, contact sheets, and anyone's own pictures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, PngImagePlugin

from ..errors import VenustasError

BACKGROUND = 22  # the grey behind a form, and around a picture that does not fill its frame
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif")
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF")
_RECIPE_KEY = "venustas-recipe"

Pixels = NDArray[np.uint8]


def png_bytes(pixels: Pixels, recipe_text: str | None = None) -> bytes:
    """A PNG of grey or RGB pixels."""
    info, out = PngImagePlugin.PngInfo(), BytesIO()
    if recipe_text is not None:
        info.add_text(_RECIPE_KEY, recipe_text)
    # Run-length matching is several times faster than the default, and as small on these pictures.
    Image.fromarray(pixels).save(out, "PNG", pnginfo=info, compress_type=3)
    return out.getvalue()


def carried_recipe(path: Path) -> str | None:
    """The recipe's text in a picture, if it has one."""
    with _opened(path) as image:
        image.load()  # image editors move the text behind the pixels
        text = image.info.get(_RECIPE_KEY)
    return None if text is None else str(text)


def stored_picture(path: Path) -> Pixels:
    """One of our own PNGs, in grey or RGB as it was written."""
    with _opened(path) as image:
        return np.asarray(image)


def read_picture(path: Path, width: int, height: int) -> Pixels:
    """Any picture as RGB, upright, fitted whole into a frame on the forms' background."""
    with _opened(path) as stored:
        stored.draft(None, (2 * width, 2 * height))
        image = ImageOps.exif_transpose(stored)
        if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip instead of scaling
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        fitted = ImageOps.pad(image.convert("RGBA"), (width, height), Image.Resampling.BICUBIC)
    ground = Image.new("RGBA", (width, height), (BACKGROUND,) * 3)
    return np.asarray(Image.alpha_composite(ground, fitted).convert("RGB"))


def grey(pixels: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(pixels).convert("L"))


def contact_sheet(pictures: Sequence[Pixels]) -> Pixels:
    """Pictures of one size in rows, on a sheet about 3 wide to 2 high."""
    height, width = pictures[0].shape[:2]
    columns = min(len(pictures), round(np.sqrt(1.5 * len(pictures) * height / width)) or 1)
    padded = [*pictures, *[np.full_like(pictures[0], BACKGROUND)] * (-len(pictures) % columns)]
    return np.vstack([np.hstack(padded[k : k + columns]) for k in range(0, len(padded), columns)])


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            yield image
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise VenustasError(f"{path}: this picture cannot be read ({error})") from None

"""Picture files: PNGs that carry their recipe, contact sheets, and anyone's own pictures."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from ..errors import VenustasError

BACKGROUND = 22  # the grey behind a form, and around a picture that does not fill its frame
# Pillow's formats for still pictures. It would hand EPS to Ghostscript, which runs it.
_FORMATS = {
    "PNG": ".png .apng",
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "WEBP": ".webp",
    "TIFF": ".tif .tiff",
    "BMP": ".bmp",
    "GIF": ".gif",
    "AVIF": ".avif",
    "JPEG2000": ".jp2 .j2k .jpf .jpx",
    "PSD": ".psd",
    "PPM": ".ppm .pgm .pbm .pnm .pfm",
    "QOI": ".qoi",
    "DDS": ".dds",
    "SGI": ".sgi",
    "PCX": ".pcx",
    "ICO": ".ico",
    "DIB": ".dib",
    "TGA": ".tga",
}
PICTURE_SUFFIXES = tuple(" ".join(_FORMATS.values()).split())
_RECIPE_KEY = "venustas-recipe"
_MAX_HIGHLIGHT = 4  # in a rendering whose white is 1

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


def is_picture(path: Path) -> bool:
    """Whether a file has a picture's suffix, and begins like a picture that Pillow can read."""
    if path.suffix.lower() in PICTURE_SUFFIXES:
        with suppress(VenustasError), _opened(path):
            return True
    return False


def read_picture(path: Path, width: int, height: int) -> Pixels:
    """Any picture as RGB, upright, fitted whole into a frame on the forms' background."""
    with _opened(path) as stored:
        stored.draft(None, (2 * width, 2 * height))
        image = ImageOps.exif_transpose(stored)
        if image.mode[0] in "IF":  # deep greys, which Pillow would clip instead of scaling
            image = Image.fromarray(_as_bytes(np.asarray(image), getattr(stored, "tag_v2", {})))
        fitted = ImageOps.pad(image.convert("RGBA"), (width, height), Image.Resampling.BICUBIC)
    ground = Image.new("RGBA", (width, height), (BACKGROUND,) * 3)
    return np.asarray(Image.alpha_composite(ground, fitted).convert("RGB"))


def _as_bytes(greys: NDArray[Any], tags: Mapping[int, Any]) -> Pixels:
    """Greys of 16 or 32 bits. Only the values can say what white is in the wider kinds."""
    bits = tags.get(Tag.BitsPerSample, (16,))[0]
    is_signed = tags.get(Tag.SampleFormat, (1,))[0] == 2
    if greys.dtype.kind == "i" and not is_signed:
        greys = greys.view(np.uint32)
    values = np.nan_to_num(greys.astype(np.float64), posinf=0, neginf=0)
    black, white = min(values.min(), 0), values.max()
    if greys.dtype.kind != "f" and (bits <= 16 or 255 < white < 2**16):
        white = 2 ** (min(bits, 16) - (is_signed and bits == 16))
    elif white <= _MAX_HIGHLIGHT:
        white = 1
    elif white <= 255 and (white > _MAX_HIGHLIGHT**2 or greys.dtype.kind != "f"):
        white = 256
    shares = (np.where(greys == np.inf, white, values) - black) / (white - black)
    levels: Pixels = (256 * shares).clip(0, 255).astype(np.uint8)
    return ~levels if tags.get(Tag.PhotometricInterpretation) == 0 else levels


def grey(pixels: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(pixels).convert("L"))


def contact_sheet(pictures: Sequence[Pixels]) -> Pixels:
    """Pictures of one size in rows, on a sheet about 3 wide to 2 high."""
    height, width = pictures[0].shape[:2]
    columns = min(len(pictures), round(np.sqrt(1.5 * len(pictures) * height / width)) or 1)
    padded = [*pictures, *[np.full_like(pictures[0], BACKGROUND)] * (-len(pictures) % columns)]
    return np.vstack([np.hstack(padded[k : k + columns]) for k in range(0, len(padded), columns)])


def _would_be_garbled(image: TiffImageFile) -> bool:
    """Pillow mistakes the layout of two rare kinds of deep TIFF, and says nothing."""
    tags = image.tag_v2
    if tags.get(Tag.Compression, 1) != 1:
        return tags.prefix == b"MM" and image.mode in ("I", "F")
    is_planar = tags.get(Tag.PlanarConfiguration) == 2 and len(image.getbands()) > 1
    return bool(is_planar and tags[Tag.BitsPerSample][0] > 8)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        # Given a name, Pillow maps an uncompressed TIFF into memory, and garbles a rotated one.
        with path.open("rb") as file, Image.open(file, formats=tuple(_FORMATS)) as image:
            if isinstance(image, TiffImageFile) and _would_be_garbled(image):
                raise UnidentifiedImageError
            yield image
    except UnidentifiedImageError:
        raise VenustasError(
            f"{path}: this picture cannot be read (it is damaged, or of a rare kind); "
            "save it as PNG or JPEG"
        ) from None
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise VenustasError(f"{path}: this picture cannot be read ({error})") from None

"""Users' own pictures are read as a viewer shows them, or named."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from venustas import VenustasError
from venustas.forms.io.picturefile import read_picture
from venustas.library.own_pictures import picture_files

GREYS = np.random.default_rng(0).integers(256, size=(8, 16), dtype=np.uint8)
GREYS[0, :2] = 0, 255
DEPTHS = {
    "8 bits": GREYS,
    "16 bits": GREYS * np.uint16(257),
    "floats to 1": (GREYS / 255).astype("f4"),
    "floats to 255": GREYS.astype("f4"),
    "floats to 5,100": GREYS.astype("f4") * 20,
}


def assert_reads_as(path, greys, within=0):
    assert np.abs(read_picture(path, 16, 8) - greys[..., None].astype(int)).max() <= within


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("white", ["minisblack", "miniswhite"])
@pytest.mark.parametrize("depth", DEPTHS)
def test_a_rotated_tiff_of_any_depth(tmp_path, depth, white, compression):
    values = DEPTHS[depth] if white == "minisblack" else DEPTHS[depth].max() - DEPTHS[depth]
    options = {"photometric": white, "compression": compression, "extratags": [(274, "H", 1, 6)]}
    tifffile.imwrite(tmp_path / "a.tif", np.rot90(values), **options)
    assert_reads_as(tmp_path / "a.tif", GREYS, within=1)


def test_highlights_and_gaps_do_not_darken_a_float_picture(tmp_path):
    values, greys = DEPTHS["floats to 1"].copy(), GREYS.copy()
    values[1, :3], greys[1, :3] = (2.5, np.inf, np.nan), (255, 255, 0)
    tifffile.imwrite(tmp_path / "a.tif", values)
    assert_reads_as(tmp_path / "a.tif", greys)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (DEPTHS["floats to 1"], {"byteorder": ">", "compression": "zlib"}),
        (np.stack([DEPTHS["16 bits"]] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
    ],
)
def test_a_tiff_that_pillow_would_garble_is_refused(tmp_path, values, options):
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    with pytest.raises(VenustasError, match=r"a\.tif: .* save it as PNG"):
        read_picture(tmp_path / "a.tif", 16, 8)


def test_a_folders_other_files_are_named(tmp_path):
    for name in ("a.png", "a.tga", "b.AVIF", "c.jp2", "d.pgm", "e.jfif"):
        Image.fromarray(GREYS).save(tmp_path / name, quality=100)
    for name in ("IMG_1.HEIC", "broken.psd", ".hidden", *(f"z{k}.cr2" for k in range(40))):
        (tmp_path / name).write_bytes(b"\0\0\0\x18ftypheic")
    notes = []
    files = picture_files(tmp_path, notes.append)
    assert list(files) == list("abcde")
    for path in files.values():
        assert_reads_as(path, GREYS, within=2)
    (note,) = notes
    assert "IMG_1.HEIC, a.tga, broken.psd, z0.cr2" in note and "13 more with .cr2." in note
    assert "hidden" not in note

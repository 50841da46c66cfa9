import base64
import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from cneural.datasets.picture_files import picture_size, read_grey, read_picture
from cneural.errors import CNeuralError

from .writers import TRAIN, write

# 96 x 64, black on the left and white on the right.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWl4AAAAAG1pZjFoZWl4bWlhZgAAAU5tZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA"
    "AAAAAAAAACJpbG9jAAAAAERAAAEAAQAAAAABcgABAAAAAAAAAG4AAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABo"
    "dmMxAAAAAA5waXRtAAAAAAABAAAAzmlwcnAAAACvaXBjbwAAAHJodmNDAQQIAAAAn/gAAAAAHvAA/Pz4+AAADwNgAAEA"
    "F0ABDAH//wQIAAADAJ/4AAADAAAeugJAYQABACZCAQEECAAAAwCf+AAAAwAAHsDCBBZbqSSmubAgAAADAyAAAAMAIWIA"
    "AQAHRAHBcrAiQAAAABNjb2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAABgAAAAQAAAAA5waXhpAAAAAAEIAAAAF2lw"
    "bWEAAAAAAAAAAQABBIECAwQAAAB2bWRhdAAAAGooAa4TwOM3RHX///dE019YX/mm9+2h6QsiLswSvTYFqcdnbv4JKjCV"
    "gBnBIHcaviv/mANkKCIhl8lbrDsR4J94U34Bdraj48KsDgnCRvAMC503D4tT6vl/IPxDlwG+UIT7MZJ3XKnQg3KY"
)
UPRIGHT = TRAIN[0][0, :4]
# What a file stores for each EXIF orientation, from the standard's table of rows and columns.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.T,
    6: UPRIGHT.T[::-1],
    7: UPRIGHT.T[::-1, ::-1],
    8: UPRIGHT.T[:, ::-1],
}


@pytest.mark.parametrize("suffix", ["tif", "png"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_from_every_source(tmp_path, orientation, suffix):
    path, exif = tmp_path / f"turned.{suffix}", Image.Exif()
    exif[274] = orientation
    Image.fromarray(STORED[orientation]).save(path, exif=exif)
    with Image.open(path) as opened:
        for source in (path, str(path), io.BytesIO(path.read_bytes()), opened, opened):
            assert picture_size(source) == (6, 4)
            np.testing.assert_array_equal(read_grey(source), UPRIGHT)


def test_a_pillow_image_is_left_as_it_was():
    file, exif = io.BytesIO(), Image.Exif()
    exif[274] = 6
    Image.new("L", (400, 200), 90).save(file, "JPEG", exif=exif)
    with Image.open(file) as picture:
        assert read_picture(picture, 20).size == (10, 20)
        assert (picture.size, picture.getexif()[274]) == ((400, 200), 6)
        assert picture.getpixel((399, 199)) == 90


def test_heic(tmp_path):
    grey = read_grey(write(tmp_path / "IMG_1.HEIC", HEIC))
    assert grey.shape == (64, 96) and grey[:, :40].max() < 20 and grey[:, 56:].min() > 235


def test_libheif_is_past_its_known_vulnerability():
    assert tuple(map(int, pillow_heif.libheif_version().split("."))) > (1, 23, 0)


def test_avif_of_the_brand_that_it_shares_with_heic():
    Image.new("L", (8, 4)).save(file := io.BytesIO(), "AVIF")
    assert read_grey(io.BytesIO(file.getvalue().replace(b"avif", b"mif1", 1))).shape == (4, 8)


def test_postscript_is_never_run(tmp_path):
    Image.new("L", (4, 4)).save(tmp_path / "a.png", "EPS")
    with pytest.raises(CNeuralError, match="not a picture"):
        read_grey(tmp_path / "a.png")

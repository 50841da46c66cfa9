"""Any picture file as plain pixels, the way a viewer would show it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import AvifImagePlugin as AvifImagePlugin  # before HEIF, which claims some AVIF files
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from ..arrays import Pixels
from ..errors import CNeuralError
from .pixel_range import OVERSHOOT

Source = str | Path | BinaryIO | Image.Image

MAX_MEGAPIXELS = 80
BRIGHTEST = "brightest"  # the key in `info` for the highest level that a deep picture had
NEED_GHOSTSCRIPT = ("EPS", "IPTC")  # the second can wrap the first

register_heif_opener()

# Pillow warns of flawed metadata, which is no matter here, and of sizes that are refused below.
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_grey(source: Source, size: tuple[int, int] | None = None) -> Pixels:
    """The picture's grey levels, scaled to `size` (height, width) if that is given."""
    return to_grey(read_picture(source), size)


def to_grey(picture: Image.Image, size: tuple[int, int] | None = None) -> Pixels:
    return to_pixels(picture if picture.mode == "L" else picture.convert("L"), size)


def has_colour(picture: Image.Image) -> bool:
    return picture.mode == "RGB" and len({channel.tobytes() for channel in picture.split()}) > 1


def to_pixels(picture: Image.Image, size: tuple[int, int] | None = None) -> Pixels:
    """In grey or in colour, as the picture is."""
    if size and size != (picture.height, picture.width):
        # Across first. Left to itself, Pillow picks an order that depends on its version, and
        # after an upgrade a saved run would no longer know its own images.
        picture = picture.resize((size[1], picture.height), Image.Resampling.BILINEAR)
        picture = picture.resize((size[1], size[0]), Image.Resampling.BILINEAR)
    return np.asarray(picture)


def read_picture(
    source: Source, longest_side: int | None = None, deep_white: int = 0
) -> Image.Image:
    """The picture upright and opaque, in 8-bit grey or RGB, shrunk to `longest_side` if larger.

    `deep_white` is the level that counts as white, if the picture has more than 8 bits.
    """
    with _opened(source) as picture:
        if picture is source:
            picture = picture.copy()
        if longest_side:
            picture.draft(None, (longest_side, longest_side))  # a JPEG can decode at 1/8 size
        picture.load()
        if picture.info:  # where any orientation is; looking for one is slow
            ImageOps.exif_transpose(picture, in_place=True)
        plain = _plain(picture, deep_white)
    if not longest_side or (scale := longest_side / max(plain.size)) >= 1:
        return plain
    width, height = (max(1, round(scale * side)) for side in plain.size)  # thumbnail() allows 0
    return plain.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)


def picture_size(source: Source) -> tuple[int, int]:
    """The width and height that a viewer would show."""
    with _opened(source) as picture:
        is_sideways = picture.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        is_yet_to_turn = is_sideways and picture.format != "TIFF"
        return picture.size[::-1] if is_yet_to_turn else picture.size


@contextmanager
def _opened(source: Source) -> Iterator[Image.Image]:
    try:
        with (
            nullcontext(source)
            if isinstance(source, Image.Image)
            else Image.open(source) as picture
        ):
            if picture.format in NEED_GHOSTSCRIPT and picture is not source:
                raise UnidentifiedImageError
            if picture.width * picture.height > MAX_MEGAPIXELS * 1e6:
                raise Image.DecompressionBombError
            if not (picture.width and picture.height):
                raise ValueError("no pixels")
            yield picture
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise CNeuralError(f"The picture has more than {MAX_MEGAPIXELS} megapixels.") from error
    except UnidentifiedImageError as error:
        raise CNeuralError(
            "The file is not a picture in a known format, such as PNG or JPEG."
        ) from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise CNeuralError(f"The picture cannot be read: {cause.lower()}.") from error


def _plain(picture: Image.Image, deep_white: int) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        return _eight_bit(picture, deep_white)
    if picture.has_transparency_data:
        return _opaque(picture.convert("RGBA"))
    return picture if picture.mode == "L" else picture.convert("RGB")


def _eight_bit(picture: Image.Image, white: float) -> Image.Image:
    """Pillow's own conversion would clip deep grey levels at 255 instead of scaling them."""
    levels = np.nan_to_num(np.asarray(picture, np.float32)).clip(0)
    brightest = float(levels.max())
    if not white:  # deep files often hold shallower levels: 0 to 1, or 8-bit values unscaled
        white = (
            1 if brightest <= 1 + OVERSHOOT else 255 if brightest <= 255 else max(brightest, 65535)
        )
    plain = Image.fromarray((levels / white * 255).round().clip(max=255).astype(np.uint8))
    plain.info[BRIGHTEST] = brightest
    return plain


def _opaque(picture: Image.Image) -> Image.Image:
    """The picture laid on white, or on black if all that it shows is too pale to see on white."""
    grey, alpha = np.asarray(picture.convert("LA")).transpose(2, 0, 1)
    shown = grey[alpha > alpha.max() // 2]
    pale_marks = shown.size and shown.min() > 200 and shown.size < 0.9 * grey.size
    ground = Image.new("RGBA", picture.size, "black" if pale_marks else "white")
    return Image.alpha_composite(ground, picture).convert("RGB")

"""Any picture file as plain grey levels, the way a viewer would show it."""

import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ..arrays import Pixels
from ..errors import CNeuralError

Source = str | Path | BinaryIO

MAX_MEGAPIXELS = 80

# Pillow warns of flawed metadata, which is no matter here, and of sizes that are refused below.
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_grey(source: Source, size: tuple[int, int] | None = None) -> Pixels:
    """The picture's grey levels, scaled to `size` (height, width) if that is given."""
    grey = read_picture(source).convert("L")
    if size is not None:
        grey = grey.resize(size[::-1], Image.Resampling.BILINEAR)
    return np.asarray(grey)


def read_picture(source: Source, longest_side: int | None = None) -> Image.Image:
    """The picture upright and opaque, in 8-bit grey or RGB, shrunk to `longest_side` if larger."""
    try:
        with Image.open(source) as picture:
            if picture.width * picture.height > MAX_MEGAPIXELS * 1e6:
                raise Image.DecompressionBombError
            if longest_side:
                picture.draft(None, (longest_side, longest_side))  # a JPEG can decode at 1/8 size
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
            plain = _plain(picture)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise CNeuralError(f"The picture has more than {MAX_MEGAPIXELS} megapixels.") from error
    except UnidentifiedImageError as error:
        raise CNeuralError(
            "The file is not a picture in a known format, such as PNG or JPEG."
        ) from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise CNeuralError(f"The picture cannot be read: {cause.lower()}.") from error
    if longest_side:
        plain.thumbnail((longest_side, longest_side), Image.Resampling.BILINEAR)
    return plain


def _plain(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        return _eight_bit(picture)
    if picture.has_transparency_data:
        return _opaque(picture.convert("RGBA"))
    return picture if picture.mode == "L" else picture.convert("RGB")


def _eight_bit(picture: Image.Image) -> Image.Image:
    """Pillow's own conversion would clip deep grey levels at 255 instead of scaling them."""
    levels = np.nan_to_num(np.asarray(picture, np.float32)).clip(0)
    # Deep files often hold shallower levels: 0 to 1 as floats, or 8-bit values unscaled.
    brightest = levels.max()
    white = next((white for white in (1, 255, 65535) if brightest <= white), brightest)
    return Image.fromarray((levels / white * 255).round().astype(np.uint8))


def _opaque(picture: Image.Image) -> Image.Image:
    """The picture laid on white, or on black if all that it shows is too pale to see on white."""
    grey, alpha = np.asarray(picture.convert("LA")).transpose(2, 0, 1)
    shown = grey[alpha > alpha.max() // 2]
    pale_marks = shown.size and shown.min() > 200 and shown.size < 0.9 * grey.size
    ground = Image.new("RGBA", picture.size, "black" if pale_marks else "white")
    return Image.alpha_composite(ground, picture).convert("RGB")

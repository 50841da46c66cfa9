"""The one way in which handwriting becomes network input.

The pad, pictures and generated digits all reduce a digit to points along its centre line. Here
those points are scaled, inked and centred, so that all three look alike, and like MNIST.

Points are (x, y) with y downwards, in arrays of digits x points x 2. Pixel centres are whole
numbers.
"""

import numpy as np

from ..arrays import Floats, Pixels
from .preparation import DIGIT_SHARE, Preparation


def normalise(
    points: Floats, pen_widths: Floats, preparation: Preparation, draft_step: int = 1
) -> Pixels:
    """Draw each digit to fill the data's box, with its centre of mass in the middle of the frame.

    The points may be in any unit. Each pen width is a share of the box. If the points follow the
    pen's path, a `draft_step` of 2 finds the centre of mass from every other one, which is quicker.
    """
    frame = np.array([preparation.width, preparation.height], np.float32)
    box = preparation.mark_size * frame.min()
    pens = pen_widths * box

    coordinates = points.transpose(0, 2, 1).copy()  # numpy is far quicker along the last axis
    low, high = coordinates.min(axis=2)[:, None], coordinates.max(axis=2)[:, None]
    extent = (high - low).max(axis=2, keepdims=True)
    scale = (box - pens[:, None, None]) / np.where(extent > 0, extent, 1)  # a dot has no extent
    fitted = (points - (low + high) / 2) * scale + frame / 2

    # Ink laid twice weighs no more than ink laid once, so a draft is weighed and not the points.
    draft = draw(fitted[:, ::draft_step], pens, preparation)
    centred = fitted + (frame / 2 - centres_of_mass(draft))[:, None]
    if preparation.mark_size > DIGIT_SHARE:  # a larger mark has little room, and must stay whole
        edge = pens[:, None, None] / 2 - 0.5
        centred += np.maximum(0, edge - centred.min(axis=1, keepdims=True))
        centred -= np.maximum(0, centred.max(axis=1, keepdims=True) - (frame - 1 - edge))
    return to_pixels(draw(centred, pens, preparation), preparation)


def redraw(centre_line: Floats, preparation: Preparation) -> Pixels:
    """One digit, normalised with the data's usual pen."""
    image: Pixels = normalise(centre_line[None], np.array([preparation.pen_width]), preparation)[0]
    return image


def is_normalised(image: Pixels, preparation: Preparation) -> bool:
    """Whether this is already bright ink on black, fitted and centred as one of MNIST's is."""
    if image.shape != (preparation.height, preparation.width) or image.max() < 250:
        return False
    extent = np.ptp(np.argwhere(image), axis=0).max() + 1
    off_centre = centres_of_mass(image[None])[0] - np.array(image.shape[::-1]) / 2
    return bool(
        abs(extent - preparation.mark_size * min(image.shape)) < 1.5 and abs(off_centre).max() < 0.6
    )


def draw(points: Floats, pens: Floats, preparation: Preparation) -> Floats:
    """How much of each pixel, from 0 to 1, a round pen covers when it touches every point.

    That follows from the distance d to the nearest point. A sum of exp(-k d²) over all points is
    nearly equal to its largest term, the nearest point's; and as each term is a factor for the row
    times a factor for the column, one matrix product gives that sum for every pixel.
    """
    faintest = 43  # the product of two factors of exp(-43) is still a normal float32
    reach = (np.maximum(pens, 1) / 2 + 0.5).astype(np.float32)[:, None, None]
    k = (faintest - 10) / reach**2  # so that even e¹⁰ faintest terms add up to no ink

    def factors(coordinates: Floats, size: int) -> Floats:
        pixels = np.arange(size, dtype=np.float32)[:, None]
        gaps: Floats = pixels - coordinates.astype(np.float32)[:, None]
        gaps *= gaps
        gaps *= -k
        np.exp(gaps.clip(-faintest, 0, out=gaps), out=gaps)
        return gaps

    rows = factors(points[..., 1], preparation.height)
    columns = factors(points[..., 0], preparation.width)
    nearness = rows @ columns.transpose(0, 2, 1)
    distance = np.sqrt(np.log(nearness.clip(0, 1)) / -k)
    coverage: Floats = (reach - distance).clip(0, 1)
    return coverage


def centres_of_mass(images: Floats | Pixels) -> Floats:
    """The (x, y) at which each image's ink balances."""
    _, height, width = images.shape
    columns, rows = np.meshgrid(np.arange(width), np.arange(height))
    levers = np.stack([columns, rows, np.ones_like(rows)], axis=-1, dtype=np.float32)
    moments = images.reshape(len(images), -1) @ levers.reshape(-1, 3)
    centres: Floats = moments[:, :2] / moments[:, 2:]
    return centres


def to_pixels(coverage: Floats, preparation: Preparation) -> Pixels:
    """Grey levels in the polarity of the training images."""
    levels = (coverage * 255 + 0.5).astype(np.uint8)
    return ~levels if preparation.light_background else levels

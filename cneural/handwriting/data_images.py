"""A run's preparation, applied to images that are already arrays."""

from contextlib import suppress

import numpy as np

from ..arrays import Pixels, with_colour
from ..datasets import Dataset
from ..datasets.progress import Progress, unwatched
from ..datasets.statistics import has_light_ground
from ..errors import CNeuralError
from .preparation import Preparation

SAME_SIZE = 0.03  # of the frame: marks whose sizes are this close count as fitted alike


def prepare_own(images: Pixels, preparation: Preparation, progress: Progress = unwatched) -> Pixels:
    """Images of the run's own data."""
    images = _scaled(with_colour(images, preparation.colour), preparation.white)
    if preparation.traces_data:
        return _traced(images, preparation, progress)
    return ~images if preparation.invert else images


def prepare_alike(images: Pixels, preparation: Preparation) -> Pixels:
    """Images laid out like the run's own, but perhaps from 0 to 255, or of the other polarity."""
    images = with_colour(images, preparation.colour)
    if preparation.white < 255:
        brightest = images.max(axis=tuple(range(1, images.ndim)), keepdims=True)
        is_faint = brightest <= max(127, preparation.white)
        images = np.where(is_faint, _scaled(images, preparation.white), images)
    if preparation.traces_data:
        return _traced(images, preparation)
    if preparation.fit_and_centre:
        return _on_the_networks_ground(images, preparation)
    return ~images if preparation.invert else images


def prepare_other(
    images: Pixels, data: Dataset, preparation: Preparation, progress: Progress = unwatched
) -> Pixels:
    """Some images of other data. Picture files are read as `predict` would read each of them."""
    look = data.info.look
    assert look
    images = with_colour(images, preparation.colour)
    has_our_shape = images.shape[1:] == preparation.shape
    if not preparation.fit_and_centre:
        return prepare_alike(
            images if has_our_shape else _resized(images, preparation), preparation
        )
    images = _scaled(images, look.white)
    is_fitted = look.is_steady and abs(look.mark_size - preparation.mark_size) < SAME_SIZE
    is_ready = has_our_shape and (is_fitted or not look.is_marks)
    if is_ready and not (preparation.traces_data or data.from_pictures):
        return _on_the_networks_ground(images, preparation)
    return _traced(images, preparation, progress)


def prepare_drawing(image: Pixels, preparation: Preparation) -> Pixels:
    """A drawing that was made for a network, perhaps for one with another preparation."""
    images = with_colour(image[None], preparation.colour)
    if image.shape[:2] != preparation.size:
        images = (_traced if preparation.fit_and_centre else _resized)(images, preparation)
    elif preparation.fit_and_centre:
        images = _on_the_networks_ground(images, preparation)
    prepared: Pixels = images[0]
    return prepared


def _scaled(images: Pixels, white: int) -> Pixels:
    if white == 255:
        return images
    levels = np.rint(np.arange(256) * 255 / white).clip(0, 255).astype(np.uint8)
    return levels[images]


def _on_the_networks_ground(images: Pixels, preparation: Preparation) -> Pixels:
    """Only an edge that is clearly the other ground counts: a bold mark can cover half of it."""
    is_other = has_light_ground(~images if preparation.light_background else images, share=0.75)
    return np.where(is_other[:, None, None], ~images, images) if is_other.any() else images


def _traced(images: Pixels, preparation: Preparation, progress: Progress = unwatched) -> Pixels:
    from .pictures.reading import grey_to_input  # Pillow and scipy are slow to import

    shape = (len(images), *preparation.shape)
    traced = np.full(shape, 255 if preparation.light_background else 0, np.uint8)
    for i, image in enumerate(images):
        progress(i / len(images))
        with suppress(CNeuralError):  # a blank image stays blank
            traced[i] = grey_to_input(image, preparation)
    return traced


def _resized(images: Pixels, preparation: Preparation) -> Pixels:
    from PIL import Image

    from ..datasets.picture_files import to_pixels

    return np.stack([to_pixels(Image.fromarray(image), preparation.size) for image in images])

"""The variations that suit photos: mirroring them, and moving them by whole pixels."""

import numpy as np

from ..arrays import Pixels


def flipped(images: Pixels, rng: np.random.Generator) -> Pixels:
    """About half of the images are mirrored from left to right."""
    varied, chosen = images.copy(), rng.random(len(images)) < 0.5
    varied[chosen] = images[chosen, :, ::-1]
    return varied


def shifted(images: Pixels, most: int, rng: np.random.Generator) -> Pixels:
    """Each moves by up to `most` pixels across and down. Beyond the frame, its edge continues."""
    height, width = images.shape[1:3]
    margins = [(0, 0), (most, most), (most, most), (0, 0)][: images.ndim]
    padded, varied = np.pad(images, margins, mode="edge"), np.empty_like(images)
    for i, (top, left) in enumerate(rng.integers(0, 2 * most + 1, (len(images), 2)).tolist()):
        varied[i] = padded[i, top : top + height, left : left + width]
    return varied

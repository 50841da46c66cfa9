"""The data loader: the training images in their order, with their variations, batch by batch."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from math import prod

import numpy as np

from ..arrays import Floats, Indices, Pixels
from ..datasets import Split
from ..nn.network import Network
from ..runs.randomness import Purpose, generator
from ..runs.settings import Settings
from .flips_and_shifts import flipped, shifted
from .splits import DataSplits

BLOCK_PIXELS = 2048 * 28 * 28  # prepared at a time
DRAWINGS_SHARE = 0.02  # the most of a block that the user's own drawings may replace


class DataLoader:
    """Prepares the images a block at a time, one block ahead, on a thread of its own.

    They stay bytes until their turn: floats are four times as much to pass between the cores.
    """

    def __init__(self, splits: DataSplits, settings: Settings, drawings: Split | None = None):
        self._splits, self._settings, self._drawings = splits, settings, drawings
        self._epoch_size = splits.count("training")
        self._order: tuple[int, Indices] = (-1, np.arange(self._epoch_size))
        size, image = settings.batch_size, splits.preparation
        self._block_size = size * max(1, BLOCK_PIXELS // prod(image.shape) // size)
        self._augmenter = None
        if settings.warp or settings.thickness or settings.pen_styles:
            from ..handwriting.augmentation.augmenter import (
                Augmenter,  # plain runs start sooner without it
            )

            self._augmenter = Augmenter(
                warp=settings.warp,
                thickness=settings.thickness,
                pen_styles=settings.pen_styles,
                seed=settings.seed,
            )

    def batches(self, seen: int, network: Network) -> Generator[tuple[Pixels, Floats], None, None]:
        """Endless batches of images and the network's targets, from image number `seen` on."""
        size, block_size = self._settings.batch_size, self._block_size

        def prepare(epoch: int, offset: int) -> tuple[Pixels, Floats]:
            block = self._rest_of_block(epoch, offset)
            return block.images, network.targets(block.labels)

        epoch, offset = divmod(seen, self._epoch_size)
        with ThreadPoolExecutor(1, "training-data") as helper:
            coming = helper.submit(prepare, epoch, offset)
            while True:
                images, y = coming.result()
                offset += block_size - offset % block_size
                if offset >= self._epoch_size:
                    epoch, offset = epoch + 1, 0
                coming = helper.submit(prepare, epoch, offset)
                for first in range(0, len(images), size):
                    yield images[first : first + size], y[:, first : first + size]

    def batch_at(self, seen: int) -> Split:
        """The very batch that training gets after `seen` images."""
        block = self._rest_of_block(*divmod(seen, self._epoch_size))
        return block.take(slice(self._settings.batch_size))

    def vary(self, batch: Split, rng: np.random.Generator) -> Split:
        images = batch.images
        if self._augmenter:
            images = self._augmenter(images, batch.labels, rng)
        if self._settings.flip:
            images = flipped(images, rng)
        if self._settings.shift:
            images = shifted(images, self._settings.shift, rng)
        return Split(images, batch.labels)

    def _rest_of_block(self, epoch: int, offset: int) -> Split:
        done = offset % self._block_size
        return self._block(epoch, offset - done, self._block_size).take(slice(done, None))

    def _block(self, epoch: int, first: int, size: int) -> Split:
        block = self._splits.take("training", self._epoch_order(epoch)[first : first + size])
        rng = generator(self._settings.seed, Purpose.VARIATION, epoch, first)
        if self._drawings:
            count = min(len(self._drawings), max(1, int(DRAWINGS_SHARE * len(block))))
            places = rng.choice(len(block), count, replace=False)
            chosen = self._drawings.take(rng.choice(len(self._drawings), count, replace=False))
            block.images[places], block.labels[places] = chosen.images, chosen.labels
        return self.vary(block, rng)

    def _epoch_order(self, epoch: int) -> Indices:
        if self._settings.shuffle and self._order[0] != epoch:
            rng = generator(self._settings.seed, Purpose.ORDER, epoch)
            self._order = (epoch, rng.permutation(self._epoch_size))
        return self._order[1]

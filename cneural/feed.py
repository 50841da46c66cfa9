"""Which images a run trains on, in what order, and with what variations."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Indices
from .datasets import Dataset, Split, stratified_split
from .network import as_inputs, as_targets
from .randomness import Purpose, generator
from .settings import Settings

BLOCK_PIXELS = 2048 * 28 * 28  # prepared at a time
DRAWINGS_SHARE = 0.02  # the most of a block that the user's own drawings may replace


def divide(data: Dataset, settings: Settings) -> tuple[Indices, Indices]:
    """The positions in `data.train` to train on, and to validate on.

    They do not depend on the seed, so that runs can be compared on the same images.
    """
    if settings.validation:
        training, validation = stratified_split(data.train.labels, settings.validation)
    else:
        training, validation = np.arange(len(data.train)), np.arange(0)
    if 0 < settings.train_images < len(training):
        # At random, because the file may be sorted by class.
        training = np.sort(np.random.default_rng(0).permutation(training)[: settings.train_images])
    return training, validation


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Images that a run has not trained on: its validation images, or else the test set."""

    title: str
    split: Split
    positions: Indices  # of each image in `data.train` or `data.test`


def held_out(data: Dataset, settings: Settings) -> HeldOut:
    _, validation = divide(data, settings)
    if len(validation):
        return HeldOut("validation", data.train.take(validation), validation)
    return HeldOut("test", data.test, np.arange(len(data.test)))


class Feed:
    """Prepares the training images a block at a time, one block ahead, on a second thread."""

    def __init__(self, data: Dataset, settings: Settings, drawings: Split | None = None) -> None:
        self._data, self._settings, self._drawings = data, settings, drawings
        self._positions, validation = divide(data, settings)
        self.validation = data.train.take(validation)
        self.epoch_size = len(self._positions)
        batches = max(1, BLOCK_PIXELS // data.train.images[0].size // settings.batch_size)
        self._block_size = batches * settings.batch_size
        self._order: tuple[int, Indices] = (-1, self._positions)
        self._augmenter = None
        if settings.augments:
            from .handwriting.augmentation import Augmenter  # plain runs start sooner without it

            self._augmenter = Augmenter(
                warp=settings.warp,
                thickness=settings.thickness,
                pen_styles=settings.pen_styles,
                seed=settings.seed,
            )

    def blocks(self, seen: int) -> Iterator[tuple[Floats, Floats, int]]:
        """Endless blocks from image number `seen` on: x, y, and how many columns are done."""
        epoch, offset = divmod(seen, self.epoch_size)
        first, done = offset - offset % self._block_size, offset % self._block_size
        with ThreadPoolExecutor(1, "feed") as helper:
            coming = helper.submit(self._block, epoch, first)
            while True:
                x, y = coming.result()
                first += self._block_size
                if first >= self.epoch_size:
                    epoch, first = epoch + 1, 0
                coming = helper.submit(self._block, epoch, first)
                yield x, y, done
                done = 0

    def sample(self, count: int = 256) -> Split:
        """Unvaried training images, spread over the whole set."""
        return self._data.train.take(self._positions[:: max(1, self.epoch_size // count)][:count])

    def vary(self, batch: Split, rng: np.random.Generator) -> Floats:
        """The inputs that the network gets for these images."""
        if self._augmenter is None:
            return as_inputs(batch.images)
        return self._augmenter(batch.images, batch.labels, rng).T

    def _block(self, epoch: int, first: int) -> tuple[Floats, Floats]:
        block = self._data.train.take(self._epoch_order(epoch)[first : first + self._block_size])
        rng = generator(self._settings.seed, Purpose.VARIATION, epoch, first)
        if self._drawings:
            count = min(len(self._drawings), max(1, int(DRAWINGS_SHARE * len(block))))
            places = rng.choice(len(block), count, replace=False)
            chosen = self._drawings.take(rng.choice(len(self._drawings), count, replace=False))
            block.images[places], block.labels[places] = chosen.images, chosen.labels
        return self.vary(block, rng), as_targets(block.labels, len(self._data.class_names))

    def _epoch_order(self, epoch: int) -> Indices:
        if self._settings.shuffle and self._order[0] != epoch:
            rng = generator(self._settings.seed, Purpose.ORDER, epoch)
            self._order = (epoch, rng.permutation(self._positions))
        return self._order[1]

"""Which images a run trains on, in what order, and with what variations."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from .arrays import Floats, Indices, Pixels
from .datasets import Dataset, Split, stratified_split
from .network import as_inputs, as_targets
from .randomness import Purpose, generator
from .settings import Settings

BLOCK_PIXELS = 2048 * 28 * 28  # prepared at a time
DRAWINGS_SHARE = 0.02  # the most of a block that the user's own drawings may replace

Batch = TypeVar("Batch")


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


def plain_batches(images: Pixels, size: int) -> Iterator[Floats]:
    return (as_inputs(images[start : start + size]) for start in range(0, len(images), size))


class Feed:
    """Prepares the training images a block at a time, one block ahead, on a second thread.

    They stay bytes until their turn: floats are four times as much to pass between the cores.
    """

    def __init__(self, data: Dataset, settings: Settings, drawings: Split | None = None) -> None:
        self._data, self._settings, self._drawings = data, settings, drawings
        self._positions, validation = divide(data, settings)
        self.validation = data.train.take(validation)
        self.epoch_size = len(self._positions)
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

    def batches(
        self, seen: int, size: int, cut: Callable[[Pixels, int], Iterator[Batch]]
    ) -> Generator[tuple[Batch, Floats], None, None]:
        """Endless batches of x and y from image number `seen` on. `cut` makes images into x."""
        block_size = size * max(1, BLOCK_PIXELS // self._data.train.images[0].size // size)

        def prepare(epoch: int, offset: int) -> tuple[Iterator[Batch], Floats]:
            done = offset % block_size
            block = self._block(epoch, offset - done, block_size).take(slice(done, None))
            return cut(block.images, size), as_targets(block.labels, len(self._data.class_names))

        epoch, offset = divmod(seen, self.epoch_size)
        with ThreadPoolExecutor(1, "feed") as helper:
            coming = helper.submit(prepare, epoch, offset)
            while True:
                xs, y = coming.result()
                offset += block_size - offset % block_size
                if offset >= self.epoch_size:
                    epoch, offset = epoch + 1, 0
                coming = helper.submit(prepare, epoch, offset)
                for i, x in enumerate(xs):
                    yield x, y[:, i * size : (i + 1) * size]

    def sample(self, count: int = 256) -> Split:
        """Unvaried training images, spread over the whole set."""
        return self._data.train.take(self._positions[:: max(1, self.epoch_size // count)][:count])

    def vary(self, batch: Split, rng: np.random.Generator) -> Split:
        if self._augmenter is None:
            return batch
        return Split(self._augmenter(batch.images, batch.labels, rng), batch.labels)

    def _block(self, epoch: int, first: int, size: int) -> Split:
        block = self._data.train.take(self._epoch_order(epoch)[first : first + size])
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
            self._order = (epoch, rng.permutation(self._positions))
        return self._order[1]

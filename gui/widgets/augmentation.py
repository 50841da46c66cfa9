"""A strip of training images as the augmentation settings would vary them."""

from dataclasses import replace
from typing import Any

import numpy as np

from cneural.arrays import Pixels
from cneural.datasets import Dataset
from cneural.feed import Feed
from cneural.settings import Settings
from cneural.starting import is_digits

from ..state import Entry, State
from .basics import column
from .gallery import Gallery
from .panel import Panel

COUNT = 12


class AugmentationPreview(Panel):
    interval = 1.0

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "Training images as the network gets them. Held-out images are never varied."
        self.gallery = Gallery("Augmentation preview", tip, 30, clickable=False)
        self.gallery.setFixedHeight(68)
        self.setLayout(column(self.gallery))
        self._tried: dict[str, Any] = {}
        self._shown: object = None
        state.runs.changed.connect(self._tried.clear)

    def try_out(self, name: str, value: Any) -> None:
        self._tried[name] = value
        self.refresh_soon()

    def refresh(self, entry: Entry) -> None:
        data, settings = entry.data, replace(entry.run.settings, **self._tried)
        if not is_digits(entry.run.data):
            settings = replace(settings, pen_styles=0)
        if data and (entry.id, settings) != self._shown:

            def show(images: Pixels) -> None:
                self._shown = (entry.id, settings)
                self.gallery.show_images(images)

            self.compute(lambda: _varied(data, settings), show)


def _varied(data: Dataset, settings: Settings) -> Pixels:
    feed = Feed(data, settings)
    return feed.vary(feed.sample(COUNT), np.random.default_rng(settings.seed)).images

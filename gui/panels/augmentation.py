"""A strip of training images as the augmentation settings would vary them."""

from dataclasses import replace
from typing import Any

import numpy as np

from cneural.arrays import Pixels
from cneural.runs.architecture import is_digits
from cneural.runs.settings import Settings
from cneural.training.batches import DataLoader
from cneural.training.splits import DataSplits

from ..state import Entry, State
from ..widgets.basics import column
from ..widgets.gallery import Gallery
from .panel import Panel

COUNT = 12


class AugmentationPreview(Panel):
    interval = 1.0

    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "Training images as the settings below vary them. Held-out images are never varied."
        self.gallery = Gallery("Augmentation preview", tip, 30, clickable=False)
        self.gallery.setFixedHeight(68)
        self.setLayout(column(self.gallery))
        self._tried: dict[str, Any] = {}
        state.runs.changed.connect(self._tried.clear)

    def try_out(self, name: str, value: Any) -> None:
        self._tried[name] = value
        self.refresh_soon()

    def refresh(self, entry: Entry) -> None:
        data, settings = entry.data, replace(entry.next_settings, **self._tried)
        if not is_digits(settings, entry.run.data):
            settings = replace(settings, pen_styles=0)
        if data:
            self.compute(
                settings, lambda: _varied(entry.splits, settings), self.gallery.show_images
            )

    def forget(self) -> None:
        self.gallery.show_images([])


def _varied(splits: DataSplits, settings: Settings) -> Pixels:
    rng = np.random.default_rng(settings.seed)
    return DataLoader(splits, settings).vary(splits.spread("training", COUNT), rng).images

"""A look at a data set before anything is trained on it."""

import numpy as np
from PySide6.QtWidgets import QWidget

from cneural.datasets import Dataset

from ..state import State
from ..widgets.basics import STRETCH, Dialog, button, column, label, row, scrolled
from ..widgets.gallery import Gallery

SAMPLES = 40


class DataDialog(Dialog):
    def __init__(self, parent: QWidget, state: State, data: Dataset) -> None:
        super().__init__(parent, "Open data")
        names, labels, info = data.class_names, data.train.labels, data.info
        counts = np.bincount(np.concatenate([labels, data.test.labels]), minlength=len(names))
        # The classes take turns, so that a file sorted by class still shows them all.
        members = [np.flatnonzero(labels == i)[:SAMPLES] for i in range(min(len(names), SAMPLES))]
        shown = [each[turn] for turn in range(SAMPLES) for each in members if turn < len(each)]
        self.gallery = Gallery(
            "Sample images", "Training images of each class.", 52, clickable=False
        )
        self.gallery.show_images(data.train.images[shown], [(names[labels[i]],) for i in shown])
        self.gallery.setMinimumSize(580, 216)

        self.summary = label(
            f"{counts.sum():,} images of {info.width} × {info.height} pixels in {len(names)} "
            f"classes: {len(data.train):,} to train on and {len(data.test):,} to test on.",
            wrap=True,
        )
        notes = list(data.notes)
        if not info.is_mnist:
            notes.append("Augmentation and picture clean-up are made for MNIST, so they start off.")
        if (entry := state.runs.selected) and not entry.uses(info):
            notes.append(f"“{entry.name}” learned from other data, so this starts a new run.")
        classes = " · ".join(
            f"{name}: {count:,}" for name, count in zip(names, counts, strict=True)
        )
        class_list = scrolled(label(classes, "muted", wrap=True))
        class_list.setFixedHeight(54)
        self.use = button("Use this data", "Train a network on these images.", self.accept)
        self.use.setDefault(True)
        layout = column(
            label(data.name, "title"),
            self.summary,
            (self.gallery, 1),
            class_list,
            label("\n".join(notes), wrap=True),
            row(STRETCH, button("Cancel", "Keep the present data.", self.reject), self.use),
        )
        self.setLayout(layout)
        self.accepted.connect(lambda: state.library.use_data(data))

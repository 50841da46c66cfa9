"""A look at a data set, and at how it will be prepared, before anything is trained on it."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from cneural.arrays import Pixels
from cneural.datasets import NAMED_SETS, Dataset
from cneural.handwriting.data_images import prepare_own
from cneural.runs.architecture import preparation_for
from cneural.runs.describing import how_prepared
from cneural.runs.settings import PREPARATION
from cneural.training.rereading import what_differs

from ..jobs import Job
from ..state import State
from ..state.datasets import Question
from ..widgets.basics import STRETCH, Dialog, button, column, label, row, scrolled
from ..widgets.fields import Field
from ..widgets.gallery import Gallery

SAMPLES = 20


class DataDialog(Dialog):
    def __init__(self, parent: QWidget, state: State, data: Dataset) -> None:
        super().__init__(parent, "Open data")
        self._state, self._data, self._recipe = state, data, state.datasets.recipe_for(data)
        names, info, sample = data.class_names, data.info, data.with_colour(True).train
        labels = sample.labels
        counts = np.bincount(
            np.concatenate([data.train.labels, data.test.labels]), minlength=len(names)
        )
        # The classes take turns, so that a file sorted by class still shows them all.
        members = [np.flatnonzero(labels == i)[:SAMPLES] for i in range(min(len(names), SAMPLES))]
        shown = [each[turn] for turn in range(SAMPLES) for each in members if turn < len(each)]
        self._images = sample.images[shown[:SAMPLES]]
        self._captions = [(names[labels[i]],) for i in shown[:SAMPLES]]
        self.gallery = Gallery("Sample images", "Training images of each class.", 52, False)
        self.gallery.show_images(self._images, self._captions)
        tip = "The same images, as the network will get them."
        self.prepared = Gallery("Prepared images", tip, 52, clickable=False)
        for gallery in (self.gallery, self.prepared):
            gallery.setMinimumSize(580, 144)

        self.summary = label(
            f"{counts.sum():,} images of {info.width} × {info.height} pixels in {len(names)} "
            f"classes: {len(data.train):,} to train on and {len(data.test):,} to test on.",
            wrap=True,
        )
        notes = list(data.notes)
        self._reread = reread = state.datasets.reread(data)
        if (entry := state.runs.selected) and not (entry.uses(info) or reread):
            notes.append(f"“{entry.name}” learned from other data, so this starts a new run.")
        classes = " · ".join(f"{name}: {n:,}" for name, n in zip(names, counts, strict=True))
        details = scrolled(label("\n".join([classes, *notes]), "muted", wrap=True))
        details.setFixedHeight(84)

        self.fields = {
            name: Field(name) for name in PREPARATION if info.has_colour or name != "colour"
        }
        self.explanation = label(wrap=True)
        for field in self.fields.values():
            field.committed.connect(self._overrule)
            field.refused.connect(lambda error: self.explanation.setText(str(error)))
        self.use = button("Use this data", "Train a network on these images.", self._use)
        tip = "Add a copy of the opened run that goes on with these images."
        self.go_on = button("Go on with the opened run", tip, self._go_on)
        tip = "Say which column of a table holds the labels, or which images to test on."
        self.reading = button("Read differently…", tip, self._ask_how_to_read)
        self.notice = label(what_differs(reread.named_run, data) if reread else "", wrap=True)
        (self.go_on if reread else self.use).setDefault(True)
        cancel = button("Cancel", "Keep the present data.", self.reject)
        self.setLayout(
            column(
                label(data.name, "title"),
                self.summary,
                (self.gallery, 1),
                details,
                row(label("As the network gets them", "title"), STRETCH, *self.fields.values()),
                (self.prepared, 1),
                self.explanation,
                self.notice,
                row(self.reading, STRETCH, cancel, self.use, self.go_on),
            )
        )
        self.reading.setVisible(data.source not in NAMED_SETS)
        for widget in (self.notice, self.go_on):
            widget.setVisible(bool(reread))
        self._preparing = self._prepare()
        self.finished.connect(lambda: self._preparing.cancel())

    def _prepare(self) -> Job:
        settings, images = self._recipe.settings(self._data.info), self._images
        preparation = preparation_for(settings, self._data.info)
        for name, field in self.fields.items():
            field.show_value(getattr(settings, name))
        self.explanation.setText(how_prepared(preparation, self._data.info))
        report = self._state.notices.report
        return self._state.jobs.start(
            lambda _: prepare_own(images, preparation), self._show, report
        )

    def _show(self, images: Pixels) -> None:
        self.prepared.show_images(images, self._captions)

    def _overrule(self, name: str, value: Any) -> None:
        self._recipe = self._recipe.changing(**{name: value})
        self._preparing.cancel()
        self._preparing = self._prepare()

    def _ask_how_to_read(self) -> None:
        self.reject()
        self._state.datasets.choice_needed.emit(Question(self._data.source, self._data.choices))

    def _go_on(self) -> None:
        assert self._reread
        self.accept()
        self._state.datasets.go_on(self._reread, self._data)

    def _use(self) -> None:
        self.use.setFocus()  # commits a value that is still being typed
        self.accept()
        self._state.datasets.use_data(self._data, self._recipe)

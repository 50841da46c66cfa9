"""Hides the controls and figures that a step does not need, and brings them back."""

from collections.abc import Collection, Iterator
from typing import get_args

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLabel, QWidget
from shiboken6 import isValid

from cneural.course.lesson import Step, Target

from ..panels.controls import ControlsPanel
from ..teaching.columns import Columns

DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


class Veil:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._was_hidden: dict[QWidget, bool] = {}  # of each widget that it has changed
        self._largest: dict[QWidget, QSize] = {}  # of each part, before it was hidden

    def draw(self, step: Step) -> None:
        self.lift()
        if step.hide:
            self._hide_parts(step.hide)
        panel = self._columns.findChild(ControlsPanel)
        if panel and step.asks:
            self._cover(panel.remarks)  # such as "The rate may be too high"
        if panel and step.controls is not None and "all" not in step.controls:
            self._keep_controls(panel, step.controls)

    def lift(self) -> None:
        for widget, was_hidden in self._was_hidden.items():
            if isValid(widget):
                widget.setHidden(was_hidden)
        for part, size in self._largest.items():
            if isValid(part):
                part.setMaximumSize(size)
                part.setEnabled(True)
        self._was_hidden, self._largest = {}, {}

    def _hide_parts(self, names: Collection[str]) -> None:
        """Each goes with its heading: with all that is around it and around no other part."""
        targets = get_args(Target)
        if "Weight images" in names:  # these take its place on points, and would keep its room
            names = {*names, "Neuron responses", "Folded plane"}
        parts = [w for w in self._columns.findChildren(QWidget) if w.accessibleName() in targets]
        kept = [part for part in parts if part.accessibleName() not in names]
        needed = {self._columns, *(around for part in kept for around in _outwards(part))}
        for part in parts:
            if own := [around for around in _outwards(part, self._columns) if around not in needed]:
                self._cover(own[-1])

    def _cover(self, part: QWidget) -> None:
        self._set_hidden(part, True)
        self._largest.setdefault(part, part.maximumSize())
        part.setMaximumSize(0, 0)  # in case its panel shows it again
        part.setEnabled(False)

    def _keep_controls(self, panel: ControlsPanel, names: Collection[str]) -> None:
        kept: list[QWidget] = [field for name, field in panel.fields.items() if name in names]
        for widget in panel.findChildren(QWidget):
            name = widget.text() if isinstance(widget, QLabel) else widget.accessibleName()
            is_named = name in names or ("Train" in names and widget.objectName() == "train")
            if is_named and not any(each.isAncestorOf(widget) for each in panel.fields.values()):
                kept.append(widget)
        if "warp" in names:
            kept.append(panel.preview)
        card = panel.fields["learning_rate"].parentWidget()
        needed = {around for widget in kept for around in _outwards(widget, card)}
        for container in {card, *needed}:
            if container and not any(each.isAncestorOf(container) for each in kept):
                for child in container.findChildren(QWidget, options=DIRECT):
                    self._set_hidden(child, child not in needed)
        for part in set(panel.for_images) - needed:
            self._cover(part)

    def _set_hidden(self, widget: QWidget, is_hidden: bool) -> None:
        if widget.isHidden() != is_hidden:
            self._was_hidden.setdefault(widget, not is_hidden)
            widget.setHidden(is_hidden)


def _outwards(widget: QWidget | None, within: QWidget | None = None) -> Iterator[QWidget]:
    """The widget and those around it, short of `within`."""
    while widget is not None and widget is not within:
        yield widget
        widget = widget.parentWidget()

"""Controls that choose one of several values, and can be set without announcing it."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import (
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QWidget,
)

from .basics import describe, row, toggle


class Choice(QComboBox):
    """Ignores the wheel, which would change settings while the user scrolls past."""

    def __init__(self, name: str, tip: str, options: Iterable[str] = ()) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(3)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._options: list[str] = []
        self.offer(options)

    def offer(self, options: Iterable[str], current: int | None = None) -> None:
        """Set the options and the choice among them, without announcing either."""
        with QSignalBlocker(self):
            if (options := list(options)) != self._options:
                self._options = options
                self.clear()
                self.addItems(options)
                self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
            if current is not None:
                self.setCurrentIndex(current)

    def place(self, text: str) -> None:
        """Show this option, unless the user is choosing from the open list."""
        if not self.view().isVisible():
            self.setCurrentText(text)

    def paintEvent(self, event: QPaintEvent) -> None:
        """As Qt does, but a name that is too long ends in an ellipsis."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        field = self.style().subControlRect(
            control, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        room = field.width() - (0 if option.currentIcon.isNull() else option.iconSize.width() + 4)
        text = option.currentText or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawComplexControl(control, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    def __init__(self, name: str, tip: str, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        describe(self, name, tip)
        self.setRange(0, steps - 1)
        self.setPageStep(max(1, steps // 10))

    def place(self, value: int) -> None:
        """Move the handle without announcing it, unless the user is holding it."""
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Segments(QWidget):
    """Buttons of which one is down."""

    def __init__(self, tips: dict[str, str], chosen: Callable[[], object]) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        self.buttons = {text: toggle(text, tip, chosen) for text, tip in tips.items()}
        for each in self.buttons.values():
            self._group.addButton(each)
        self._group.buttons()[0].setChecked(True)
        self.setLayout(row(*self.buttons.values(), spacing=2))

    @property
    def current(self) -> str:
        return next(text for text, each in self.buttons.items() if each.isChecked())

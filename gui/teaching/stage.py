"""One figure over the whole window. It is the figure itself, so it stays live and clickable."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget
from shiboken6 import isValid

from ..widgets.basics import STRETCH, button, card, column, label, row
from ..widgets.figure import Figure
from ..widgets.legend import Legend
from .columns import Room


class _StandIn(QWidget):
    """Holds a figure's place, so that its panel stays as it is and goes on refreshing."""

    left_behind = Signal()

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure.parentWidget())
        self.figure, self._hint = figure, figure.sizeHint()
        self.setGeometry(figure.geometry())
        self.setSizePolicy(figure.sizePolicy())
        self.setMinimumSize(figure.minimumSize())
        self.setMaximumSize(figure.maximumSize())
        _replace(figure, self)
        self.show()

    def give_back(self) -> None:
        figure, was_hidden = self.figure, self.figure.isHidden()
        figure.setParent(self.parentWidget())
        figure.setSizePolicy(self.sizePolicy())
        figure.setMaximumSize(self.maximumSize())
        figure.setGeometry(self.geometry())
        _replace(self, figure)
        figure.setVisible(not was_hidden)

    def sizeHint(self) -> QSize:
        return self._hint

    def hideEvent(self, event: QHideEvent) -> None:
        if not self.isVisibleTo(self.window()):
            self.left_behind.emit()


def _replace(old: QWidget, new: QWidget) -> None:
    if (parent := old.parentWidget()) and (layout := parent.layout()):
        layout.replaceWidget(old, new)
    QWidget.setTabOrder(old, new)


class Stage(QWidget):
    toggled = Signal(bool)

    def __init__(self, covered: QWidget) -> None:
        super().__init__(covered)
        self._covered = covered
        self._stand_in: _StandIn | None = None
        self._title, self._legend, self._place = label(role="stage"), Legend(), column()
        self.back = button("Back", "Return to the whole window (Esc).", self.leave)
        self.back.setAccessibleName("Back to the window")
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.leave)
        room = Room(self._place)
        layout = column(card(row(self._title, STRETCH, self.back), (room, 1), self._legend))
        layout.setContentsMargins(4, 4, 4, 4)
        self.setLayout(layout)
        self.setAutoFillBackground(True)
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._follow)
        self.hide()

    @property
    def figure(self) -> Figure | None:
        return self._stand_in.figure if self._stand_in else None

    def enlarge(self, figure: Figure) -> None:
        self.leave()
        self._stand_in = _StandIn(figure)
        self._stand_in.left_behind.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        figure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        figure.setMaximumSize(self.maximumSize())
        self._place.addWidget(figure)
        figure.show()
        self._timer.start()
        self._covered.installEventFilter(self)
        self._cover()
        self.show()
        self.back.setFocus()
        self.focusNextPrevChild(True)
        self.toggled.emit(True)
        self._follow()

    def leave(self) -> None:
        if not (stand_in := self._stand_in):
            return
        self._stand_in, figure = None, stand_in.figure
        self._timer.stop()
        self._covered.removeEventFilter(self)
        if isValid(stand_in) and isValid(figure):
            stand_in.give_back()
            figure.setFocus()
        elif isValid(figure):  # its panel has gone meanwhile
            figure.deleteLater()
        if isValid(stand_in):
            stand_in.deleteLater()
        self.hide()
        self.toggled.emit(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._cover()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that the figure leaves to its panel still get there."""
        if self._stand_in and isValid(self._stand_in):
            QApplication.sendEvent(self._stand_in, event)
        event.accept()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab passes over all that is covered."""
        if not (stops := list(filter(_takes_tab, self.findChildren(QWidget)))):
            return super().focusNextPrevChild(forwards)
        now = next((i for i, each in enumerate(stops) if each.hasFocus()), 0)
        stops[(now + (1 if forwards else -1)) % len(stops)].setFocus()
        return True

    def _cover(self) -> None:
        self.setGeometry(self._covered.rect())
        self.raise_()

    def _follow(self) -> None:
        """Keep up with the figure's name and legend, and leave once its panel has dropped it."""
        if not (stand_in := self._stand_in):
            return
        figure = stand_in.figure
        exists = isValid(stand_in) and isValid(figure)
        if exists and stand_in.isVisibleTo(self.window()) and not figure.isHidden():
            self._title.setText(figure.accessibleName())
            self._legend.show_keys(list(keys := getattr(figure, "keys", [])))
            self._legend.setVisible(bool(keys))
        else:
            self.leave()


def _takes_tab(widget: QWidget) -> bool:
    is_usable = widget.isVisible() and widget.isEnabled() and not widget.focusProxy()
    return is_usable and bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)

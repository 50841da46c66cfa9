"""A ring around the part of the window that a step talks about."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPen, QRegion
from PySide6.QtWidgets import QComboBox, QWidget
from shiboken6 import isValid

from ..theme import theme
from ..widgets.figure import Drawn

WIDTH, CORNER = 3, 8
FOLLOW_MS = 200
USES = (QEvent.Type.MouseButtonPress, QEvent.Type.KeyPress)


class Pointer(Drawn):
    used = Signal()

    def __init__(self, within: QWidget) -> None:
        super().__init__("Pointer", "The lesson is talking about this.")
        self.setParent(within)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self.target: QWidget | None = None
        self._within, self._name, self._is_task = within, "", False
        self._watched: list[QWidget] = []
        self._follow = QTimer(self, interval=FOLLOW_MS)  # whatever moves, hides or replaces it
        self._follow.timeout.connect(self.catch_up)

    def point_at(self, name: str, is_task: bool) -> None:
        """`name` is a widget's name for a screen reader; none puts the ring away."""
        self._name, self._is_task = name, is_task
        self._take(None)
        self.catch_up()
        if name:
            self._follow.start()
        else:
            self._follow.stop()

    def catch_up(self) -> None:
        if self._name and not self._can_be_seen(self.target):
            named = (
                widget
                for widget in self._within.findChildren(QWidget)
                if self._name == widget.accessibleName()
                or self._name.lower() == widget.objectName()
            )
            self._take(next(filter(self._can_be_seen, named), None))
        self.setVisible(self.target is not None)
        if self.target:
            place = QRect(self.target.mapTo(self._within, QPoint()), self.target.size())
            self.setGeometry(place.adjusted(-WIDTH - 1, -2, WIDTH + 1, 2))
            self.raise_()

    def resizeEvent(self, event: object) -> None:
        """Only the ring is there, so that what it surrounds can repaint without it."""
        ring = QRegion(self.rect()) - QRegion(
            self.rect().adjusted(WIDTH + 1, CORNER, -WIDTH - 1, -CORNER)
        )
        self.setMask(ring)

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme().pointer), WIDTH))
        half = WIDTH / 2
        painter.drawRoundedRect(
            QRectF(self.rect()).adjusted(half, half, -half, -half), CORNER, CORNER
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in USES and not isinstance(self.target, QComboBox):
            self.used.emit()
        return False

    def _take(self, target: QWidget | None) -> None:
        for widget in filter(isValid, self._watched):
            widget.removeEventFilter(self)
            if isinstance(widget, QComboBox):
                widget.activated.disconnect(self.used)
        self.target = target
        self._watched = [target, *target.findChildren(QWidget)] if target and self._is_task else []
        for widget in self._watched:
            widget.installEventFilter(self)
            if isinstance(widget, QComboBox):  # opening its list is not yet using it
                widget.activated.connect(self.used)

    def _can_be_seen(self, widget: QWidget | None) -> bool:
        """A folded column is disabled, and an enlarged figure is elsewhere."""
        if widget is None or not isValid(widget):
            return False
        return widget.isVisible() and widget.isEnabled() and self._within.isAncestorOf(widget)

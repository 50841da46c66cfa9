"""The window's three columns. Those at the sides fold away, by hand or for want of room."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QLayout, QScrollArea, QSizePolicy, QWidget

from ..theme import theme
from ..widgets.basics import column, describe, holder, row
from ..widgets.figure import write

LEAST_CENTRE = 480
HANDLE, FOLDED_HANDLE = 10, 26  # widths


class Room(QScrollArea):
    """Scrolls what does not fit, so that nothing can push the window past the screen."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self._content = holder(layout)
        self._content.setObjectName("scrolled")
        self.setWidget(self._content)
        self.viewport().ungrabGesture(Qt.GestureType.PanGesture)  # it slows every event inside
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def sizeHint(self) -> QSize:
        least = self._content.minimumSizeHint()
        bar = self.verticalScrollBar().sizeHint().width() if least.height() > self.height() else 0
        return least + QSize(bar, 0)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        """Qt's `widgetResizable` would scroll as soon as wrapping text would like more height."""
        self._content.resize(self.viewport().size().expandedTo(self._content.minimumSizeHint()))
        self.updateGeometry()


class Side(QAbstractButton):
    """A column's handle, which is checked while the column is open."""

    def __init__(self, title: str, content: QWidget, outwards: int, key: str) -> None:
        super().__init__()
        self.title, self.key, self._outwards = title, key, outwards
        self.room = Room(column(content))
        self.room.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.room.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        describe(self, f"{title} column", f"Fold this column away, or bring it back ({key}).")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCheckable(True)
        self.setChecked(True)
        self.setFixedWidth(HANDLE)
        self.toggled.connect(self._open)

    def extra_width(self) -> int:
        """What it takes from the centre by being open."""
        return self.room.sizeHint().width() + HANDLE - FOLDED_HANDLE

    def paintEvent(self, event: QPaintEvent) -> None:
        is_open, is_lit = self.isChecked(), self.underMouse() or self.hasFocus()
        tab = QRectF(0, 0, *((8, 44) if is_open else (19, 104)))
        tab.moveCenter(QRectF(self.rect()).center())
        ink = QColor(theme().accent if is_lit else theme().muted)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme().tint if is_lit else theme().line))
            painter.drawRoundedRect(tab, 4, 4)
            painter.translate(tab.center())
            tip, y = (1.5 * self._outwards, 0) if is_open else (-1.5 * self._outwards, -36)
            painter.setPen(QPen(ink, 1.4, c=Qt.PenCapStyle.RoundCap))
            painter.drawPolyline([QPointF(-tip, y - 4), QPointF(tip, y), QPointF(-tip, y + 4)])
            if not is_open:
                painter.rotate(-90)
                write(painter, QRectF(-48, -9, 76, 18), self.title, ink)

    def _open(self, is_open: bool) -> None:
        # Not hidden, since the pad must go on preparing its drawing for whichever run is selected.
        self.room.setMaximumWidth(10_000 if is_open else 0)
        self.room.setEnabled(is_open)
        self.setFixedWidth(HANDLE if is_open else FOLDED_HANDLE)


class Columns(QWidget):
    def __init__(self, settings: QWidget, centre: QLayout, pad: QWidget) -> None:
        super().__init__()
        self.left, self.right = Side("Settings", settings, -1, "F7"), Side("Pad", pad, 1, "F8")
        self._centre = Room(centre)
        self._wanted = [self.right, self.left]  # the last is the first to give way
        self._insisted: Side | None = None  # just opened by hand, so it stays even without room
        parts = (self.left.room, self.left, (self._centre, 1), self.right, self.right.room)
        self.setLayout(row(*parts, spacing=0))
        for side in (self.left, self.right):
            side.clicked.connect(lambda is_open, side=side: self._choose(side, is_open))

    @property
    def folded(self) -> tuple[bool, bool]:
        """As last asked for, whatever has had to give way since."""
        return self.left not in self._wanted, self.right not in self._wanted

    def fold(self, left: bool, right: bool) -> None:
        sides = {self.right: right, self.left: left}
        self._wanted = [side for side, is_folded in sides.items() if not is_folded]
        self._insisted = self._wanted[0] if len(self._wanted) == 1 else None
        self._arrange()

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 200)  # the centre then scrolls

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._insisted = None
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._arrange()
        return super().event(event)

    def _choose(self, side: Side, is_open: bool) -> None:
        others = [each for each in self._wanted if each is not side]
        self._wanted = [side, *others] if is_open else others
        self._insisted = side if is_open else None
        self._arrange()

    def _arrange(self) -> None:
        centre = max(LEAST_CENTRE, self._centre.sizeHint().width())
        spare, opened = self.width() - centre - 2 * FOLDED_HANDLE, []
        for side in self._wanted:
            spare -= side.extra_width()
            if spare >= 0 or side is self._insisted:
                opened.append(side)
        for side in (self.left, self.right):
            side.setChecked(side in opened)

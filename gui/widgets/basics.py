"""Small factories, so that every control has a tooltip and a name, and all text stays text."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QAction,
    QColor,
    QIcon,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPixmap,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from ..theme import theme

SPACING = 8
STRETCH = None
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # a tuple adds a stretch factor


def describe(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(f"<p>{tip}</p>")  # only rich text wraps


def label(text: str = "", role: str = "", wrap: bool = False, rich: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """With nothing to say, the label takes no room."""
    widget.setText(text)
    widget.setVisible(bool(text))


def button(text: str, tip: str, action: Callable[[], object] | None, role: str = "") -> QPushButton:
    widget = QPushButton(text)
    describe(widget, text, tip)
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def toggle(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    widget = button(text, tip, action, "quiet")
    widget.setCheckable(True)
    return widget


def add_action(menu: QMenu, text: str, action: Callable[[], object], *keys: str) -> QAction:
    item = menu.addAction(text)
    item.setShortcuts([QKeySequence(key) for key in keys])
    item.triggered.connect(lambda: action())
    return item


def menu_text(text: str) -> str:
    """A single & would mark a shortcut."""
    return text.replace("&", "&&")


def number_box(name: str, tip: str) -> QSpinBox:
    box = QSpinBox()
    box.setKeyboardTracking(False)
    describe(box, name, tip)
    return box


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(28, 28)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawEllipse(5, 5, 18, 18)
    return QIcon(pixmap)


def row(*items: Item, spacing: int = SPACING) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing)


def column(*items: Item, spacing: int = SPACING) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing)


def _box(direction: QBoxLayout.Direction, items: Iterable[Item], spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is STRETCH:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(*items: Item, spacing: int = SPACING) -> QFrame:
    frame, layout = QFrame(), column(*items, spacing=spacing)
    frame.setObjectName("card")
    layout.setContentsMargins(12, 9, 12, 10)
    frame.setLayout(layout)
    return frame


def scrolled(widget: QWidget) -> QScrollArea:
    area, content = QScrollArea(), holder(column(widget))
    content.setObjectName("scrolled")
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())  # a column that folds away disables all its children
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setContentsMargins(16, 16, 16, 16)


class Caption(QWidget):
    """One line of plain text that often changes. It is cut to fit, so no layout has to move."""

    def __init__(self, role: str = "muted", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft):
        super().__init__()
        self._text, self._muted, self._align = "", role == "muted", align
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(QColor(theme().muted if self._muted else theme().text))
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, shown)

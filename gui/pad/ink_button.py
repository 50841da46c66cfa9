"""The colour to draw in, for a network that reads colour."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QMenu, QPushButton

from cneural.handwriting.finding import Colour

from ..theme import theme
from ..widgets.basics import describe

INKS: dict[str, Colour | None] = {
    "Plain": None,  # black on a light ground, and white on a dark one
    "Red": (220, 40, 40),
    "Orange": (240, 140, 20),
    "Yellow": (240, 210, 30),
    "Green": (40, 160, 60),
    "Blue": (40, 100, 220),
    "Purple": (140, 60, 190),
    "Brown": (130, 85, 45),
}


class InkButton(QPushButton):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Ink", "The colour of the drawing. Change it, and see if the answer does.")
        self.setProperty("role", "quiet")
        self.setIconSize(QSize(12, 12))
        self.choices = QMenu(self)
        for name, ink in INKS.items():
            self.choices.addAction(_swatch(ink), name, lambda ink=ink: self._choose(ink))
        self.clicked.connect(lambda: self.choices.popup(self.mapToGlobal(self.rect().bottomLeft())))
        self._choose(None)

    def _choose(self, ink: Colour | None) -> None:
        self.ink = ink
        self.setIcon(_swatch(ink))
        self.changed.emit()


def _swatch(ink: Colour | None) -> QIcon:
    """Plain ink is half black and half white."""
    dot = QPixmap(48, 48)
    dot.fill(Qt.GlobalColor.transparent)
    with QPainter(dot) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme().faint), 3))
        box = dot.rect().adjusted(2, 2, -2, -2)
        painter.setBrush(QColor(*ink) if ink else QColor("white"))
        painter.drawEllipse(box)
        if not ink:
            painter.setBrush(QColor("black"))
            painter.drawPie(box, 90 * 16, 180 * 16)
    return QIcon(dot)

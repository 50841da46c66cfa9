"""A gallery of any number of images, which fetches only those in view."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar

from cneural.arrays import Pixels

from .basics import describe
from .gallery import Gallery
from .grid import Grid

Fetch = Callable[[slice], tuple[Sequence[Pixels] | Pixels, Sequence[tuple[str, ...]]]]
BAR = 10  # pixels


class ScrollingGallery(Gallery):
    """`chosen` gives an image's place among all of them."""

    def __init__(self, name: str, tip: str, side: int, lines: int) -> None:
        super().__init__(name, tip, side)
        self._lines, self._count = lines, 0
        self._fetch: Fetch = lambda _: ([], [])
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        describe(self.bar, f"Scroll {name.lower()}", "Scroll through all the images.")
        self.bar.setCursor(Qt.CursorShape.ArrowCursor)
        self.bar.valueChanged.connect(self._turn_page)
        self.setMinimumHeight(self.cell_height())

    def show_all(self, count: int, fetch: Fetch) -> None:
        self._count, self._fetch = count, fetch
        self.resizeEvent(None)

    def cell_height(self) -> int:
        return self.height_with(self._lines)

    def room(self) -> int:
        return self.width() - BAR

    def resizeEvent(self, event: object) -> None:
        columns, rows = self.capacity()
        self.bar.setGeometry(self.room() + 2, 0, BAR - 2, self.height())
        self.bar.setPageStep(rows)
        self.bar.setMaximum(max(0, -(-self._count // columns) - rows))
        self.bar.setVisible(self.bar.maximum() > 0)
        self._turn_page()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.bar, event)
        event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        columns, rows = self.capacity()
        index = Grid(self._count, columns, QRectF()).neighbour(self._selected, event.key())
        if index is None:
            self.bar.keyPressEvent(event)  # Page Up, Page Down, Home and End
            return
        row = index // columns
        self.bar.setValue(min(max(self.bar.value(), row - rows + 1), row))
        self._choose(index - self._first)

    def _turn_page(self) -> None:
        columns, rows = self.capacity()
        self._first = self.bar.value() * columns
        self.show_images(*self._fetch(slice(self._first, self._first + columns * rows)))

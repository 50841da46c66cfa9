"""Small images in rows, with a caption each; as many as fit."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from cneural.arrays import Pixels

from .figure import Drawn, write
from .grid import Grid, outline
from .imaging import grey_image

LINE = 15


class Gallery(Drawn):
    chosen = Signal(int)

    def __init__(self, name: str, tip: str, side: int, clickable: bool = True) -> None:
        super().__init__(name, tip)
        self.images: Sequence[Pixels] | Pixels = []
        self.captions: Sequence[tuple[str, ...]] = []
        self.when_empty = ""
        self._side = side
        self._selected: int | None = None
        self.setMinimumSize(side + 4, side + 4)
        if clickable:
            self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_images(
        self, images: Sequence[Pixels] | Pixels, captions: Sequence[tuple[str, ...]] = ()
    ) -> None:
        self.images, self.captions = images, captions
        self.update()

    def grid(self) -> Grid:
        texts = [text for caption in self.captions for text in caption]
        widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
        width = min(max(self._side, widest + 4), 3 * self._side) + 4
        height = self._side + 4 + LINE * max(map(len, self.captions), default=0)
        columns = max(1, self.width() // width)
        count = min(len(self.images), columns * max(1, self.height() // height))
        return Grid(count, columns, QRectF(0, 0, self.width(), -(-count // columns) * height))

    def draw(self, painter: QPainter) -> None:
        if not len(self.images):
            write(painter, QRectF(self.rect()), self.when_empty)
        grid = self.grid()
        for i in range(grid.count):
            cell, image = grid.cell(i), grey_image(self.images[i])
            size = image.size().scaled(self._side, self._side, Qt.AspectRatioMode.KeepAspectRatio)
            box = QRectF(
                cell.center().x() - size.width() / 2, cell.top() + 2, size.width(), size.height()
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, image)
            for n, text in enumerate(self.captions[i] if self.captions else ()):
                write(
                    painter, QRectF(cell.left(), box.bottom() + n * LINE, cell.width(), LINE), text
                )
            if i == self._selected and self.hasFocus():
                outline(painter, box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(self.grid().index_at(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.grid().neighbour(self._selected, event.key())
        event.setAccepted(index is not None)
        self._choose(index)

    def _choose(self, index: int | None) -> None:
        if index is not None:
            self._selected = index
            self.update()
            self.chosen.emit(index)

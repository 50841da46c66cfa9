"""The confusion matrix, with each class's accuracy beside its row."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from cneural.runs.accuracy import percent
from cneural.study.results import Results

from ...theme import theme
from ...widgets.figure import LEFT, RIGHT, Figure, write
from ...widgets.grid import Grid, outline
from ...widgets.imaging import draw_scale, sheet_image
from ...widgets.readout import Readout

SIDE, FOOT = 52, 22
WORST = 0.1  # the share of a class, all read as one other, that gets the full orange


class ConfusionMatrix(Figure):
    chosen = Signal(object)  # (true class, answer), or None to let go of it

    def __init__(self) -> None:
        tip = "Rows are true classes and columns are answers. Click a cell to see its images."
        super().__init__("Confusion matrix", tip)
        self.cell: tuple[int, int] | None = None
        self._results: Results | None = None
        self._names: tuple[str, ...] = ()
        self._readout = Readout(self)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(230, 200)

    def show_results(self, results: Results | None, names: tuple[str, ...]) -> None:
        self._results, self._names = results, names
        self.update()

    def grid(self) -> Grid:
        count = len(self._names)
        widest = max(map(self.fontMetrics().horizontalAdvance, self._names[:60]), default=0)
        names = min(widest + 2, 76)
        head = 18 + (names + 2 if names > 20 else 15)  # long names stand upright
        return Grid(
            count * count, count, QRectF(self.rect()).adjusted(22 + names, head, -SIDE, -FOOT)
        )

    def draw(self, painter: QPainter) -> None:
        if not self._results:
            return
        counts, grid = self._results.confusion, self.grid()
        box, cell = grid.box, grid.cell(0)
        shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
        shades = np.where(np.eye(len(counts), dtype=bool), shares, -np.minimum(1, shares / WORST))
        painter.drawImage(box, sheet_image(shades[None], 1, 1, 0))
        scale = QRectF(0, 0, min(box.width(), 400), 16)
        scale.moveCenter(QPointF(box.center().x(), box.bottom() + 13))
        draw_scale(painter, scale, (f"≥{WORST:.0%} of a row wrong", "100% of a row right"))
        write(painter, QRectF(box.left(), 0, box.width(), 15), "read as")
        write(painter, QRectF(box.right(), box.top() - 17, SIDE, 16), "correct", align=RIGHT)
        painter.save()
        painter.rotate(-90)
        write(painter, QRectF(-box.bottom(), 0, box.height(), 15), "true class")
        painter.restore()
        every = max(1, int(np.ceil(13 / cell.height())))
        for i in range(0, len(counts), every):
            name, share = self._names[i], self._results.class_accuracy[i]
            line = QRectF(18, box.top() + i * cell.height(), box.left() - 22, cell.height())
            write(painter, line, name, theme().text, RIGHT)
            line.setRight(self.width())
            images = min(counts[i].sum(), 1000)  # there is room for one decimal
            write(
                painter, line, "–" if share is None else percent(share, images), theme().text, RIGHT
            )
            painter.save()
            painter.translate(box.left() + (i + 0.5) * cell.width(), box.top())
            if box.top() > 36:
                painter.rotate(-90)
                write(painter, QRectF(3, -8, box.top() - 19, 16), name, theme().text, LEFT)
            else:
                write(painter, QRectF(-12, -17, 24, 16), name, theme().text)
            painter.restore()
        if cell.height() >= 13 and cell.width() >= 18:
            self._draw_counts(painter, grid, counts, shades)
        if self.cell:
            outline(painter, grid.cell(self.cell[0] * len(counts) + self.cell[1]))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.grid().index_at(event.position())
        if index is not None and event.button() == Qt.MouseButton.LeftButton:
            cell = divmod(index, len(self._names))
            self.chosen.emit(None if cell == self.cell else cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._results or (index := self.grid().index_at(event.position())) is None:
            self._readout.hide()
            return
        true, read = divmod(index, len(self._names))
        lines = (
            f"{self._names[true]} read as {self._names[read]}",
            f"{self._results.confusion[true, read]:,} images",
        )
        self._readout.point_at(event.position().toPoint(), theme().of_series(0), *lines)

    def leaveEvent(self, event: object) -> None:
        self._readout.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        count = len(self._names)
        index = self.grid().neighbour(
            self.cell and self.cell[0] * count + self.cell[1], event.key()
        )
        event.setAccepted(index is not None)
        if index is not None:
            self.chosen.emit(divmod(index, count))

    def _draw_counts(
        self, painter: QPainter, grid: Grid, counts: np.ndarray, shades: np.ndarray
    ) -> None:
        font = painter.font()
        widest = painter.fontMetrics().horizontalAdvance(str(counts.max()))
        font.setPointSizeF(font.pointSizeF() * min(1, (grid.cell(0).width() - 3) / widest))
        painter.setFont(font)
        for index in np.flatnonzero(counts).tolist():
            painter.setPen(theme().ink_on(theme().of_value(shades.flat[index])))
            painter.drawText(
                grid.cell(index), Qt.AlignmentFlag.AlignCenter, str(counts.flat[index])
            )

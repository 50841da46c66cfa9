"""A batch's images, each with the network's answer before and after the step."""

import html

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QScrollBar, QToolTip

from cneural.study.batch import BatchStep

from ...theme import theme
from ...widgets.figure import LEFT, RIGHT, Figure, write
from ...widgets.grid import Grid
from ...widgets.imaging import to_qimage

SIDE, LINE, GAP = 40, 15, 4
ARROW = 14  # pixels wide
LONGEST_NAME = 56


class BatchSheet(Figure):
    formats = ("png",)

    def __init__(self) -> None:
        tip = (
            "The images as the network got them. Under each is its answer before and after the "
            "step: bold blue if right, and orange if wrong. Scroll for more."
        )
        super().__init__("Images of the batch", tip)
        self._step: BatchStep | None = None
        self._names: tuple[str, ...] = ()
        self._cell_width = SIDE + GAP
        self.scroll_bar = QScrollBar(Qt.Orientation.Vertical)
        self.scroll_bar.setAccessibleName("Rows of the batch")
        self.scroll_bar.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scroll_bar.valueChanged.connect(self.update)
        self.setMinimumSize(2 * LONGEST_NAME + ARROW + GAP, SIDE + LINE + GAP)

    def show_step(self, step: BatchStep | None, class_names: tuple[str, ...]) -> None:
        self._step, self._names = step, class_names
        widest = max(map(self.fontMetrics().horizontalAdvance, class_names), default=0)
        self._cell_width = max(SIDE, 2 * min(widest + 2, LONGEST_NAME) + ARROW) + GAP
        self.resizeEvent(None)
        self.update()

    def grid(self) -> Grid:
        """The places in view. Images grow to fill whole rows."""
        rows = max(1, self.height() // (SIDE + LINE + GAP))
        side = self.height() / rows - LINE - GAP
        columns = max(1, int(self.width() / max(self._cell_width, side + GAP)))
        return Grid(rows * columns, columns, QRectF(self.rect()))

    def resizeEvent(self, event: object) -> None:
        grid, count = self.grid(), len(self._step.batch) if self._step else 0
        hidden_rows = max(0, -(-count // grid.columns) - grid.rows)
        self.scroll_bar.setRange(0, hidden_rows)
        self.scroll_bar.setPageStep(grid.rows)
        self.scroll_bar.setEnabled(bool(hidden_rows))

    def event(self, event: QEvent) -> bool:
        """Pointing at an image tells its true class."""
        if isinstance(event, QHelpEvent) and (told := self.about(QPointF(event.pos()))):
            QToolTip.showText(event.globalPos(), f"<p>{html.escape(told)}</p>", self)
            return True
        return super().event(event)

    def about(self, point: QPointF) -> str:
        grid, step = self.grid(), self._step
        if not step or (place := grid.index_at(point)) is None:
            return ""
        if (i := place + self.scroll_bar.value() * grid.columns) >= len(step.batch):
            return ""
        truth, before, after = (self._names[of[i]] for of in (step.batch.labels, *step.answers))
        return (
            f"This is “{truth}”. The answer was “{before}” before the step, and is “{after}” now."
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self.scroll_bar, event)

    def draw(self, painter: QPainter) -> None:
        if not (step := self._step):
            return
        grid = self.grid()
        first = self.scroll_bar.value() * grid.columns
        for i in range(first, min(first + grid.count, len(step.batch))):
            cell, image = grid.cell(i - first), to_qimage(step.batch.images[i])
            room = cell.adjusted(GAP / 2, 0, -GAP / 2, -LINE - GAP)
            box = QRectF(room)
            box.setSize(
                image.size().toSizeF().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            box.moveCenter(room.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.width() > 16)
            painter.drawImage(box, image)
            line = QRectF(room.left(), box.bottom() + 1, room.width(), LINE)
            write(painter, line, "→")
            half = (line.width() + ARROW) / 2
            sides = ((line.adjusted(0, 0, -half, 0), RIGHT), (line.adjusted(half, 0, 0, 0), LEFT))
            for answers, (place, align) in zip(step.answers, sides, strict=True):
                self._write_answer(painter, place, align, answers[i], step.batch.labels[i])

    def _write_answer(
        self, painter: QPainter, box: QRectF, align: Qt.AlignmentFlag, answer: int, label: int
    ) -> None:
        font = self.font()
        font.setBold(bool(answer == label))
        painter.setFont(font)
        colour = theme().accent if answer == label else theme().negative
        write(painter, box, self._names[answer], QColor(colour), align)
        painter.setFont(self.font())

"""A layer's activation function as a curve, with a dot where each of its neurons lies."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from cneural.arrays import Floats
from cneural.explain.quantities import Cell
from cneural.explain.step import Curve
from cneural.study.worked_example import WorkedExample

from ...theme import theme
from ...widgets.axis import round_up
from ...widgets.figure import LEFT, RIGHT, Drawn, write
from ...widgets.imaging import brief

LEAST_REACH = 5  # of the z axis each way: far enough for a sigmoid to lie flat
MOST_DOTS = 200
MARGIN, LINE, TANGENT = 30, 15, 26  # pixels


class ActivationCurve(Drawn):
    def __init__(self) -> None:
        tip = "The activation for each sum z. Every dot is a neuron, and the ring the chosen one."
        super().__init__("Activation curve", tip)
        self._curve: Floats = np.zeros((2, 1))  # a row of z, and a row of a
        self._dots: Floats = self._curve
        self._chosen = (0.0, 0.0)
        self._slope: float | None = None
        self._title = ""
        self.setMinimumSize(150, 64)
        self.setMaximumSize(420, 240)

    def show_cell(self, example: WorkedExample, curve: Curve, cell: Cell) -> None:
        self._title, sigma, argument, slopes = curve
        sums = example.values(argument)
        reach = round_up(max(LEAST_REACH, 1.2 * float(np.abs(sums).max())))
        line, some = np.linspace(-reach, reach, 201), sums.flat[:: -(-sums.size // MOST_DOTS)]
        self._curve, self._dots = (np.stack([z, sigma(z)]) for z in (line, some))
        self._chosen = float(sums[cell.at]), float(sigma(sums)[cell.at])
        self._slope = example.value(slopes.at(*cell.at)) if slopes else None
        self.update()

    def place(self, z: float, a: float) -> QPointF:
        frame, (zs, activations) = self._frame(), self._curve
        across, up = (z - zs[0]) / np.ptp(zs), (a - activations[0]) / np.ptp(activations)
        return QPointF(frame.left() + across * frame.width(), frame.bottom() - up * frame.height())

    def draw(self, painter: QPainter) -> None:
        if not self._title:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._draw_axes(painter)
        curve, dots = (
            QPolygonF(list(map(self.place, *each.tolist()))) for each in (self._curve, self._dots)
        )
        painter.setPen(QPen(QColor(theme().muted), 1.5))
        painter.drawPolyline(curve)
        painter.setPen(QPen(QColor(theme().accent), 5, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(dots)
        (z, a), chosen = self._chosen, self.place(*self._chosen)
        if self._slope is not None:
            tangent = QLineF(chosen, self.place(z + 1, a + self._slope))
            tangent.setLength(TANGENT)
            painter.setPen(QPen(QColor(theme().error), 2))
            painter.drawLine(tangent.pointAt(-1), tangent.p2())
        painter.setPen(QPen(QColor(theme().text), 2))
        painter.drawEllipse(chosen, 5, 5)

    def _frame(self) -> QRectF:
        return QRectF(self.rect()).adjusted(MARGIN, 8, -10, -LINE - 6)

    def _draw_axes(self, painter: QPainter) -> None:
        frame, origin = self._frame(), self.place(0, 0)
        (left, right), (lowest, highest) = self._curve[:, [0, -1]].tolist()
        painter.setPen(QColor(theme().line))
        painter.drawLine(QLineF(frame.left(), origin.y(), frame.right(), origin.y()))
        painter.drawLine(QLineF(origin.x(), frame.top(), origin.x(), frame.bottom()))
        foot = QRectF(frame.left(), frame.bottom() + 6, frame.width(), LINE)
        write(painter, foot, brief(left), align=LEFT)
        write(painter, foot, "sum z")
        write(painter, foot, brief(right), align=RIGHT)
        for height in (round(lowest), round(highest)):
            box = QRectF(0, self.place(0, height).y() - LINE / 2, MARGIN - 7, LINE)
            write(painter, box, brief(height), align=RIGHT)
        name = QRectF(frame.left() + 2, frame.top() - 2, frame.width() / 2 - 6, LINE)
        write(painter, name, self._title, theme().text, LEFT)

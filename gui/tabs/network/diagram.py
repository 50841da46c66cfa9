"""The network as a picture: every neuron, lit by one image, and the links that matter most."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen

from cneural.arrays import Floats, Pixels
from cneural.kinds import loss_kind
from cneural.nn.network import Network
from cneural.study.neurons import Neuron, strongest, strongest_links

from ...theme import theme
from ...widgets.bars import shown_classes
from ...widgets.figure import LEFT, Figure, write
from ...widgets.grid import Grid, outline
from ...widgets.imaging import grey_image, sheet_image

FOOT = 20
MOST_CIRCLES = 300  # a wider layer is drawn as a mosaic


class Diagram(Figure):
    chosen = Signal(object)

    def __init__(self) -> None:
        tip = (
            "Stronger colour is more activation; a filter shows the most in its map. The links are "
            "those that add most (blue) or take most (orange) for this image. Click a neuron, or "
            "use the arrows and Page Up and Down."
        )
        super().__init__("Network diagram", tip)
        self.selected = Neuron(0, 0)
        self.off: set[Neuron] = set()
        self._a: list[Floats] = []
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(170)

    def light(
        self, network: Network, image: Pixels, a: list[Floats], names: tuple[str, ...]
    ) -> None:
        self._image, self._names = image, names
        counts = [image.size, *map(len, network.biases)]
        self._a = [np.nan_to_num(strongest(*each)[:, 0]) for each in zip(a, counts, strict=True)]
        self._units = ["filters" if w.ndim > 2 else "neurons" for w in network.weights[:-1]]
        self._wording = loss_kind(network).show
        self._outputs = shown_classes(self._a[-1])
        self._links = strongest_links(network, a)
        self.update()

    def clear(self) -> None:
        self._a = []
        self.off.clear()
        self.update()

    def neuron_box(self, neuron: Neuron) -> QRectF | None:
        return self._box(self._grids(), neuron.layer + 1, neuron.position)

    def draw(self, painter: QPainter) -> None:
        if not self._a:
            return
        grids = self._grids()
        painter.drawImage(grids[0].box, grey_image(self._image))
        for layer, grid in enumerate(grids):
            count = len(self._a[layer])
            title = ["pixels", *self._units, "outputs"][layer]
            room = self.width() / len(grids)
            text = f"{count:,} {title}" if room > 90 else f"{count:,}"
            write(
                painter,
                QRectF(grid.box.center().x() - room / 2, self.height() - 16, room, 16),
                text,
            )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer in range(1, len(grids)):
            self._draw_layer(painter, layer, grids[layer])
        self._draw_links(painter, grids)
        for neuron in self.off:
            if box := self._box(grids, neuron.layer + 1, neuron.position):
                painter.setPen(QPen(QColor(theme().negative), 2))
                painter.drawLine(box.topLeft(), box.bottomRight())
                painter.drawLine(box.topRight(), box.bottomLeft())
        if box := self.neuron_box(self.selected):
            outline(painter, box)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for layer, grid in enumerate(self._grids()[1:] if self._a else []):
            if (index := grid.index_at(event.position())) is not None:
                is_output = layer == len(self._a) - 2
                self.chosen.emit(Neuron(layer, self._outputs[index] if is_output else index))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        layer, position = self.selected
        turn = {Qt.Key.Key_PageUp.value: -1, Qt.Key.Key_PageDown.value: 1}.get(event.key())
        if self._a and turn:
            self.chosen.emit(Neuron((layer + turn) % (len(self._a) - 1), 0))
        elif (
            self._a
            and (index := self._grids()[layer + 1].neighbour(position, event.key())) is not None
        ):
            self.chosen.emit(Neuron(layer, index))
        else:
            event.ignore()

    def _grids(self) -> list[Grid]:
        height, hidden = self.height() - FOOT, len(self._a) - 2
        side = min(height * 0.5, self.width() / (4 + hidden))
        rows, columns = self._image.shape
        picture = QRectF(0, 0, side * min(1, columns / rows), side * min(1, rows / columns))
        picture.moveCenter(QPointF(side / 2, height / 2))
        names = min(
            max(self.fontMetrics().horizontalAdvance(name) for name in self._names[:60]), 90
        )
        outputs = QRectF(self.width() - names - 78, 0, 24, height)
        if len(self._outputs) < 8:
            outputs.adjust(0, height * 0.15, 0, -height * 0.15)
        span = (outputs.left() - side) / max(1, hidden)
        margin = min(span * 0.22, 70)
        layers = [
            Grid.fitting(
                len(a),
                QRectF(side + i * span + margin, 2, span - 2 * margin, height - 4),
                largest=26,
            )
            if len(a) > height / 14
            else Grid(len(a), 1, QRectF(side + (i + 0.5) * span - 12, 2, 24, height - 4))
            for i, a in enumerate(self._a[1:-1])
        ]
        return [
            Grid(rows * columns, columns, picture),
            *layers,
            Grid(len(self._outputs), 1, outputs),
        ]

    def _box(self, grids: list[Grid], layer: int, position: int) -> QRectF | None:
        if layer == len(grids) - 1:
            if position not in self._outputs:
                return None
            position = self._outputs.index(position)
        cell = grids[layer].cell(position)
        square = QRectF(0, 0, *[min(cell.width(), cell.height())] * 2)
        square.moveCenter(cell.center())
        return square

    def _draw_layer(self, painter: QPainter, layer: int, grid: Grid) -> None:
        is_output = layer == len(self._a) - 1
        a = self._a[layer][self._outputs] if is_output else self._a[layer]
        limit = max(1.0, float(np.abs(a).max()))
        if len(a) > MOST_CIRCLES:
            painter.drawImage(grid.box, sheet_image(a.reshape(-1, 1, 1), limit, grid.columns, 0))
            return
        radius = 0.42 * min(grid.cell(0).width(), grid.cell(0).height())
        painter.setPen(Qt.PenStyle.NoPen)
        for i, value in enumerate(a.tolist()):
            painter.setBrush(theme().of_value(value / limit))
            painter.drawEllipse(grid.cell(i).center(), radius, radius)
        for i, value in enumerate(a.tolist() if is_output else []):
            box = QRectF(grid.box.right() + 4, grid.cell(i).top(), 0, grid.cell(i).height())
            box.setRight(self.width())
            text = (
                f"{self._names[self._outputs[i]]}   {self._wording(value, 0)}"
                if value >= 0.005
                else self._names[self._outputs[i]]
            )
            write(painter, box, text, theme().text if value == a.max() else None, LEFT)

    def _draw_links(self, painter: QPainter, grids: list[Grid]) -> None:
        for link in self._links:
            source = self._box(grids, link.layer, link.source)
            target = self._box(grids, link.layer + 1, link.target)
            if source and target:
                start, end = source.center(), target.center()
                bend = QPointF((end.x() - start.x()) / 2, 0)
                path = QPainterPath(start)
                path.cubicTo(start + bend, end - bend, end)
                colour = QColor(theme().accent if link.share > 0 else theme().negative)
                colour.setAlphaF(0.25 + 0.5 * abs(link.share))
                painter.strokePath(path, QPen(colour, 1 + 1.5 * abs(link.share)))

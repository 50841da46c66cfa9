"""In place of weight images, when the data is points: each neuron's response over the plane."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from cneural.arrays import Floats
from cneural.datasets import Split
from cneural.study.neurons import Neuron
from cneural.study.responses import Folding, fold, folding_layer, places, responses, side_for

from ...panels.panel import Panel
from ...state import Entry, State
from ...theme import theme
from ...widgets.basics import STRETCH, Caption, card, column, holder, label, row
from ...widgets.figure import LEFT, RIGHT, Figure, kept, write
from ...widgets.grid import Grid, outline
from ...widgets.imaging import ColourKey, colour_limit
from ...widgets.plane import Square, answers_image, paint_field, paint_points, values_image

SIDE = 28  # places along a tile
MOST_LAYERS, MOST_NEURONS, MOST_POINTS = 4, 32, 300
LARGEST_TILE, NAMES, LINE = 96, 58, 15  # pixels


class ResponseSheet(Figure):
    pointed = Signal(object)  # a neuron, or None
    chosen = Signal(object)

    def __init__(self) -> None:
        tip = (
            "Each tile is the whole plane, with one neuron's output at every place. Point at it to "
            "see it under the points, and click to inspect it."
        )
        super().__init__("Neuron responses", tip)
        self.layers: dict[int, Floats] = {}  # a row for each neuron
        self.is_line = False
        self._pointed: Neuron | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(90)

    def grids(self) -> dict[int, Grid]:
        """A band for each layer, with tiles of one size in all of them."""
        height = self.height() / max(1, len(self.layers))
        rooms = (
            QRectF(NAMES, n * height, self.width() - NAMES, height) for n in range(len(self.layers))
        )
        bands = dict(zip(self.layers, rooms, strict=True))
        fitted = (
            Grid.fitting(len(self.layers[n]), room, 1, LARGEST_TILE) for n, room in bands.items()
        )
        side = min((grid.cell(0).height() for grid in fitted), default=0)
        grids = {}
        for layer, room in bands.items():
            count = len(self.layers[layer])
            rows = -(-count // max(1, int(room.width() / side + 1e-6)))
            columns = -(-count // rows)
            box = QRectF(
                room.left(), room.center().y() - rows * side / 2, columns * side, rows * side
            )
            grids[layer] = Grid(count, columns, box)
        return grids

    def draw(self, painter: QPainter) -> None:
        if not self.layers:
            write(
                painter,
                QRectF(self.rect()),
                "It has no hidden neurons: the plane shows its output.",
            )
        for layer, grid in self.grids().items():
            names = QRectF(0, grid.box.top(), NAMES, grid.box.height())
            write(painter, names, f"Layer {layer}", align=LEFT)
            limit = max(1, colour_limit(self.layers[layer]))
            for position, values in enumerate(self.layers[layer]):
                box = grid.cell(position).adjusted(1.5, 1.5, -1.5, -1.5)
                if self.is_line:
                    _paint_line(painter, box, values / limit)
                else:
                    paint_field(painter, box, values_image(values, limit))
                if Neuron(layer, position) == self._pointed:
                    outline(painter, box)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        found = ((layer, grid.index_at(event.position())) for layer, grid in self.grids().items())
        self._point_at(next((Neuron(layer, at) for layer, at in found if at is not None), None))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self._pointed and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self._pointed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        neurons = [Neuron(n, at) for n, rows in self.layers.items() for at in range(len(rows))]
        now = neurons.index(self._pointed) if self._pointed in neurons else None
        if (wanted := Grid(len(neurons), 1, QRectF()).neighbour(now, event.key())) is not None:
            self._point_at(neurons[wanted])
        elif self._pointed and event.key() == Qt.Key.Key_Return:
            self.chosen.emit(self._pointed)
        else:
            event.ignore()

    def leaveEvent(self, event: object) -> None:
        self._point_at(None)

    focusOutEvent = hideEvent = leaveEvent

    def _point_at(self, neuron: Neuron | None) -> None:
        if neuron != self._pointed:
            self._pointed = neuron
            self.pointed.emit(neuron)
            self.update()


def _paint_line(painter: QPainter, box: QRectF, shares: Floats) -> None:
    painter.fillRect(box, QColor(theme().field))
    painter.setPen(QColor(theme().line))
    painter.drawRect(box)
    painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme().accent), 2))
    line = np.column_stack([np.linspace(-1.1, 1.1, len(shares)), shares.clip(-1, 1)])
    painter.drawPolyline(Square(box, -1.1, 1.1).on_screen(line))


class FoldedPlane(Figure):
    def __init__(self) -> None:
        tip = (
            "Every point, placed by the outputs of the layer's two neurons. The grey lines were a "
            "square grid on the plane. The output layer can only draw straight lines here."
        )
        super().__init__("Folded plane", tip)
        self.folding: Folding | None = None
        self.points: Split | None = None
        self.classes = 0
        self.setMinimumSize(120, 90)

    @property
    def square(self) -> Square:
        assert self.folding
        side = min(self.width(), self.height() - LINE)
        box = QRectF((self.width() - side) / 2, 0, side, side)
        return Square(box, self.folding.low, self.folding.high)

    def draw(self, painter: QPainter) -> None:
        if not (folding := self.folding):
            return
        square, grey = self.square, QColor(theme().text)
        painter.fillRect(square.box, QColor(theme().field))
        if folding.answers is not None:
            paint_field(painter, square.box, answers_image(folding.answers))
        grey.setAlpha(60)
        with kept(painter):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(grey, 1))
            for line in folding.lines:
                painter.drawPolyline(square.on_screen(line))
            if self.points:
                paint_points(painter, square, folding.points, self.points.labels, self.classes, 5)
        foot = QRectF(square.box.left(), square.box.bottom(), square.box.width() / 2, LINE)
        write(painter, foot, "↑ neuron 1", align=LEFT)
        write(painter, foot.translated(foot.width(), 0), "neuron 0 →", align=RIGHT)


class ResponsesPanel(Panel):
    interval, outlasts_painting = 0.1, True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.sheet, self.folded = ResponseSheet(), FoldedPlane()
        self.sheet.pointed.connect(state.focus.point_at_neuron)
        self.sheet.chosen.connect(self._inspect)
        self._part, self._fold_title = Caption(), label("", "title")
        self._key = ColourKey("each layer to its own scale")
        heading = row(label("What each neuron does", "title"), (self._part, 1))
        tiles = column(heading, (self.sheet, 1), row(self._key, STRETCH), spacing=2)
        self._folding = holder(column(self._fold_title, (self.folded, 1), spacing=2))
        self.set_content(column(card((row((tiles, 2), (self._folding, 1)), 1))))

    def refresh(self, entry: Entry) -> None:
        info, network = entry.run.data, self.state.runs.snapshot.network
        if not info.space:
            return
        sizes, layer = [len(b) for b in network.biases[:-1]], folding_layer(network)
        shown = np.unique(np.linspace(1, len(sizes), min(len(sizes), MOST_LAYERS)).round())
        layers, side = [int(each) for each in shown], side_for(network, SIDE)
        points = entry.splits.spread("training", MOST_POINTS) if entry.data and layer else None

        def work() -> tuple[list[Floats], Folding | None]:
            tiles = responses(network, places(info.width, side), layers, MOST_NEURONS)
            inputs = np.asarray(points.images, np.float32) if points else places(info.width, 0)
            return tiles, fold(network, layer, inputs, 2 * side) if layer else None

        def show(found: tuple[list[Floats], Folding | None]) -> None:
            tiles, self.folded.folding = found
            self.sheet.layers = dict(zip(layers, tiles, strict=True))
            self.sheet.is_line = info.width == 1
            self.folded.points, self.folded.classes = points, len(info.class_names)
            self._fold_title.setText(f"Layer {layer} folds the plane")
            self._folding.setVisible(layer is not None)
            self._key.setVisible(bool(layers) and info.width == 2)
            count = sum(map(len, tiles))
            self._part.setText(f"{count} of {sum(sizes):,} neurons" if count < sum(sizes) else "")
            self.sheet.update()
            self.folded.update()

        self.compute((network, entry.data), work, show, sum(w.size for w in network.weights) < 5000)

    def forget(self) -> None:
        self.sheet.layers, self.folded.folding = {}, None

    def _inspect(self, neuron: Neuron) -> None:
        self.state.focus.pick_neuron(neuron)
        self.state.focus.tab_wanted.emit("Network/Layers")

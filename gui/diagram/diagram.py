"""The diagram as a widget: it is lit by an image, and answers the pointer and the keyboard."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap

from cneural.arrays import CHANNELS
from cneural.explain.quantities import Cell
from cneural.study.forward_pass import ForwardPass
from cneural.study.neurons import Neuron

from ..theme import theme
from ..widgets.figure import Figure
from ..widgets.grid import outline
from ..widgets.imaging import brief
from ..widgets.readout import Readout
from .captions import FOOT, HEAD
from .frames import Frame, blocks_of, frames_of
from .layout import MOST_OUTPUTS, PADDING, Column, is_numbered, lay_out, shapes_of
from .numbers import PICTURE, number_at
from .overlays import flow_of, paint_flow, paint_operands, paint_sources
from .painting import paint_scene
from .scene import SKIP_LANE, Line, Progress, Scene

PASSES, PASS_MS = 2.5, 800  # of the flow, which then rests halfway


class Diagram(Figure):
    chosen = Signal(object)  # a cell
    pointed = Signal(object)  # a cell, or None

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.scene: Scene | None = None
        self.marked: Cell | None = None
        self.under_pointer: Cell | None = None
        self.readout = Readout(self)
        self._off: Collection[Neuron] = ()
        self._opened = 0
        self._pointer, self._laid_out_in = QPoint(), QRectF()
        self._still: QPixmap | None = None
        self._flow: list[Line] = []
        self.clock = QVariantAnimation(self, duration=round(PASSES * PASS_MS))
        self.clock.setStartValue(0.0)
        self.clock.setEndValue(PASSES)
        self.clock.valueChanged.connect(lambda: self.update())
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(300, 120)

    def light(
        self,
        image: ForwardPass,
        progress: Progress | None = None,
        off: Collection[Neuron] = (),
        opened: int = 0,
    ) -> None:
        """Of many blocks, the one with the step's layer is unfolded, or else that with `opened`."""
        before, self._opened = self.scene and self.scene.progress, opened
        frames = frames_of(image, progress.layer if progress else opened)
        self.scene, self._off = (
            Scene(image, frames, self._columns_for(image, frames), progress),
            off,
        )
        self._still, self._flow = None, flow_of(self.scene)
        if self._flow and progress != before:
            self.clock.stop()
            self.clock.start()
        if self.under_pointer:
            self._point_at(self._pointer)
        self.update()

    def mark(self, cell: Cell | None) -> None:
        self.marked = cell
        self.update()

    def clear(self) -> None:
        self.scene = self.marked = self.under_pointer = self._still = None
        self.readout.hide()
        self.update()

    def draw(self, painter: QPainter) -> None:
        if self.scene:
            paint_scene(painter, self.scene, QRectF(self.rect()), self._off)
            self._draw_overlays(painter, self.scene)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.scene:
            return
        if not self._still or self._still.devicePixelRatio() != self.devicePixelRatioF():
            self._still = QPixmap(self.size() * self.devicePixelRatioF())
            self._still.setDevicePixelRatio(self.devicePixelRatioF())
            self._still.fill(QColor(theme().card))
            with QPainter(self._still) as painter:
                painter.setFont(self.font())
                paint_scene(painter, self.scene, QRectF(self.rect()), self._off)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._still)
            self._draw_overlays(painter, self.scene)

    def resizeEvent(self, event: object) -> None:
        if self.scene:
            self.light(self.scene.image, self.scene.progress, self._off, self._opened)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position().toPoint())
        self.pointed.emit(self.under_pointer)

    def leaveEvent(self, event: object) -> None:
        self._point_at(QPoint(-1, -1))
        self.pointed.emit(None)

    def event(self, event: QEvent) -> bool:
        covers_readout = event.type() == QEvent.Type.ToolTip and self.readout.isVisible()
        return covers_readout or super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.scene or event.button() != Qt.MouseButton.LeftButton:
            return
        scene, point = self.scene, event.position()
        cell = self._cell_at(point)
        for column in scene.columns if cell is None else ():  # between two maps, or on the frame
            if column.grid.box.adjusted(-PADDING, -PADDING, PADDING, PADDING).contains(point):
                slot = column.grid.index_at(point) or 0
                cell = self._cell_at(column.slot(slot).center())
        if cell:
            self.chosen.emit(_unfolding(scene, cell))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and down go through a column, and Page Up and Page Down from column to column."""
        across = {Qt.Key.Key_PageUp.value: -1, Qt.Key.Key_PageDown.value: 1}.get(event.key(), 0)
        down = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key(), 0)
        if not (self.scene and (across or down)):
            event.ignore()
            return
        columns, number, slot = self.scene.columns[1:], 0, 0
        if box := self.marked and self.scene.cell_box(self.marked):
            for i, column in enumerate(columns):
                if (at := column.grid.index_at(box.center())) is not None:
                    number, slot = (i + across) % len(columns), at + down
        column = columns[number]
        if cell := self._cell_at(column.slot(slot % column.grid.count).center()):
            self.chosen.emit(_unfolding(self.scene, cell) if across else cell)

    def _columns_for(self, image: ForwardPass, frames: list[Frame]) -> list[Column]:
        """They seldom move, and placing them anew would take a fifth of each frame."""
        room, before = self._room(image), self.scene
        if before and (self._laid_out_in, shapes_of(before.image, before.frames)) == (
            room,
            shapes_of(image, frames),
        ):
            return before.columns
        self._laid_out_in = room
        return lay_out(image, frames, room)

    def _room(self, image: ForwardPass) -> QRectF:
        names = (
            image.class_names[i] for i in image.most_active(image.units(image.layers), MOST_OUTPUTS)
        )
        widest = min(max(map(self.fontMetrics().horizontalAdvance, names)) * 1.4, 110)
        left, right = (36 if image.is_point else PICTURE + 8, 24) if is_numbered(image) else (2, 82)
        return QRectF(self.rect()).adjusted(
            left, HEAD + SKIP_LANE * bool(blocks_of(image)), -widest - right, -FOOT
        )

    def _draw_overlays(self, painter: QPainter, scene: Scene) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.clock.state() is QVariantAnimation.State.Running or not scene.is_numbered:
            paint_flow(painter, scene, self._flow, self.clock.currentValue())
        if scene.is_numbered:
            if cell := self.under_pointer or self.marked:
                paint_operands(painter, scene, cell)
            return
        if self.under_pointer:
            paint_sources(painter, scene, self.under_pointer)
        elif (
            self.marked
            and not scene.progress
            and scene.image.is_convolutional(self.marked.quantity.layer)
        ):
            paint_sources(painter, scene, self.marked)
        if box := self.marked and scene.cell_box(self.marked):
            outline(painter, box)

    def _cell_at(self, point: QPointF) -> Cell | None:
        if self.scene and self.scene.is_numbered:
            return number_at(self.scene, point)
        return self.scene.cell_at(point) if self.scene else None

    def _point_at(self, point: QPoint) -> None:
        self.under_pointer = cell = self._cell_at(point.toPointF())
        self.setCursor(Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor)
        self._pointer = point
        if self.scene and cell and not self.scene.is_numbered:
            self.readout.point_at(point, None, *_describe(self.scene, cell))
        else:
            self.readout.hide()
        self.update()


def _unfolding(scene: Scene, cell: Cell) -> Cell:
    """A fold opens at the end nearer to what is open already, so that nothing is passed over."""
    frame = next((each for each in scene.frames if each.layer == cell.quantity.layer), None)
    if not (frame and frame.is_folded and frame.is_after_open):
        return cell
    sums = scene.image.weighted(frame.layers[0]).output
    return scene.image.strongest_cell(sums, 0)


def _describe(scene: Scene, cell: Cell) -> list[str]:
    image, quantity, (unit, *place) = scene.image, cell.quantity, cell.at
    value, layer = brief(image.value(cell), 4), quantity.layer
    if not layer and image.is_point:
        return [f"input {unit}", value]
    if not layer:
        row, column = place or divmod(unit, image.image.shape[1])
        if image.image.ndim == 3:
            levels = zip(CHANNELS, image.image[row, column].tolist(), strict=True)
            value = ", ".join(f"{name} {brief(level / 255)}" for name, level in levels)
        return [f"pixel in row {row}, column {column}", value]
    maker = image.maker_of(quantity)
    who = maker.place_name(cell) if maker else ""
    if layer == image.layers:
        who = f"output “{image.class_names[unit]}”"
    lines = [f"{'error' if quantity.is_gradient else quantity.role.noun} {value}"]
    if scene.progress and not scene.knows(quantity):
        lines = ["not worked out yet"]
    for stage in image.stages_of(layer):
        is_next = stage.input == quantity and not stage.is_drawn
        if is_next and stage.factor and not image.value(stage.factor.at(*cell.at)):
            lines.append(f"silenced by {stage.title}")
    if len(place) == 2 and image.is_convolutional(layer):
        _, rows, columns = image.receptive_field(cell)[-1].ranges
        lines[0] += f", from {len(columns)} × {len(rows)} pixels"
    return [who, *lines]

"""Which patches one patch attends to, shown on the image itself, for every head."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from cneural.arrays import Floats
from cneural.explain.quantities import Cell
from cneural.kinds.attention import AttentionKind
from cneural.kinds.patches import PatchesKind
from cneural.study.forward_pass import ForwardPass

from ...theme import theme
from ...widgets.figure import LEFT, Figure, kept, write
from ...widgets.grid import Grid
from ...widgets.imaging import brief, to_qimage

LINE, GAP = 17, 10  # pixels
MOST_HEADS = 6  # side by side
SMALLEST_WRITTEN = 0.05  # share
SHADE, RING = QColor("#2f7df0"), QColor("#ffb84d")  # they lie on the image, whatever the theme


class Head(NamedTuple):
    stage: AttentionKind
    number: int

    @property
    def title(self) -> str:
        return f"layer {self.stage.number}, head {self.number}"

    def shares(self, patch: int) -> Floats:
        """What this patch takes from each."""
        return np.nan_to_num(self.stage.arrays.values(self.stage.attention)[self.number, :, patch])


def heads_of(image: ForwardPass) -> list[Head]:
    stages = (stage for stage in image.all_stages if isinstance(stage, AttentionKind))
    return [Head(stage, number) for stage in stages for number in range(stage.layer.heads)]


class AttentionView(Figure):
    opened = Signal(object)  # the cell of a score, to be worked out

    def __init__(self) -> None:
        tip = "Blue is what it takes from each patch. The arrows and Enter work too."
        super().__init__("Attention", tip)
        self.patch: int | None = None  # until one is chosen, the one with most in it
        self.heads: list[Head] = []
        self._image: ForwardPass | None = None
        self._head = self._all_heads = 0
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(300, 130)

    def show_image(self, image: ForwardPass, layer: int) -> None:
        """If there is no room for all the heads, it shows those from `layer` on."""
        heads = heads_of(image)
        later = sum(head.stage.number < layer for head in heads)
        first = max(0, min(later, len(heads) - MOST_HEADS))
        self._image, self.heads, self._all_heads = (
            image,
            heads[first : first + MOST_HEADS],
            len(heads),
        )
        self._head = min(self._head, len(self.heads) - 1)
        self.update()

    def clear(self) -> None:
        self._image, self.heads, self.patch, self._head = None, [], None, 0

    def follow(self, pointed: Cell | None) -> None:
        """The pointer on the diagram's own picture chooses a patch too."""
        if self.heads and pointed and not pointed.quantity.layer:
            size, (_, row, column) = self._cutter.layer.size, pointed.at
            self._choose(row // size * self.patches(0).columns + column // size)

    def picture(self, place: int) -> QRectF:
        assert self._image
        height, width = self._image.image.shape[:2]
        room = QRectF(self.rect()).adjusted(0, LINE, 0, -LINE - 2)
        pitch = min(room.width() / len(self.heads), room.height() * width / height + 4 * GAP)
        scale = min((pitch - GAP) / width, room.height() / height)
        box = QRectF(0, 0, width * scale, height * scale)
        box.moveCenter(room.center() + QPointF(pitch * (place - (len(self.heads) - 1) / 2), 0))
        return box

    def patches(self, place: int) -> Grid:
        """They may hang over the picture's right and lower edges."""
        assert self._image
        box, (height, width), cutter = (
            self.picture(place),
            self._image.image.shape[:2],
            self._cutter,
        )
        (down, across), side = (
            cutter.layer.grid(height, width),
            cutter.layer.size * box.width() / width,
        )
        return Grid(
            down * across, across, QRectF(box.left(), box.top(), across * side, down * side)
        )

    def conclusion(self) -> str:
        head, score = self.heads[self._head], self._largest_score()
        _, key, patch = score.at
        share = head.shares(patch)[key]
        source = "itself" if key == patch else f"patch {key}"
        text = (
            f"In {head.title}, patch {patch} takes most from {source}: query · key scores "
            f"{brief(head.stage.arrays.value(score))}, and softmax makes that {share:.0%}."
        )
        is_part = len(self.heads) < self._all_heads
        return text + f" Shown: {len(self.heads)} of {self._all_heads} heads." * is_part

    def draw(self, painter: QPainter) -> None:
        if not (self._image and self.heads):
            return
        picture, chosen = to_qimage(self._image.image), self._chosen
        for place, head in enumerate(self.heads):
            box, patches = self.picture(place), self.patches(place)
            title = QRectF(box.left() - GAP, box.top() - LINE, box.width() + 2 * GAP, LINE)
            write(painter, title, head.title, theme().text if place == self._head else None)
            painter.drawImage(box, picture)
            with kept(painter):
                painter.setClipRect(box)
                _paint_shares(painter, patches, head.shares(chosen))
                painter.setPen(QPen(RING, 2.5))
                painter.drawRect(patches.cell(chosen).adjusted(1, 1, -1, -1))
        write(
            painter,
            QRectF(0, self.height() - LINE, self.width(), LINE),
            self.conclusion(),
            theme().text,
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        for place in range(len(self.heads)):
            if (patch := self.patches(place).index_at(event.position())) is not None:
                self._head = place
                self._choose(patch)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.heads and event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self.opened.emit(self._largest_score())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.heads and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit(self._largest_score())
        elif (
            self.heads
            and (patch := self.patches(0).neighbour(self._chosen, event.key())) is not None
        ):
            self._choose(patch)
        else:
            event.ignore()

    @property
    def _cutter(self) -> PatchesKind:
        assert self._image
        return next(each for each in self._image.stages_of(0) if isinstance(each, PatchesKind))

    @property
    def _chosen(self) -> int:
        patches = self._cutter.arrays.values(self._cutter.output)
        return int(patches.std(axis=0).argmax()) if self.patch is None else self.patch

    def _choose(self, patch: int) -> None:
        self.patch = patch
        self.update()

    def _largest_score(self) -> Cell:
        head, patch = self.heads[self._head], self._chosen
        return head.stage.scores.at(head.number, int(head.shares(patch).argmax()), patch)


def _write_number(painter: QPainter, cell: QRectF, patch: int) -> None:
    with kept(painter):
        font = painter.font()
        font.setPixelSize(8)
        painter.setFont(font)
        write(painter, QRectF(cell.left() + 3, cell.top() + 2, 20, 9), str(patch), "silver", LEFT)


def _paint_shares(painter: QPainter, patches: Grid, shares: Floats) -> None:
    """The largest share is the deepest blue. The image is dimmed, so that the numbers show."""
    font, shade = painter.font(), QColor(SHADE)
    font.setPixelSize(max(1, round(min(13, 0.36 * patches.cell(0).width()))))
    painter.setFont(font)
    painter.fillRect(patches.box, QColor(0, 0, 0, 110))
    for patch, share in enumerate(shares.tolist()):
        cell = patches.cell(patch)
        shade.setAlphaF(0.75 * share / (float(shares.max()) or 1))
        painter.fillRect(cell, shade)
        painter.setPen(QColor(128, 128, 128, 90))
        painter.drawRect(cell)
        if font.pixelSize() >= 10:
            _write_number(painter, cell, patch)
        if share >= SMALLEST_WRITTEN and font.pixelSize() >= 8:
            write(painter, cell.adjusted(-4, 0, 4, 0), f"{share:.0%}", "white")

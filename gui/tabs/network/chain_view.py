"""A nudge on its way to the loss: a box for each thing that it changes, and a factor between."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF

from cneural.study.chain import DIGITS, Chain, Link

from ...theme import theme
from ...widgets.figure import RIGHT, Figure, write

LINK_MS = 650  # for the change to pass one link
BOX_SHARE = 0.56  # of a column's width; the rest is for the arrow
ALMOST_ZERO = 1e-5
WIDEST_COLUMN, TALLEST_ROW = 190, 48


def plain(value: float, signed: bool = False) -> str:
    """Three digits, written out, since not everybody reads 2e-5."""
    if 0 < abs(value) < ALMOST_ZERO:
        return "almost 0"
    text = np.format_float_positional(value + 0, DIGITS, fractional=False, trim="-")
    return ("+" if signed and value > 0 else "") + text.replace("-", "−")


class ChainView(Figure):
    reached = Signal(object)  # the cells that the change has come to

    def __init__(self) -> None:
        tip = (
            "Each box holds a change, and each arrow multiplies it. Click to send the nudge again."
        )
        super().__init__("Chain of changes", tip)
        self.chain: Chain | None = None
        self.clock = QVariantAnimation(self)
        self.clock.valueChanged.connect(self._advance)
        self.clock.finished.connect(self._advance)
        self.setMinimumSize(300, 100)

    def show_chain(self, chain: Chain | None) -> None:
        self.chain = chain
        self._advance()

    def play(self) -> None:
        """Send the nudge down the chain from its start."""
        links = self._columns - 1 + bool(self.chain and self.chain.branches)
        self.clock.stop()
        self.clock.setStartValue(0.0)
        self.clock.setEndValue(float(links))
        self.clock.setDuration(max(1, links) * LINK_MS)
        self.clock.start()

    @property
    def is_playing(self) -> bool:
        return self.clock.state() is QVariantAnimation.State.Running

    @property
    def travelled(self) -> float:
        """How many links the change has passed."""
        return self.clock.currentValue() if self.is_playing else np.inf

    def box(self, column: int, row: float) -> QRectF:
        width = min(self.width() / (self._columns - 1 + BOX_SHARE), WIDEST_COLUMN)
        height = min(self.height() / (self._lanes + (self._lanes > 1)), TALLEST_ROW)
        left = (self.width() - width * (self._columns - 1 + BOX_SHARE)) / 2
        top = (self.height() - height * (self._lanes + (self._lanes > 1))) / 2
        gap = max(1, (height - 36) / 2)
        box = QRectF(left + column * width, top + row * height, BOX_SHARE * width, height)
        return box.adjusted(1, gap, -1, -gap)

    def draw(self, painter: QPainter) -> None:
        if not (chain := self.chain):
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        middle, last = (self._lanes - 1) / 2, self._columns - 1
        for column, link in enumerate(chain.trunk):
            self._draw_link(painter, link, column, middle, middle)
        for lane, links in enumerate(chain.branches):
            for i, link in enumerate(links):
                self._draw_link(painter, link, len(chain.trunk) + i, lane if i else middle, lane)
            if len(chain.trunk) + len(links) <= last:  # a shorter way than the others
                self._draw_link(painter, links[-1]._replace(factor=1, reason=""), last, lane, lane)
        if chain.others:
            box, words = self.box(last, len(chain.branches)), f"by {chain.others:,} other ways"
            self._draw_box(painter, box, "loss", chain.from_others, last)
            _write_beside(painter, box, words)
        if chain.branches:
            box = self.box(last, self._lanes)
            self._draw_box(painter, box, "loss in all", chain.total, last + 1)
            _write_beside(painter, box, "The ways add up:")

    def mousePressEvent(self, event: object) -> None:
        self.play()

    @property
    def _columns(self) -> int:
        chain = self.chain
        return len(chain.trunk) + max(map(len, chain.branches), default=0) if chain else 1

    @property
    def _lanes(self) -> int:
        return max(1, len(self.chain.branches) + bool(self.chain.others)) if self.chain else 1

    def _advance(self) -> None:
        chain, count = self.chain, int(min(self.travelled, self._columns)) + 1
        ways = [chain.trunk + links for links in chain.branches or [[]]] if chain else []
        self.reached.emit([cell for way in ways for link in way[:count] for cell in link.cells])
        self.update()

    def _draw_link(
        self, painter: QPainter, link: Link, column: int, from_row: float, row: float
    ) -> None:
        box = self.box(column, row)
        self._draw_box(painter, box, link.reaches, link.change, column)
        if not column:
            return
        before, tip = self.box(column - 1, from_row), QPointF(box.left() - 2, box.center().y())
        bend = QPointF(before.right() + 5, tip.y())
        fork = QPointF(bend.x(), before.center().y())
        painter.setPen(QPen(QColor(theme().faint), 1.3))
        painter.drawPolyline([QPointF(before.right(), fork.y()), fork, bend, tip])
        painter.setBrush(QColor(theme().faint))
        painter.drawPolygon(QPolygonF([tip, tip + QPointF(-4, 2.5), tip + QPointF(-4, -2.5)]))
        above = QRectF(bend - QPointF(1, 16), tip + QPointF(2, 0))
        factor = f"× {plain(link.factor)}"
        _fit_font(painter, 13, factor, above.width())
        write(painter, above, factor, theme().text)
        _fit_font(painter, 11, link.reason, above.width())
        write(painter, above.translated(0, 15), link.reason)
        if 0 < (along := self.travelled - column + 1) < 1:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme().error))
            painter.drawEllipse(QLineF(bend, tip).pointAt(along), 4.5, 4.5)

    def _draw_box(
        self, painter: QPainter, box: QRectF, name: str, change: float, turn: int
    ) -> None:
        """It is empty until the change has passed `turn` links."""
        is_reached = self.travelled >= turn
        is_last = turn == self._columns - (self._lanes == 1)
        painter.setPen(QPen(QColor(theme().error if is_reached else theme().line), 1 + is_last))
        painter.setBrush(QColor(theme().field))
        painter.drawRoundedRect(box, 6, 6)
        half = box.height() / 2
        _fit_font(painter, min(11, round(half - 2)), name, box.width() - 2)
        write(painter, box.adjusted(1, 2, -1, -half), name)
        text = plain(change, signed=True) if is_reached else "?"
        _fit_font(painter, min(13, round(half - 1)), text, box.width() - 2, is_bold=True)
        write(painter, box.adjusted(1, half - 2, -1, -1), text, theme().text)


def _write_beside(painter: QPainter, box: QRectF, words: str) -> None:
    _fit_font(painter, 12, words, 200)
    write(painter, QRectF(box.left() - 208, box.top(), 200, box.height()), words, align=RIGHT)


def _fit_font(painter: QPainter, size: int, text: str, room: float, is_bold: bool = False) -> None:
    """Set the font to this size, or to a smaller one in which the text fits."""
    font = QFont()
    font.setBold(is_bold)
    for pixels in range(max(size, 8), 7, -1):
        font.setPixelSize(pixels)
        painter.setFont(font)
        if painter.fontMetrics().horizontalAdvance(text) < room - 4:
            return

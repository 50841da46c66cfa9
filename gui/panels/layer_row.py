"""One layer of the stack: a sketch of it, its size and shape, and its buttons."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from cneural.runs.settings import SPECS

from ..theme import theme
from ..widgets.basics import STRETCH, button, describe, row
from ..widgets.figure import LEFT, Drawn, write

HEIGHT = 32
SKETCH = 54  # pixels wide
MOST_UNITS = 6
BUTTON = 19
# What each button does to the size, with its sign, name and tip.
ACTIONS = {
    -1: ("−", "Shrink", "Make this layer smaller: quicker, but it can learn less."),
    1: ("+", "Grow", "Make this layer larger: it can learn more, more slowly."),
    0: ("×", "Remove", "Take this layer out."),
}


@dataclass(frozen=True)
class Tier:
    """A layer as the stack shows it."""

    size: int
    is_convolutional: bool  # drawn as squares; neurons are dots
    title: str
    shape: str
    tip: str
    setting: str = ""  # that holds its size, if it can be edited
    place: int = 0  # in that setting

    @property
    def unit_places(self) -> list[float]:
        """A few units stand for many: one more for each doubling or so."""
        count = min(self.size, round(2 + 0.55 * math.log2(self.size)), MOST_UNITS)
        return [SKETCH / 2 + 8.8 * (i - (count - 1) / 2) for i in range(count)]


class LayerRow(Drawn):
    def __init__(self, resize: Callable[[Tier, int], None]) -> None:
        super().__init__("", "")
        self._resize = resize
        self.tier = Tier(1, False, "", "", "")
        self._neighbours: tuple[Tier | None, Tier | None] = (None, None)
        self.buttons = {
            direction: button(sign, tip, partial(self._press, direction))
            for direction, (sign, _, tip) in ACTIONS.items()
        }
        for each in self.buttons.values():
            each.setFixedSize(BUTTON, BUTTON)
            each.setStyleSheet("padding: 0")
        self.setLayout(row(STRETCH, *self.buttons.values(), spacing=1))
        self.setFixedHeight(HEIGHT)

    def show_tier(self, above: Tier | None, tier: Tier, below: Tier | None) -> None:
        self.tier, self._neighbours = tier, (above, below)
        name = "output layer" if above else "input layer"
        if tier.setting:
            name = f"{'convolution' if tier.is_convolutional else 'dense'} layer {tier.place + 1}"
        describe(self, name.capitalize(), tier.tip)
        for direction, each in self.buttons.items():
            each.setAccessibleName(f"{ACTIONS[direction][1]} {name}")
            each.setVisible(bool(tier.setting))
        if tier.setting:
            self.buttons[-1].setEnabled(tier.size > 1)
            self.buttons[1].setEnabled(tier.size < SPECS[tier.setting].limits[1])
        self.update()

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        tier, middle = self.tier, HEIGHT / 2
        painter.setPen(QPen(QColor(theme().faint), 0.5))
        for other, y in zip(self._neighbours, (middle - HEIGHT, middle + HEIGHT), strict=True):
            for theirs in other.unit_places if other else ():
                painter.drawLines([QLineF(x, middle, theirs, y) for x in tier.unit_places])
        painter.setPen(QColor(theme().card))
        painter.setBrush(QColor(theme().accent if tier.setting else theme().muted))
        half = 4.2 if self._neighbours[0] else 9  # the input is one large picture
        for x in tier.unit_places:
            if tier.is_convolutional:
                painter.drawRect(QRectF(x - half, middle - half, 2 * half, 2 * half))
            else:
                painter.drawEllipse(QPointF(x, middle), half, half)
        right = self.buttons[-1].x() if tier.setting else self.width()
        line = QRectF(SKETCH + 4, 1, right - SKETCH - 4, middle - 1)
        write(painter, line, tier.title, theme().text, LEFT)
        write(painter, line.translated(0, middle - 2), tier.shape, align=LEFT)

    def _press(self, direction: int) -> None:
        self._resize(self.tier, direction)

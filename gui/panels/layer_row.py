"""One layer of the stack: a sketch of it, its size and shape, and its buttons."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QMenu

from cneural.runs.layer_list import Layers

from ..theme import theme
from ..widgets.basics import STRETCH, add_action, button, describe, row
from ..widgets.figure import LEFT, Drawn, write
from .tiers import Tier

HEIGHT = 32
SKETCH = 54  # pixels wide
MOST_UNITS = 6
BUTTON = 19
# What each button does to the size, with its sign, name and tip.
ACTIONS = {
    -1: ("−", "Shrink", "Make this smaller, or repeat it less: quicker, but it can learn less."),
    1: ("+", "Grow", "Make this larger, or repeat it more: it can learn more, more slowly."),
    0: ("×", "Remove", "Take this out."),
}


def unit_places(tier: Tier) -> list[float]:
    """A few units stand for many: one more for each doubling or so."""
    count = min(tier.size, round(2 + 0.55 * math.log2(tier.size)), MOST_UNITS - tier.has_skip)
    return [SKETCH / 2 + 8.8 * (i - (count - 1) / 2) for i in range(count)]


class LayerRow(Drawn):
    def __init__(self, propose: Callable[[Layers], None]) -> None:
        super().__init__("", "")
        self._propose = propose
        self.tier = Tier("", "", "", "", 1)
        self._neighbours: tuple[Tier | None, Tier | None] = (None, None)
        self.buttons = {
            direction: button(sign, tip, partial(self._press, direction))
            for direction, (sign, _, tip) in ACTIONS.items()
        }
        for each in self.buttons.values():
            each.setFixedSize(BUTTON, BUTTON)
            each.setStyleSheet("padding: 0")
        self.menu = QMenu(self, toolTipsVisible=True)
        self.setLayout(row(STRETCH, *self.buttons.values(), spacing=1))
        self.setFixedHeight(HEIGHT)

    def show_tier(self, above: Tier | None, tier: Tier, below: Tier | None) -> None:
        self.tier, self._neighbours = tier, (above, below)
        opens = bool(tier.switches)
        describe(self, tier.name.capitalize(), tier.tip + " Click for its options." * opens)
        self.setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if opens else Qt.FocusPolicy.NoFocus)
        for direction, each in self.buttons.items():
            each.setAccessibleName(f"{ACTIONS[direction][1]} {tier.name}")
            each.setVisible(bool(tier.edits))
            each.setEnabled(direction in tier.edits)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._offer_switches()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space))
        if event.isAccepted():
            self._offer_switches()

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        tier, middle = self.tier, HEIGHT / 2
        painter.setPen(QPen(QColor(theme().faint), 0.5))
        for other, y in zip(self._neighbours, (middle - HEIGHT, middle + HEIGHT), strict=True):
            for theirs in unit_places(other) if other else ():
                painter.drawLines([QLineF(x, middle, theirs, y) for x in unit_places(tier)])
        painter.setPen(QColor(theme().card))
        painter.setBrush(QColor(theme().accent if tier.edits else theme().muted))
        is_picture = tier.is_convolutional and not self._neighbours[0]
        half = 9 if is_picture else 4.2
        for x in unit_places(tier):
            if tier.is_convolutional:
                painter.drawRect(QRectF(x - half, middle - half, 2 * half, 2 * half))
            else:
                painter.drawEllipse(QPointF(x, middle), half, half)
        if tier.has_skip:
            painter.setPen(QPen(QColor(theme().accent), 1.5))
            painter.drawArc(QRectF(SKETCH - 12, 3, 11, HEIGHT - 6), -90 * 16, 180 * 16)
        right = self.buttons[-1].x() if tier.edits else self.width()
        line = QRectF(SKETCH + 4, 1, right - SKETCH - 4, middle - 1)
        title = tier.title + " ▾" * bool(tier.switches)
        write(painter, line, title, theme().accent if self.hasFocus() else theme().text, LEFT)
        write(painter, line.translated(0, middle - 2), tier.shape, align=LEFT)

    def _press(self, direction: int) -> None:
        if direction in self.tier.edits:
            self._propose(self.tier.edits[direction])

    def _offer_switches(self) -> None:
        self.menu.clear()
        for switch in self.tier.switches:
            action = add_action(self.menu, switch.title, partial(self._propose, switch.layers))
            action.setCheckable(True)
            action.setChecked(switch.is_on)
            action.setToolTip(f"<p>{switch.tip}</p>")
        if self.tier.switches:
            self.menu.popup(self.mapToGlobal(QPoint(SKETCH, HEIGHT)))

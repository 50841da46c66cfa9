"""The base of everything that draws itself and can be exported as a picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QMenu, QPushButton, QScrollBar, QWidget

from ..theme import theme
from .basics import describe, menu_text
from .slide import ROOM, Slide

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
UNCLIPPED = Qt.TextFlag.TextDontClip.value  # as a number: joining flags is slow


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str | QColor | None = None,
    align: Qt.AlignmentFlag = CENTRE,
) -> None:
    """Plain text, cut to fit its box."""
    painter.setPen(QColor(colour or theme().muted))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(box.width()))
    painter.drawText(box, align.value | UNCLIPPED, fitted)


@contextmanager
def kept(painter: QPainter) -> Iterator[None]:
    painter.save()
    try:
        yield
    finally:
        painter.restore()


class Drawn(QWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter)


@runtime_checkable
class Host(Protocol):
    """A window that offers things to do with a figure."""

    def offer_figure(self, figure: "Figure", menu: QMenu) -> None: ...

    def moment(self) -> str:
        """Words for the earlier snapshot that is on screen, if one is."""


class Figure(Drawn):
    """It may draw itself, or hold other widgets and figures, or both.

    For an export it is resized to suit a slide, asked for `export_size`, and drawn at that size.
    """

    formats: tuple[str, ...] = ("png", "svg")
    subtitle = ""  # for a slide, which lacks the words around the figure
    is_of_one_moment = True

    def draw(self, painter: QPainter) -> None:
        """A figure that only holds others has nothing of its own to draw."""

    def export_size(self) -> QSize:
        return self.size()

    def draw_for_export(self, painter: QPainter) -> None:
        with kept(painter):
            self.draw(painter)
        _draw_children(painter, self)

    def draw_within(self, painter: QPainter, room: QRect) -> None:
        """Laid out for the room's shape if it can be, and otherwise scaled to fit."""
        with self._fitted(room.size()), kept(painter):
            size = self.export_size().expandedTo(QSize(1, 1))
            scale = min(room.width() / size.width(), room.height() / size.height())
            painter.translate(QRectF(room).center())
            painter.scale(scale, scale)
            painter.translate(-size.width() / 2, -size.height() / 2)
            self.draw_for_export(painter)

    def as_slide(self) -> Slide:
        window = self.window()
        moment = window.moment() if isinstance(window, Host) and self.is_of_one_moment else ""
        title = ", ".join(filter(None, (self.accessibleName(), self.subtitle, moment)))
        with self._fitted(ROOM):
            return Slide(self, title, self.export_size(), self.draw_within)

    def as_file(self, suffix: str) -> bytes:
        return self.as_slide().svg() if suffix.lower() == ".svg" else self.as_slide().png()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if isinstance(window := self.window(), Host):
            menu, figures = QMenu(self), figures_around(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            for figure in figures:
                menu.addSeparator()
                if len(figures) > 1:
                    menu.addAction(menu_text(figure.accessibleName())).setEnabled(False)
                window.offer_figure(figure, menu)
            menu.popup(event.globalPos())

    @contextmanager
    def _fitted(self, room: QSize) -> Iterator[None]:
        """Resized until its export, which may add a legend, just fills the room."""
        before, least = self.size(), self.minimumSizeHint()
        try:
            self.resize(room.expandedTo(least))
            added = self.export_size() - self.size()
            self.resize((room - added).expandedTo(room / 2).boundedTo(room).expandedTo(least))
            self.grab()  # a plot catches up with its size only when it is painted
            yield
        finally:
            self.resize(before)


def figures_around(widget: QWidget | None) -> list[Figure]:
    """The figures that a widget is, or is part of, from the inside out."""
    if widget is None:
        return []
    around = figures_around(widget.parentWidget())
    return [widget, *around] if isinstance(widget, Figure) else around


def outermost_figures(within: QWidget) -> list[Figure]:
    """Those that can be seen. A folded column is disabled."""
    shown = [each for each in within.findChildren(Figure) if each.isVisible() and each.isEnabled()]
    return [each for each in shown if len(figures_around(each)) == 1]


def _draw_children(painter: QPainter, parent: QWidget) -> None:
    """One by one, since a figure draws better for an export than it would on screen."""
    for child in parent.children():
        if not isinstance(child, QWidget) or child.isWindow() or not child.isVisibleTo(parent):
            continue
        with kept(painter):
            painter.translate(child.pos())
            painter.setFont(child.font())
            if not parent.rect().contains(child.geometry()):
                visible = parent.rect().translated(-child.pos())
                painter.setClipRect(visible, Qt.ClipOperation.IntersectClip)
            if isinstance(child, Figure):
                child.draw_within(painter, child.rect())
            elif not _is_only_a_control(child):
                with kept(painter):
                    child.render(painter, QPoint(), QRegion(), QWidget.RenderFlag(0))
                _draw_children(painter, child)


def _is_only_a_control(widget: QWidget) -> bool:
    """A button that is down stays, since it says what is shown."""
    is_idle_button = isinstance(widget, QPushButton) and not widget.isChecked()
    return is_idle_button or isinstance(widget, QScrollBar)

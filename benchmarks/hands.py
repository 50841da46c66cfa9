"""Random use of the mouse and keyboard on whatever is in view. It knows no particular panel."""

import random
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QHelpEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QWidget,
)
from shiboken6 import isValid

from gui.widgets.figure import Drawn, Figure
from gui.window import Window

from .driving import wait
from .props import WORDS

LEFT, Key, Modifier = Qt.MouseButton.LeftButton, Qt.Key, Qt.KeyboardModifier
KEYS = (
    *(Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_PageDown, Key.Key_Home),
    *(Key.Key_End, Key.Key_Space, Key.Key_Return, Key.Key_Escape, Key.Key_Delete, Key.Key_Tab),
)
FORBIDDEN = ("Quit", "downloads", "book's experiments")  # in a menu


class Hands:
    def __init__(self, window: Window, dice: random.Random) -> None:
        self.window, self.dice = window, dice

    def press(self) -> None:
        self.press_in(self.front)

    def press_in(self, part: QWidget) -> None:
        buttons = self.usable(QAbstractButton, part)
        for button in self._one([b for b in buttons if not (hasattr(b, "menu") and b.menu())]):
            QTest.mouseClick(button, LEFT)

    def click(self) -> None:
        for target, point in self._aim():
            click = self.dice.choice((QTest.mouseClick, QTest.mouseClick, QTest.mouseDClick))
            click(target, LEFT, self._modifier(), point)

    def hover(self) -> None:
        for target, point in self._aim():
            for each in (self.point(target), self.point(target), self.point(target), point):
                self._move(target, each)
                if not isValid(target):  # the window has replaced it meanwhile
                    return
            tip = QHelpEvent(QEvent.Type.ToolTip, point, target.mapToGlobal(point))
            QApplication.sendEvent(target, tip)

    def drag(self) -> None:
        for target, _ in self._aim():
            self.drag_on(target)

    def drag_on(self, target: QWidget) -> None:
        QTest.mousePress(target, LEFT, pos=self.point(target))
        for _ in range(self.dice.randrange(5)):
            QTest.mouseMove(target, self.point(target))
        QTest.mouseRelease(target, LEFT, pos=self.point(target))

    def scroll(self) -> None:
        for target, point in self._aim():
            places = QPointF(point), QPointF(target.mapToGlobal(point))
            turn = QPoint(), QPoint(0, 120 * self.dice.choice((-20, -1, 1, 20)))
            held = Qt.MouseButton.NoButton, Modifier.NoModifier
            wheel = QWheelEvent(*places, *turn, *held, Qt.ScrollPhase.NoScrollPhase, False)
            QApplication.sendEvent(target, wheel)

    def right_click(self) -> None:
        for target, point in self._aim():
            reason = QContextMenuEvent.Reason.Mouse
            QApplication.sendEvent(
                target, QContextMenuEvent(reason, point, target.mapToGlobal(point))
            )

    def key(self) -> None:
        for target in self._one(self.usable(Drawn) + self.usable(QAbstractItemView)):
            QTest.keyClick(target, self.dice.choice(KEYS), self._modifier())

    def slide(self) -> None:
        for slider in self._one(self.usable(QSlider)):
            slider.setSliderDown(True)
            for _ in range(3):
                slider.setValue(self.dice.randint(slider.minimum(), slider.maximum()))
                wait(0)
            slider.setSliderDown(False)

    def choose(self) -> None:
        for choice in self._one(self.usable(QComboBox)):
            choice.setCurrentIndex(index := self.dice.randrange(choice.count() or 1))
            if choice.count():
                choice.activated.emit(index)

    def type(self) -> None:
        for field in self._one(self.usable(QLineEdit)):
            field.setText(self.dice.choice(WORDS))
            QTest.keyClick(field, Key.Key_Return)

    def menu(self) -> None:
        for action in self._one(list(_offers(self.window.menuBar()))):
            action.trigger()

    def dismiss(self) -> None:
        QTest.keyClick(self.front, Key.Key_Escape)

    def answer_popup(self) -> None:
        popup = QApplication.activePopupWidget()
        offers = list(_offers(popup)) if isinstance(popup, QMenu) else []
        popup.close()
        for action in self._one(offers):
            action.trigger()

    @property
    def front(self) -> QWidget:
        """A dialog or an enlarged figure covers all else."""
        dialogs = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        stage = self.window.presenter.stage
        return dialogs[-1] if dialogs else stage if stage.figure else self.window

    def usable(self, kind: "type[QWidget]", part: QWidget | None = None) -> list:
        found = (part or self.front).findChildren(kind)
        return [each for each in found if each.isVisible() and each.isEnabled()]

    def point(self, widget: QWidget) -> QPoint:
        return QPoint(*(self.dice.randrange(side or 1) for side in widget.size().toTuple()))

    def _aim(self) -> Iterator[tuple[QWidget, QPoint]]:
        """The innermost widget at some point of a figure or a list, or of anything at all."""
        kind = self.dice.choice((Drawn, Drawn, Figure, Figure, QAbstractItemView, QWidget))
        for outer in self._one(self.usable(kind) or self.usable(Figure)):
            inner = outer.childAt(point := self.point(outer)) or outer
            if not isinstance(inner, QAbstractButton) and inner is not self.window.menuBar():
                yield inner, inner.mapFrom(outer, point)

    def _move(self, target: QWidget, point: QPoint) -> None:
        """Through the window, so that widgets are also entered and left."""
        top = target.window()
        # In full screen, the window can be smaller than the layout inside it.
        handle, place = top.windowHandle(), target.mapTo(top, point)
        if QRect(QPoint(), handle.size()).contains(place):  # and not scrolled out of it
            QTest.mouseMove(handle, place)

    def _modifier(self) -> Modifier:
        plain = [Modifier.NoModifier] * 3
        return self.dice.choice([*plain, Modifier.ShiftModifier, Modifier.ControlModifier])

    def _one(self, choices: list) -> list:
        """Or none, if there are none."""
        return self.dice.sample(choices, min(1, len(choices)))


def _offers(menu: QWidget) -> Iterator[QAction]:
    """Menus fill themselves as they open."""
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    for action in menu.actions():
        if not action.isEnabled() or any(words in action.text() for words in FORBIDDEN):
            continue
        if inner := QMenu.menuInAction(action):
            yield from _offers(inner)
        elif action.text():
            yield action

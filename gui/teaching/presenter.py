"""Showing the window to a hall: full screen, zoom, folding and one figure at a time."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from ..preferences import Preferences
from ..state import State
from ..widgets.basics import add_action
from ..widgets.figure import Figure, figures_around, outermost_figures
from .columns import Columns
from .stage import Stage
from .zoom import set_zoom, zoom, zooms_for


class Presenter:
    def __init__(
        self, window: QMainWindow, columns: Columns, state: State, preferences: Preferences
    ) -> None:
        self._window, self._notices, self._preferences = window, state.notices, preferences
        self._columns = columns
        self.stage = Stage(window.centralWidget() or window)
        state.notices.problem.connect(self._uncover)
        with state.notices.refusals():
            set_zoom(window, max(step for step in zooms_for(window) if step <= preferences.zoom))

    def add_actions(self, menu: QMenu) -> None:
        add_action(menu, "&Full screen", self._toggle_full_screen, "F11", "Ctrl+Shift+F")
        add_action(menu, "Zoom &in", partial(self._zoom_by, 1), "Ctrl++", "Ctrl+=")
        add_action(menu, "Zoom &out", partial(self._zoom_by, -1), "Ctrl+-")
        add_action(menu, "&Actual size", partial(self._zoom_to, 1.0), "Ctrl+0")
        menu.addSeparator()
        for side in (self._columns.left, self._columns.right):
            item = add_action(menu, f"&{side.title} column", side.click, side.key)
            item.setCheckable(True)
            item.setChecked(side.isChecked())
            side.toggled.connect(item.setChecked)
        menu.addSeparator()
        add_action(menu, "Enlarge fi&gure", self._toggle_stage, "Ctrl+L")
        add_action(menu, "&Copy figure", partial(self._with_figure, self.copy), "Ctrl+Shift+C")

    def figures(self) -> list[Figure]:
        """Those in view, each as a whole."""
        return outermost_figures(self.stage if self.stage.figure else self._window)

    def copy(self, figure: Figure) -> None:
        QApplication.clipboard().setImage(figure.as_slide().image())
        self._notices.news.emit(f"Copied “{figure.accessibleName()}” as a slide")

    def _with_figure(self, action: Callable[[Figure], None]) -> None:
        """The one under the pointer, or else the one with the focus, or else the largest."""
        figures = sorted(self.figures(), key=lambda each: -each.width() * each.height())
        pointed_at = self._window.childAt(self._window.mapFromGlobal(QCursor.pos()))
        near = [*figures_around(pointed_at), *figures_around(self._window.focusWidget())]
        if figures:
            action(next((each for each in near if each in figures), figures[0]))
        else:
            self._notices.news.emit("There is no figure in view")

    def _toggle_stage(self) -> None:
        if self.stage.figure:
            self.stage.leave()
        else:
            self._with_figure(self.stage.enlarge)

    def _uncover(self, problem: str) -> None:
        if problem:
            self.stage.leave()

    def _toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _zoom_by(self, direction: int) -> None:
        further = [step for step in zooms_for(self._window) if (step - zoom()) * direction > 0]
        self._zoom_to(min(further, key=lambda step: abs(step - zoom()), default=zoom()))

    def _zoom_to(self, factor: float) -> None:
        with self._notices.refusals():
            set_zoom(self._window, factor)
            self._preferences.remember("zoom", str(factor))
            self._notices.news.emit(f"Zoom {factor:.0%}")

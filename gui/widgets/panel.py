"""The base of panels that follow the selected run."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from ..state import Entry, State
from .basics import card, holder, label

Result = TypeVar("Result")
REST = 10  # while training, a panel rests this many times as long as its analysis took


class Panel(QWidget):
    """Calls `refresh` when what it shows has changed, and does no work while hidden."""

    interval = 0.0  # the least seconds between refreshes that are due only to training
    needs_data = False

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._pages: QStackedLayout | None = None
        self._not_before = 0.0
        self._computing = self._overtaken = False
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._refresh)
        state.runs.changed.connect(self.refresh_soon)
        state.runs.progressed.connect(self._follow_training)

    def refresh(self, entry: Entry) -> None:
        raise NotImplementedError

    def set_content(self, layout: QLayout) -> None:
        """Show `layout` when there is a run, and otherwise how to get one."""
        self._advice = label("", "muted", wrap=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holder(layout))
        self._pages.addWidget(card(self._advice))

    def refresh_soon(self) -> None:
        self._timer.start(0)

    def compute(self, work: Callable[[], Result], show: Callable[[Result], None]) -> None:
        """Analyse on another thread, one job at a time. A result for another run is dropped."""
        self._overtaken = self._computing
        if self._computing:
            return
        self._computing, entry, began = True, self.state.runs.selected, perf_counter()

        def done(result: Result) -> None:
            self._computing = False
            if self.state.player.playing:
                self._not_before = max(self._not_before, began + REST * (perf_counter() - began))
            if entry is self.state.runs.selected:
                show(result)
            if self._overtaken:
                self._follow_training() if self.state.player.playing else self.refresh_soon()

        def failed(error: Exception) -> None:
            self._computing = False
            self.state.notices.report(error)

        self.state.jobs.start(lambda _: work(), done, failed)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.refresh_soon()

    def _follow_training(self) -> None:
        if self._timer.isActive() or not self.isVisible():
            return
        if (wait := self._not_before - perf_counter()) > 0:
            self._timer.start(round(1000 * wait))
        else:
            self._refresh()

    def _refresh(self) -> None:
        self._timer.stop()
        if not self.isVisible():
            return
        self._not_before = perf_counter() + self.interval
        entry = self.state.runs.selected
        ready = bool(entry and (entry.data or not self.needs_data))
        if self._pages:
            self._pages.setCurrentIndex(not ready)
            if not ready:
                self._advice.setText(
                    f"This needs the run's data, {entry.run.data.name}. Choose File > Open data."
                    if entry
                    else "Nothing to show yet. Open data or a saved run from the File menu."
                )
        if entry and ready:
            self.refresh(entry)

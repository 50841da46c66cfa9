"""The base of panels that follow the selected run."""

import sys
from collections.abc import Callable
from time import perf_counter
from typing import Literal, TypeVar

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from ..state import Entry, State
from ..theme import theme
from ..widgets.basics import card, holder, label

Result = TypeVar("Result")
REST = 10  # while training, a panel rests this many times as long as its analysis took


class Panel(QWidget):
    """Calls `refresh` when what it shows may have changed, and does no work while hidden.

    A panel keeps no note of what it is showing. It names its subject to `is_new` or `compute`,
    which also take the run and the theme into account, and it empties itself in `forget`.
    """

    interval = 0.0  # the least seconds between refreshes that are due only to training
    needs: Literal["run", "image", "data"] = "run"
    is_for: Literal["any data", "classes", "images"] = "any data"
    outlasts_painting = False  # otherwise new points make it forget, as another run does

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._pages: QStackedLayout | None = None
        self._not_before = 0.0
        self._computing = self._overtaken = False
        self._owner = self._present_owner()
        self._subject: object = None
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._refresh)
        state.runs.changed.connect(self._follow_user)
        state.runs.progressed.connect(self._follow_training)

    def refresh(self, entry: Entry) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Another run has been selected: let go of everything that came from the last one."""

    def set_content(self, layout: QLayout) -> None:
        """Show `layout` when the panel has what it needs, and otherwise how to get that."""
        self._advice = label("", "muted", wrap=True)
        self._advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holder(layout))
        self._pages.addWidget(card(self._advice))

    def refresh_soon(self) -> None:
        self._timer.start(0)

    def is_new(self, subject: object) -> bool:
        """Whether the panel was showing something else. From now on it counts as showing this."""
        before, self._subject = self._subject, (subject, theme())
        return before != self._subject

    def compute(
        self,
        subject: object,
        work: Callable[[], Result],
        show: Callable[[Result], None],
        is_quick: bool = False,
    ) -> None:
        """Analyse a new subject on another thread, one job at a time, and show the result."""
        self._overtaken = self._computing
        if self._computing or not self.is_new(subject):
            return
        if is_quick:  # a thread would take longer to answer than the work does
            show(work())
            return
        self._computing, asked, began = True, self._subject, perf_counter()

        def done(result: Result) -> None:
            self._computing = False
            if self.state.player.playing:
                self._not_before = max(self._not_before, began + REST * (perf_counter() - began))
            if self._subject is asked:  # and not forgotten meanwhile
                show(result)
            if self._overtaken and self.state.player.playing:
                self._follow_training()
            elif self._overtaken:
                self.refresh_soon()

        def failed(error: Exception) -> None:
            self._computing = False
            self.state.notices.report(error)

        self.state.jobs.start(lambda _: work(), done, failed)

    def showEvent(self, event: QShowEvent) -> None:
        try:
            self._refresh()
        except Exception:  # raised through Qt, while that changes tab, it would crash the process
            sys.excepthook(*sys.exc_info())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.refresh_soon()

    def _present_owner(self) -> object:
        entry = self.state.runs.selected
        if not entry:
            return None
        return (
            entry.id,
            entry.data is not None,
            self.outlasts_painting or entry.run.data.fingerprint,
        )

    def _follow_user(self) -> None:
        self._check_owner()
        self.refresh_soon()

    def _check_owner(self) -> None:
        if (owner := self._present_owner()) != self._owner:
            self._owner, self._subject = owner, None
            self.forget()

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
        self._check_owner()
        self._not_before = perf_counter() + self.interval
        entry = self.state.runs.selected
        lack = self._lack(entry)
        if self._pages:
            self._advice.setText(lack)
            self._pages.setCurrentIndex(bool(lack))
        if entry and not lack:
            self.refresh(entry)

    def _lack(self, entry: Entry | None) -> str:
        if not entry:
            return "Nothing to show yet. Open data or a saved run from the File menu."
        if self.is_for == "images" and entry.run.data.space:
            return "This view is for images. For points, the plane on the right shows it all."
        if self.is_for == "classes" and not entry.run.data.class_names:
            return "A fitted curve has no classes to mistake. The plane shows how far it misses."
        if self.needs == "data" and not entry.data:
            return f"This needs the run's data, {entry.run.data.name}. Choose File > Open data."
        if self.needs == "data" and not entry.splits.count(entry.splits.held_out):
            return "This run learned from all its data, so none is left to judge it on."
        if self.needs == "image" and not self.state.focus.sample:
            return "Draw on the pad, or open this run's data, to have an image to follow."
        return ""

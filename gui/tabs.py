"""Which panels make up each tab. A tab is built when it is first opened, for a quick launch."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from .panels.backprop import BackpropPanel
from .panels.class_map import ClassMapPanel
from .panels.curves import CurvesPanel
from .panels.health import HealthPanel
from .panels.lessons import LessonsPanel
from .panels.network import NetworkPanel
from .panels.picker import RunPicker
from .panels.results import ResultsPanel
from .panels.run_list import RunListPanel
from .panels.sweep import SweepPanel
from .panels.timeline import TimelinePanel
from .panels.weights import WeightsPanel
from .state import State
from .widgets.basics import Segments, column, holder, row


def _training(state: State) -> QWidget:
    return holder(
        column((CurvesPanel(state), 1), TimelinePanel(state), (WeightsPanel(state), 1), spacing=4)
    )


def _network(state: State) -> QWidget:
    pages = QStackedWidget()
    pages.addWidget(NetworkPanel(state))
    pages.addWidget(HealthPanel(state))
    tips = {"Neurons": "The network, lit by one image.", "Health": "How well each layer can learn."}
    switch: Segments = Segments(
        tips, lambda: pages.setCurrentIndex(list(tips).index(switch.current))
    )
    return holder(column((pages, 1), row(switch, (TimelinePanel(state), 1)), spacing=4))


def _results(state: State) -> QWidget:
    return holder(
        column((ResultsPanel(state, ClassMapPanel(state)), 1), TimelinePanel(state), spacing=4)
    )


def _experiments(state: State) -> QWidget:
    starters = row((LessonsPanel(state), 1), (SweepPanel(state), 1))
    return holder(column((starters, 4), (CurvesPanel(state), 6), (RunListPanel(state), 4)))


TABS: dict[str, Callable[[State], QWidget]] = {
    "Training": _training,
    "Backprop": BackpropPanel,
    "Network": _network,
    "Results": _results,
    "Experiments": _experiments,
}


class Tabs(QTabWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.tabBar().setAccessibleName("Views")
        self.currentChanged.connect(self._build)
        for name in TABS:
            self.addTab(holder(column()), name)
        self.setCornerWidget(RunPicker(state))
        state.focus.tab_wanted.connect(self.go_to)

    def go_to(self, name: str) -> None:
        self.setCurrentIndex(list(TABS).index(name))

    def _build(self, index: int) -> None:
        page = self.widget(index)
        if page and (layout := page.layout()) and not layout.count():
            layout.addWidget(TABS[self.tabText(index)](self._state))

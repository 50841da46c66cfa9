"""The first screen: the curves, the timeline, and the first layer's weights or the latest batch."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from ...panels.curves import CurvesPanel
from ...panels.timeline import TimelinePanel
from ...state import State
from ...widgets.basics import column, holder
from .batch import BatchPanel
from .weights import WeightsPanel


class LowerCard(QStackedWidget):
    """The weights, which give way to the batch while there is a single step to look at.

    Points have no pictures in their weights, so each neuron's response takes the place of both.
    """

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._batch: BatchPanel | None = None  # made when first needed, for a quick launch
        self._responses: QWidget | None = None
        self._is_dismissed = False
        self.addWidget(WeightsPanel(state))
        state.player.stepped.connect(self._recall)
        state.runs.changed.connect(self._choose)
        state.runs.progressed.connect(self._choose)

    def _recall(self) -> None:
        self._is_dismissed = False

    def _dismiss(self) -> None:
        self._is_dismissed = True
        self._choose()

    def _choose(self) -> None:
        runs = self._state.runs
        if runs.selected and runs.selected.run.data.space:
            from .responses import ResponsesPanel

            if not self._responses:
                self._responses = ResponsesPanel(self._state)
                self.addWidget(self._responses)
            self.setCurrentWidget(self._responses)
            return
        has_step = runs.selected and self._state.player.before_step(runs.selected)
        is_wanted = bool(has_step and not runs.rewound and not self._is_dismissed)
        if is_wanted and not self._batch:
            self._batch = BatchPanel(self._state, self._dismiss)
            self.addWidget(self._batch)
        self.setCurrentIndex(self.indexOf(self._batch) if is_wanted and self._batch else 0)


def build(state: State) -> QWidget:
    return holder(
        column((CurvesPanel(state), 6), TimelinePanel(state), (LowerCard(state), 5), spacing=4)
    )

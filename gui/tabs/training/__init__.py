"""The first screen: the curves, the timeline and the first layer's weights."""

from PySide6.QtWidgets import QWidget

from ...panels.curves import CurvesPanel
from ...panels.timeline import TimelinePanel
from ...state import State
from ...widgets.basics import column, holder
from .weights import WeightsPanel


def build(state: State) -> QWidget:
    return holder(
        column((CurvesPanel(state), 1), TimelinePanel(state), (WeightsPanel(state), 1), spacing=4)
    )

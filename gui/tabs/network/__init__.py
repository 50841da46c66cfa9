"""The network's neurons, and the health of its layers."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from ...panels.timeline import TimelinePanel
from ...state import State
from ...widgets.basics import Segments, column, holder, row
from .health import HealthPanel
from .neurons import NetworkPanel


def build(state: State) -> QWidget:
    pages = QStackedWidget()
    pages.addWidget(NetworkPanel(state))
    pages.addWidget(HealthPanel(state))
    tips = {"Neurons": "The network, lit by one image.", "Health": "How well each layer can learn."}
    switch: Segments = Segments(
        tips, lambda: pages.setCurrentIndex(list(tips).index(switch.current))
    )
    return holder(column((pages, 1), row(switch, (TimelinePanel(state), 1)), spacing=4))

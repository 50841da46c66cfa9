"""What the network gets right and wrong, and how it arranges the classes."""

from PySide6.QtWidgets import QWidget

from ...panels.timeline import TimelinePanel
from ...state import State
from ...widgets.basics import column, holder
from .class_map import ClassMapPanel
from .mistakes import ResultsPanel


def build(state: State) -> QWidget:
    results = ResultsPanel(state, ClassMapPanel(state))
    return holder(column((results, 1), TimelinePanel(state), spacing=4))

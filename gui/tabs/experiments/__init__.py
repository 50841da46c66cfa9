"""Comparing runs: lessons, sweeps and the list of them all."""

from PySide6.QtWidgets import QWidget

from ...panels.curves import CurvesPanel
from ...state import State
from ...widgets.basics import column, holder, row
from .lessons import LessonsPanel
from .run_list import RunListPanel
from .sweep import SweepPanel


def build(state: State) -> QWidget:
    starters = row((LessonsPanel(state), 1), (SweepPanel(state), 1))
    return holder(column((starters, 4), (CurvesPanel(state), 6), (RunListPanel(state), 4)))

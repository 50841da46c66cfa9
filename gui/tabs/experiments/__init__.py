"""Comparing runs: their curves, the list of them all, how they differ, and sweeps."""

from PySide6.QtWidgets import QWidget

from ...panels.curves import CurvesPanel
from ...state import State
from ...widgets.basics import card, column, holder
from ...widgets.pages import Page, Pages
from .differences import DifferencesPanel
from .run_list import RunActions, RunListPanel
from .sweep import SweepPanel
from .sweep_result import SweepResultPanel


def build(state: State) -> QWidget:
    runs, sweep = RunListPanel(state), SweepPanel(state)
    views = {
        "Runs": Page("Every open run.", lambda: runs),
        "What differs": Page(
            "The settings on which the compared runs disagree.",
            lambda: DifferencesPanel(state, runs.compared),
        ),
        "Sweep result": Page(
            "The latest sweep's accuracy against the value.", lambda: SweepResultPanel(state)
        ),
    }
    actions = RunActions(runs)
    pages = Pages(views, actions)
    sweep.finished.connect(lambda: pages.go_to("Sweep result"))
    sweep.begun.connect(lambda: pages.go_to("Runs"))
    curves = CurvesPanel(state)
    curves.setMinimumHeight(300)  # zoomed for a hall, the plots stay large and the list scrolls
    return holder(column((curves, 8), (card((pages, 1), sweep, spacing=6), 5)))

"""The learner's own code: building a network piece by piece, and finding bugs in one."""

from PySide6.QtWidgets import QWidget

from ...state import State
from ...widgets.pages import Page, Pages
from .building import BuildPanel
from .mystery import MysteryPanel


def build(state: State) -> QWidget:
    pages = {
        "Build it": Page("Write each piece of a network yourself.", lambda: BuildPanel(state)),
        "Find the bug": Page("Diagnose a network with one slip.", lambda: MysteryPanel(state)),
    }
    return Pages(pages)

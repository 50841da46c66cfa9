"""What the network gets wrong, how it arranges the classes, how it got there, and its reasons."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ...panels.timeline import TimelinePanel
from ...state import State
from ...widgets.pages import Page, Pages
from .class_map import ClassMapPanel
from .mistakes import ResultsPanel
from .valley import ValleyPanel
from .why import why_view


def build(state: State) -> QWidget:
    pages = {
        "Mistakes": Page("What it gets right and wrong.", partial(ResultsPanel, state)),
        "Map": Page("Which images each layer finds alike.", partial(ClassMapPanel, state)),
        "Valley": Page("The path of learning, down the loss.", partial(ValleyPanel, state)),
        "Why?": Page(
            "Which pixels decide an answer, and how to fool it.", partial(why_view, state)
        ),
    }
    return Pages(pages, TimelinePanel(state))

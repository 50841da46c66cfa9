"""The network's layers, lit by one image, and their health."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ...panels.timeline import TimelinePanel
from ...state import State
from ...widgets.pages import Page, Pages
from .health import HealthPanel
from .layers import NetworkPanel


def build(state: State) -> QWidget:
    pages = {
        "Layers": Page("The network, lit by one image.", partial(NetworkPanel, state)),
        "Health": Page("How well each layer can learn.", partial(HealthPanel, state)),
    }
    return Pages(pages, TimelinePanel(state))

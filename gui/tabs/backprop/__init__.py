"""Backpropagation on one image: its steps, their arithmetic, and the gradient check."""

from PySide6.QtWidgets import QWidget

from ...state import State
from .walkthrough import BackpropPanel


def build(state: State) -> QWidget:
    return BackpropPanel(state)

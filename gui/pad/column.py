"""The right-hand column: the pad for a run on images, and the plane for one on points."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ..state import State
from ..widgets.basics import row
from .pad import PadPanel

if TYPE_CHECKING:
    from .plane_pad import PlanePad


class PadColumn(QWidget):
    def __init__(self, state: State, pad: PadPanel) -> None:
        super().__init__()
        self._state, self._pad = state, pad
        self._plane: PlanePad | None = None
        self._row = row(pad)
        self.setLayout(self._row)
        state.runs.changed.connect(self._choose)

    def _choose(self) -> None:
        """One is hidden before the other is shown, or the window would grow to hold both."""
        if (entry := self._state.runs.selected) and entry.run.data.space:
            self._pad.hide()
            if not self._plane:
                from .plane_pad import PlanePad  # when it is first wanted, for a quick launch

                self._plane = PlanePad(self._state)
                self._row.addWidget(self._plane)
            self._plane.show()
        elif self._plane:
            self._plane.hide()
            self._pad.show()

"""A tab's views, which take turns under a row of buttons. Each is built when first shown."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from .basics import STRETCH, column, row
from .choosers import Segments


class Page(NamedTuple):
    tip: str
    build: Callable[[], QWidget]


class Pages(QWidget):
    def __init__(self, pages: Mapping[str, Page], beside: QWidget | None = None) -> None:
        """`beside` shares the row of buttons, and serves every view."""
        super().__init__()
        self._pages = pages
        self._built: dict[str, QWidget] = {}
        self.switch = Segments({name: page.tip for name, page in pages.items()}, self._show)
        self._layout = column(row(self.switch, (beside, 1) if beside else STRETCH), spacing=4)
        self.setLayout(self._layout)
        self._show()

    def go_to(self, name: str) -> None:
        self.switch.buttons[name].click()

    def _show(self) -> None:
        wanted = self.switch.current
        for name, page in self._built.items():
            if name != wanted:
                page.hide()
        if wanted not in self._built:
            self._built[wanted] = self._pages[wanted].build()
            self._layout.addWidget(self._built[wanted], 1)
        self._built[wanted].show()

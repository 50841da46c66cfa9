"""The tabs. A tab is imported and built when it is first opened, for a quick launch."""

from importlib import import_module

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QTabWidget

from ..panels.picker import RunPicker
from ..state import State
from ..widgets.basics import column, holder
from ..widgets.pages import Pages
from .external_weights_notice import ExternalWeightsNotice

TABS = ("Training", "Backprop", "Network", "Results", "Experiments", "Workshop")
WITH_GRADIENTS = ("Backprop", "Network")
NARROWEST_PICKER, WIDEST_PICKER = 80, 220  # with less room, runs are chosen under Experiments


class Tabs(QTabWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.tabBar().setAccessibleName("Views")
        self.currentChanged.connect(self._build)
        for name in TABS:
            self.addTab(holder(column()), name)
        self._picker = RunPicker(state)
        self.setCornerWidget(self._picker)
        state.focus.tab_wanted.connect(self.go_to)

    @property
    def place(self) -> str:
        """As `go_to` takes it."""
        tab, pages = self.tabText(self.currentIndex()), self._pages()
        return f"{tab}/{pages.switch.current}" if pages else tab

    def go_to(self, place: str) -> None:
        """A tab, such as "Network", or one of its views, such as "Network/Health"."""
        tab, _, view = place.partition("/")
        self.setCurrentIndex(TABS.index(tab))
        if view and (pages := self._pages()):
            pages.go_to(view)

    def minimumSizeHint(self) -> QSize:
        """Of the open tab alone, so that a wide one does not crowd the columns once it is left."""
        page, bar = self.currentWidget(), self.tabBar().sizeHint()
        least = page.minimumSizeHint() if page else QSize()
        return QSize(max(least.width(), bar.width()), least.height() + bar.height() + 8)

    def resizeEvent(self, event: QResizeEvent) -> None:
        spare = self.width() - self.tabBar().sizeHint().width()
        self._picker.setVisible(spare > NARROWEST_PICKER)
        self._picker.choice.setFixedWidth(min(max(spare - 4, 0), WIDEST_PICKER))
        super().resizeEvent(event)

    def _pages(self) -> Pages | None:
        page = self.currentWidget()
        return page.findChild(Pages) if page else None

    def _build(self, index: int) -> None:
        page = self.widget(index)
        if page and isinstance(layout := page.layout(), QBoxLayout) and not layout.count():
            if (name := self.tabText(index)) in WITH_GRADIENTS:
                layout.addWidget(ExternalWeightsNotice(self._state, page))
            layout.addWidget(import_module(f".{name.lower()}", __package__).build(self._state), 1)
        self.updateGeometry()

"""The main window: arranges the panels, takes dropped files, and closes without losing work."""

from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMenu

from cneural.datasets import PICTURE_SUFFIXES, Dataset
from cneural.folders import RESOURCES
from cneural.runs.describing import epoch_text
from cneural.runs.file import is_run_file
from cneural.runs.presets import preset_for

from .menus import Menus
from .pad.column import PadColumn
from .pad.pad import PadPanel
from .panels.banner import Banner
from .panels.controls import ControlsPanel
from .panels.data_dialog import DataDialog
from .panels.invitation import Invitation
from .panels.reading_dialog import ReadingDialog
from .panels.saving import confirm_undo_teaching, may_close
from .panels.status import StatusPanel
from .panels.transport import TransportPanel
from .preferences import Preferences
from .state import Recipe, State
from .tabs.bar import Tabs
from .teaching.columns import Columns
from .teaching.presenter import Presenter
from .widgets.basics import column, holder, row
from .widgets.figure import Figure

if TYPE_CHECKING:
    from .course.course_menu import CourseMenu


class Window(QMainWindow):
    def __init__(self, state: State, preferences: Preferences) -> None:
        super().__init__()
        self.state, self.preferences = state, preferences
        self.setWindowTitle("CNeural")
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)

        self.pad, self.banner, self.tabs = PadPanel(state), Banner(state), Tabs(state)
        transport, data_menu = TransportPanel(state), QMenu("Open &data", self)
        self.invitation = Invitation(preferences, lambda: self.course_menu.take_tour())
        centre = column(self.invitation, self.banner, (self.tabs, 1))
        self.columns = Columns(
            ControlsPanel(state, transport, data_menu), centre, PadColumn(state, self.pad)
        )
        self._across = row((self.columns, 1), spacing=2)
        layout = column((self._across, 1), StatusPanel(state), spacing=4)
        layout.setContentsMargins(4, 4, 4, 4)
        self.setCentralWidget(holder(layout))
        self.presenter = Presenter(self, self.columns, state, preferences)
        self.menus = Menus(self, state, self.pad, data_menu, self.presenter, preferences)
        self.menus.learn.aboutToShow.connect(lambda: self.course_menu.fill(self.menus.learn))
        self.menus.learn.addAction("")  # macOS would not show an empty menu
        transport.main.setFocus()

        if not self.restoreGeometry(preferences.geometry):
            room = self.screen().availableSize() - QSize(0, 32)  # less a title bar
            self.resize(QSize(1360, 820).boundedTo(room))
        state.datasets.data_loaded.connect(self._preview)
        state.datasets.choice_needed.connect(lambda asked: ReadingDialog(self, state, asked).open())
        state.library.file_used.connect(preferences.add_recent)
        state.fine_tuner.undo_needs_consent.connect(partial(confirm_undo_teaching, self, state))

    @cached_property
    def course_menu(self) -> "CourseMenu":
        from .course.course_menu import CourseMenu  # when it is first wanted, for a quick launch

        course_menu = CourseMenu(
            self.state, self.preferences, self.tabs, self.columns, self._across
        )
        course_menu.guide.entered.connect(self.invitation.close_for_good)
        return course_menu

    def offer_figure(self, figure: Figure, menu: QMenu) -> None:
        self.menus.offer_figure(figure, menu)

    def moment(self) -> str:
        rewound = self.state.runs.rewound
        return f"at {epoch_text(rewound.epoch)}" if rewound else ""

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        offer = event.mimeData()
        event.setAccepted(offer.hasImage() or any(url.isLocalFile() for url in offer.urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        on_pad = self.childAt(event.position().toPoint()) is self.pad.canvas
        if not paths:
            self.pad.take(event.mimeData())
        for path in paths:
            if path.suffix.lower() == ".toml":
                self.course_menu.open_file(path)
            elif is_run_file(path):
                self.state.library.open_run(path)
            elif path.suffix.lower() in PICTURE_SUFFIXES or (on_pad and path.is_file()):
                self.pad.open_picture(path)
            else:
                self.state.datasets.load_data(path)
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(may_close(self, self.state.autosave.keep_all()))
        self.preferences.remember("geometry", self.saveGeometry())

    def _preview(self, data: Dataset) -> None:
        datasets = self.state.datasets
        if datasets.is_missed(data):  # its run has decided how it is prepared
            datasets.use_data(data, datasets.recipe_for(data))
        elif preset := preset_for(data.info, otherwise=""):  # there is nothing to decide
            datasets.use_data(data, Recipe(preset))
            self.state.notices.news.emit(" ".join(data.notes[:1]))
        else:
            DataDialog(self, self.state, data).open()

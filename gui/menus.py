"""The menu bar, and with it every shortcut."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox

from cneural.datasets import NAMED_SETS, TINY
from cneural.datasets.points import SHAPES
from cneural.files import write_whole
from cneural.folders import RESOURCES
from cneural.runs.describing import epoch_text
from cneural.runs.export import export_csv, export_onnx, onnx_notice
from cneural.runs.file import SUFFIX

from .pad.pad import PadPanel
from .panels.saving import save_as
from .preferences import Preferences
from .state import State
from .tabs.bar import TABS
from .teaching.presenter import Presenter
from .theme import THEMES, apply_theme
from .widgets.basics import add_action, menu_text
from .widgets.dialogs import ask_where_to_save
from .widgets.figure import Figure
from .worker import Goal


class Menus:
    def __init__(
        self,
        window: QMainWindow,
        state: State,
        pad: PadPanel,
        data: QMenu,
        presenter: Presenter,
        preferences: Preferences,
    ) -> None:
        self._window, self._state, self._preferences = window, state, preferences
        self._presenter = presenter
        bar, controller = window.menuBar(), state.controller

        file = bar.addMenu("&File")
        add_action(file, "&Open run…", self._open_run, "Ctrl+O")
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.data = data
        file.addMenu(data)
        add_action(self.data, "From a &file…", self._open_data_file, "Ctrl+D")
        add_action(self.data, "From a f&older…", self._open_data_folder, "Ctrl+Shift+D")
        self.data.addSeparator()
        for name, named in NAMED_SETS.items():
            title = named.title if name == "mnist" else f"{named.title} (downloads once)"
            add_action(self.data, title, partial(state.datasets.load_data, name))
        self.data.addSeparator()
        for shape in SHAPES:
            title = f"{'Curve' if shape == 'wave' else 'Points'}: {shape}"
            add_action(self.data, title, partial(state.datasets.load_data, shape))
        add_action(
            self.data, "&Tiny: bars of 2 × 2 pixels", partial(state.datasets.load_data, TINY)
        )
        add_action(file, "Open &picture…", pad.ask_for_picture, "Ctrl+P")
        file.addSeparator()
        add_action(file, "&Save run", self._save, "Ctrl+S")
        add_action(file, "Save run &as…", partial(self._save, ask=True), "Ctrl+Shift+S")
        self.export = file.addMenu("&Export")
        self.export.aboutToShow.connect(self._list_exports)
        file.addSeparator()
        add_action(file, "&Quit", window.close, "Ctrl+Q")

        edit = bar.addMenu("&Pad")
        add_action(edit, "&Undo stroke", pad.undo, "Ctrl+Z")
        clear = add_action(edit, "&Clear", pad.canvas.clear, "Esc")
        presenter.stage.toggled.connect(clear.setDisabled)  # Esc then leaves the stage
        add_action(edit, "&Paste picture", pad.paste, "Ctrl+V")

        train = bar.addMenu("&Train")
        add_action(train, "&Train or pause", state.toggle, "Ctrl+T")
        add_action(train, "Step one &batch", partial(controller.train, Goal.BATCH), "Ctrl+B")
        add_action(train, "Step one &epoch", partial(controller.train, Goal.EPOCH), "Ctrl+E")
        add_action(train, "&Restart", controller.restart, "Ctrl+R")
        add_action(train, "&More epochs", controller.more_epochs, "Ctrl+Shift+E")

        view = bar.addMenu("&View")
        for number, tab in enumerate(TABS, start=1):
            add_action(view, f"&{tab}", partial(state.focus.tab_wanted.emit, tab), f"Ctrl+{number}")
        view.addSeparator()
        presenter.add_actions(view)
        view.addSeparator()
        for name in THEMES:
            add_action(view, f"&{name.title()} theme", partial(self._set_theme, name))

        self.learn = bar.addMenu("&Learn")
        add_action(bar.addMenu("&Help"), "&About CNeural", self._about, "F1")

    def offer_figure(self, figure: Figure, menu: QMenu) -> None:
        stage = self._presenter.stage
        if figure is stage.figure:
            add_action(menu, "Back to the window\tEsc", stage.leave)
        else:
            add_action(menu, "Enlarge", partial(stage.enlarge, figure))
        add_action(menu, "Copy picture", partial(self._presenter.copy, figure))
        add_action(menu, "Export picture…", partial(self.export_figure, figure))

    def export_figure(self, figure: Figure) -> None:
        kinds = {f".{kind}": f"{kind.upper()} picture" for kind in figure.formats}
        if path := ask_where_to_save(
            self._window, "Export picture", figure.accessibleName(), kinds
        ):
            self._state.library.write(path, partial(write_whole, path, figure.as_file(path.suffix)))

    def _open_run(self) -> None:
        kinds = f"CNeural runs (*{SUFFIX} *.npz);;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open run", "", kinds)[0]:
            self._state.library.open_run(Path(name))

    def _open_data_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open a data file or archive")[0]:
            self._state.datasets.load_data(Path(name))

    def _open_data_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Open a folder of data"):
            self._state.datasets.load_data(Path(name))

    def _save(self, ask: bool = False) -> None:
        entry = self._state.runs.selected
        if entry and entry.path and not ask:
            self._state.library.save_run(entry, entry.path)
        elif entry:
            save_as(self._window, self._state, entry)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._preferences.recent:
            open_it = partial(self._state.library.open_run, path)
            add_action(self.recent, menu_text(str(path)), open_it)
        if self.recent.isEmpty():
            self.recent.addAction("Runs that you save or open are listed here").setEnabled(False)

    def _list_exports(self) -> None:
        self.export.clear()
        add_action(self.export, "Visible runs' &curves as CSV…", self._export_curves)
        rewound = self._state.runs.rewound
        when = f" at {epoch_text(rewound.epoch)}" if rewound else ""
        add_action(self.export, f"Selected &network{when} as ONNX…", self._export_network)
        add_action(self.export, "&Worksheet…", self._export_worksheet)
        self.export.addSeparator()
        for figure in self._presenter.figures():
            title = f"{menu_text(figure.accessibleName())} as a picture…"
            add_action(self.export, title, partial(self.export_figure, figure))

    def _export_worksheet(self) -> None:
        from .teaching.worksheet_dialog import WorksheetDialog  # for a quick launch

        WorksheetDialog(self._window, self._state).open()

    def _export_curves(self) -> None:
        runs = self._state.runs
        shown = [each.named_run for each in runs.all if each.visible or each is runs.selected]
        self._export({".csv": "CSV file"}, partial(export_csv, shown))

    def _export_network(self) -> None:
        """As it is on screen, which may be an earlier snapshot."""
        runs = self._state.runs
        if runs.selected:
            run = runs.selected.run.until(runs.snapshot)
            self._export({".onnx": "ONNX file"}, partial(export_onnx, run), onnx_notice(run))

    def _export(
        self, kinds: dict[str, str], write: Callable[[Path], None], notice: str = ""
    ) -> None:
        """A `notice` about the file stays on screen until the user has dismissed it."""
        entry = self._state.runs.selected
        if entry and (path := ask_where_to_save(self._window, "Export", entry.name, kinds)):
            notices = self._state.notices
            told = (
                (lambda _: notices.problem.emit(f"Wrote {path.name}. {notice}")) if notice else None
            )
            self._state.library.write(path, partial(write, path), told)

    def _set_theme(self, name: str) -> None:
        self._preferences.remember("theme", name)
        apply_theme(name)

    def _about(self) -> None:
        QMessageBox.about(
            self._window, "About CNeural", (RESOURCES / "about.html").read_text("utf-8")
        )

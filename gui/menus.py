"""The menu bar, and with it every shortcut."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QMessageBox

from cneural.datasets import NAMED_SETS, TINY
from cneural.files import replacing
from cneural.folders import RESOURCES
from cneural.runs.export import export_csv, export_onnx
from cneural.runs.file import SUFFIX

from .pad.pad import PadPanel
from .panels.saving import save_as
from .preferences import Preferences
from .state import State
from .state.autosave import kept_runs, title_of
from .tabs.bar import TABS
from .theme import THEMES, apply_theme
from .widgets.dialogs import ask_where_to_save
from .widgets.figure import Figure
from .worker import Goal

MOST_KEPT_LISTED = 30


class Menus:
    def __init__(
        self, window: QMainWindow, state: State, pad: PadPanel, preferences: Preferences
    ) -> None:
        self._window, self._state, self._preferences = window, state, preferences
        bar, lab = window.menuBar(), state.lab

        file = bar.addMenu("&File")
        _add(file, "&Open run…", self._open_run, "Ctrl+O")
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.kept = file.addMenu("Open &kept run")
        self.kept.aboutToShow.connect(self._list_kept)
        self.data = file.addMenu("Open &data")
        _add(self.data, "From a &file…", self._open_data_file, "Ctrl+D")
        _add(self.data, "From a f&older…", self._open_data_folder, "Ctrl+Shift+D")
        self.data.addSeparator()
        for name, named in NAMED_SETS.items():
            title = named.title if name == "mnist" else f"{named.title} (downloads once)"
            _add(self.data, title, partial(state.library.load_data, name))
        _add(self.data, "&Tiny: bars of 2 × 2 pixels", partial(state.library.load_data, TINY))
        _add(file, "Open &picture…", pad.ask_for_picture, "Ctrl+P")
        file.addSeparator()
        _add(file, "&Save run", self._save, "Ctrl+S")
        _add(file, "Save run &as…", partial(self._save, ask=True), "Ctrl+Shift+S")
        self.export = file.addMenu("&Export")
        self.export.aboutToShow.connect(self._list_exports)
        file.addSeparator()
        _add(file, "&Quit", window.close, "Ctrl+Q")

        edit = bar.addMenu("&Pad")
        _add(edit, "&Undo stroke", pad.canvas.undo, "Ctrl+Z")
        _add(edit, "&Clear", pad.canvas.clear, "Esc")
        _add(edit, "&Paste picture", pad.paste, "Ctrl+V")

        train = bar.addMenu("&Train")
        _add(train, "&Train or pause", lab.toggle, "Ctrl+T")
        _add(train, "Step one &batch", partial(lab.train, Goal.BATCH), "Ctrl+B")
        _add(train, "Step one &epoch", partial(lab.train, Goal.EPOCH), "Ctrl+E")
        _add(train, "&Restart", lab.restart, "Ctrl+R")
        _add(train, "&More epochs", lab.more_epochs, "Ctrl+M")

        view = bar.addMenu("&View")
        for number, tab in enumerate(TABS, start=1):
            _add(view, f"&{tab}", partial(state.focus.tab_wanted.emit, tab), f"Ctrl+{number}")
        view.addSeparator()
        for name in THEMES:
            _add(view, f"&{name.title()} theme", partial(self._set_theme, name))

        _add(bar.addMenu("&Help"), "&About CNeural", self._about, "F1")

    def export_figure(self, figure: Figure) -> None:
        kinds = {f".{kind}": f"{kind.upper()} picture" for kind in figure.formats}
        if path := ask_where_to_save(
            self._window, "Export picture", figure.accessibleName(), kinds
        ):
            self._state.library.write(path, partial(_write, path, figure.as_file(path.suffix)))

    def _open_run(self) -> None:
        kinds = f"CNeural runs (*{SUFFIX} *.npz);;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open run", "", kinds)[0]:
            self._state.library.open_run(Path(name))

    def _open_data_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self._window, "Open a data file or archive")[0]:
            self._state.library.load_data(Path(name))

    def _open_data_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, "Open a folder of data"):
            self._state.library.load_data(Path(name))

    def _save(self, ask: bool = False) -> None:
        entry = self._state.runs.selected
        if entry and entry.path and not ask:
            self._state.library.save_run(entry, entry.path)
        elif entry:
            save_as(self._window, self._state, entry)

    def _list_recent(self) -> None:
        titles = {path: str(path) for path in self._preferences.recent}
        self._list_runs(self.recent, titles, "Runs that you save or open are listed here")

    def _list_kept(self) -> None:
        titles = {path: title_of(path) for path in list(kept_runs())[:MOST_KEPT_LISTED]}
        self._list_runs(self.kept, titles, "Runs that are taught or take over 30 s are kept here")

    def _list_runs(self, menu: QMenu, titles: dict[Path, str], when_empty: str) -> None:
        menu.clear()
        for path, title in titles.items():
            _add(menu, title.replace("&", "&&"), partial(self._state.library.open_run, path))
        if menu.isEmpty():
            menu.addAction(when_empty).setEnabled(False)

    def _list_exports(self) -> None:
        self.export.clear()
        _add(self.export, "Visible runs' &curves as CSV…", self._export_curves)
        rewound = self._state.runs.rewound
        when = f" at epoch {rewound.epoch:.3g}" if rewound else ""
        _add(self.export, f"Selected &network{when} as ONNX…", self._export_network)
        self.export.addSeparator()
        for figure in self._window.findChildren(Figure):
            if figure.isVisible():
                title = f"{figure.accessibleName()} as a picture…"
                _add(self.export, title, partial(self.export_figure, figure))

    def _export_curves(self) -> None:
        runs = self._state.runs
        shown = [each.named_run for each in runs.all if each.visible or each is runs.selected]
        self._export({".csv": "CSV file"}, partial(export_csv, shown))

    def _export_network(self) -> None:
        """As it is on screen, which may be an earlier snapshot."""
        runs = self._state.runs
        if runs.selected:
            run = runs.selected.run.until(runs.snapshot)
            self._export({".onnx": "ONNX file"}, partial(export_onnx, run))

    def _export(self, kinds: dict[str, str], write: Callable[[Path], None]) -> None:
        entry = self._state.runs.selected
        if entry and (path := ask_where_to_save(self._window, "Export", entry.name, kinds)):
            self._state.library.write(path, partial(write, path))

    def _set_theme(self, name: str) -> None:
        self._preferences.remember("theme", name)
        apply_theme(name)

    def _about(self) -> None:
        QMessageBox.about(
            self._window, "About CNeural", (RESOURCES / "about.html").read_text("utf-8")
        )


def _write(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)


def _add(menu: QMenu, text: str, action: Callable[[], object], shortcut: str = "") -> None:
    item = menu.addAction(text)
    item.setShortcut(QKeySequence(shortcut))
    item.triggered.connect(lambda: action())

"""What the window remembers from one launch to the next."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QGuiApplication

from .theme import THEMES

MOST_RECENT = 8


class Preferences:
    """Whatever is stored may be junk, so each value is checked as it is read."""

    def __init__(self) -> None:
        self._store = QSettings(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, "cneural", "window"
        )

    @property
    def theme(self) -> str:
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        stored = str(self._store.value("theme"))
        return stored if stored in THEMES else "dark" if is_dark else "light"

    @property
    def geometry(self) -> QByteArray:
        stored = self._store.value("geometry")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in str(self._store.value("recent", "")).split("\n") if name]

    @property
    def zoom(self) -> float:
        return max(1, self.number("zoom"))

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self.remember("recent", "\n".join(map(str, list(paths)[:MOST_RECENT])))

    def remember(self, name: str, value: str | QByteArray) -> None:
        self._store.setValue(name, value)
        self._store.sync()

    def number(self, name: str) -> float:
        try:
            return float(str(self._store.value(name)))
        except ValueError:
            return 0

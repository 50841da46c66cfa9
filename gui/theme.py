"""Colours, in a light and a dark theme. All of them hold up under colour blindness."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

import numpy as np
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from cneural.folders import RESOURCES

LEVELS = 127  # of a diverging scale, on each side of zero
GAP = 2 * LEVELS + 1  # the index of the colour between tiles


@dataclass(frozen=True)
class Theme:
    window: str
    card: str
    field: str
    line: str
    faint: str
    muted: str
    text: str
    accent: str
    solid: str  # the accent as a ground for white text
    tint: str
    glow: str
    notice: str
    negative: str
    pointer: str  # of a lesson
    error: str  # of whatever flows backwards
    diverging: tuple[str, ...]  # from most negative to most positive
    series: tuple[str, ...]

    def of_series(self, index: int, alpha: int = 255) -> QColor:
        colour = QColor(self.series[index % len(self.series)])
        colour.setAlpha(alpha)
        return colour

    def of_value(self, share: float) -> QColor:
        """The diverging scale's colour for a value from −1 to 1."""
        level = round(min(1, max(-1, share)) * LEVELS) if share == share else 0
        return QColor.fromRgba(colour_table(self.diverging)[LEVELS + level])

    def ink_on(self, ground: QColor) -> QColor:
        brightness = 0.3 * ground.red() + 0.59 * ground.green() + 0.11 * ground.blue()
        return QColor("#10141c" if brightness > 145 else "#ffffff")


LIGHT = Theme(
    window="#f0f2f6",
    card="#ffffff",
    field="#f6f7fa",
    line="#dbe0e8",
    faint="#aab2c0",
    muted="#5d6779",
    text="#1b2230",
    accent="#2563eb",
    solid="#2563eb",
    tint="#e4edff",
    glow="#123a96",
    notice="#fff4e5",
    negative="#d9700a",
    pointer="#e6a700",
    error="#b02a86",
    diverging=("#a84300", "#f5a04a", "#edeff3", "#6ba3f5", "#1239a6"),
    series=(
        *("#2563eb", "#d55e00", "#009e73", "#b8509a", "#c99700"),
        *("#2aa5d8", "#6b4bc4", "#7a5230", "#4b5563", "#6f9a12"),
    ),
)
DARK = Theme(
    window="#12151b",
    card="#1b1f28",
    field="#242a35",
    line="#303747",
    faint="#5a6478",
    muted="#9aa4b7",
    text="#e7eaf0",
    accent="#6aa5ff",
    solid="#2f6fe8",
    tint="#22345a",
    glow="#b9d4ff",
    notice="#3a2a16",
    negative="#f5a04a",
    pointer="#ffd24a",
    error="#f08fd0",
    diverging=("#ffcf8f", "#cf6f12", "#262b36", "#2f74e0", "#b5dbff"),
    series=(
        *("#6aa5ff", "#f58a3c", "#35c9a0", "#e58cc4", "#e8cf4a"),
        *("#7fdcf5", "#a98cf5", "#c79a72", "#c3cad6", "#a5d14a"),
    ),
)
THEMES = {"light": LIGHT, "dark": DARK}
_current = LIGHT


def theme() -> Theme:
    return _current


def apply_theme(name: str) -> None:
    global _current
    _current = chosen = THEMES[name]
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.field), QColor(chosen.window))
    for roles, colour in [
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), chosen.text),
        ((role.Base, role.ToolTipBase), chosen.card),
        ((role.Highlight,), chosen.solid),
        ((role.HighlightedText,), "#ffffff"),
        ((role.Link, role.Accent), chosen.accent),
        ((role.PlaceholderText,), chosen.faint),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    sheet = Template((RESOURCES / "style.qss").read_text("utf-8"))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.setPalette(palette)
    app.setStyleSheet(sheet.substitute(asdict(chosen), folder=RESOURCES.as_posix()))


@cache
def colour_table(diverging: tuple[str, ...]) -> list[int]:
    """The diverging scale as 255 colours, and then a clear one for `GAP`."""
    stops = np.array([QColor(name).rgb() for name in diverging])
    levels, places = np.linspace(0, 1, GAP), np.linspace(0, 1, len(stops))
    channels = [np.interp(levels, places, stops >> n & 255).astype(int) << n for n in (16, 8, 0)]
    return [*np.sum(channels, axis=0, initial=255 << 24).tolist(), 0]

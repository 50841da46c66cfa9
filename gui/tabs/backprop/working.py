"""Lines of arithmetic, set out like a sum on paper."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QPainter, QTextDocument

from cneural.study.calculator import Line, written

from ...theme import theme
from ...widgets.figure import Drawn

FONTS = ["STIX Two Text", "Cambria", "DejaVu Serif"]


class Working(Drawn):
    """Grows and shrinks its type to fill the room that it is given."""

    def __init__(self) -> None:
        super().__init__("Arithmetic", "How the chosen cell came about. Try it on a calculator.")
        self.lines: list[Line] = []
        self._page = QTextDocument(self, documentMargin=0)
        font = QFont(FONTS)
        font.setPixelSize(15)
        self._page.setDefaultFont(font)

    def show_lines(self, lines: list[Line], remark: str = "") -> None:
        self.lines = lines
        rows = []
        for i, line in enumerate(lines):
            colour = theme().accent if i == len(lines) - 1 else theme().text
            rule = f"border-top: 1px solid {theme().muted};" if line.role == "total" else ""
            style = f"style='color: {colour}; white-space: nowrap; padding: 0 7px; {rule}'"
            working = f"{line.working} =" if line.working else ""
            rows.append(
                f"<tr><td {style}>{line.name}</td><td align=right {style}>{working}</td>"
                f"<td align=right {style}>{written(line.value)}</td></tr>"
            )
        remark = remark if lines else "The numbers have overflowed. Lower the learning rate."
        if remark:
            style = f"style='color: {theme().muted}; padding: 0 7px'"
            rows.append(f"<tr><td colspan=3 {style}>{remark}</td></tr>")
        self._page.setHtml(f"<table cellspacing=0>{''.join(rows)}</table>")
        self.setAccessibleDescription(self._page.toPlainText())
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 34)

    def draw(self, painter: QPainter) -> None:
        size = self._page.size()
        largest = max(1.15, self.width() / 620)
        zoom = min(
            self.width() / max(1, size.width()), self.height() / max(1, size.height()), largest
        )
        painter.translate(
            (self.width() - zoom * size.width()) / 2, (self.height() - zoom * size.height()) / 2
        )
        painter.scale(zoom, zoom)
        self._page.drawContents(painter)

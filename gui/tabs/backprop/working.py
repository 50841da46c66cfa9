"""Lines of arithmetic, set out like a sum on paper."""

from PySide6.QtCore import QSize

from cneural.explain.calculator import Line, written

from ...theme import theme
from ...widgets.rich_text import Maths


class Working(Maths):
    def __init__(self) -> None:
        super().__init__("Arithmetic")
        self.setToolTip("<p>How the chosen cell came about. Try it on a calculator.</p>")
        self.lines: list[Line] = []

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
        self.show_html(f"<table cellspacing=0>{''.join(rows)}</table>")

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 34 if len(self.lines) < 3 else 84)  # any less could not be read

    def sizeHint(self) -> QSize:
        return QSize(200, 34)  # whatever it holds, so that a click moves nothing else

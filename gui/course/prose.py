"""A lesson's words, in which each term of the glossary shows its meaning when pointed at."""

import html
import math
import re

from PySide6.QtCore import QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from cneural.glossary import find_terms

from ..theme import theme
from ..widgets.rich_text import RichText

TYPE = 16  # pixels


def as_html(text: str) -> str:
    """An empty line parts paragraphs, and **this** is bold. All else is plain text."""
    pieces, end = [], 0
    style = f"text-decoration: underline; text-decoration-color: {theme().faint}"
    for match, term in find_terms(text):
        meaning = html.escape(f"{term.name[0].upper()}{term.name[1:]}: {term.meaning}")
        pieces.append(html.escape(text[end : match.start()]))
        pieces.append(f'<span title="{meaning}" style="{style}">{html.escape(match[0])}</span>')
        end = match.end()
    whole = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", "".join(pieces) + html.escape(text[end:]))
    paragraphs = re.split(r"\n\s*\n", whole.strip())
    return "".join(f"<p style='margin: 9px 0 0; line-height: 112%'>{p}</p>" for p in paragraphs)


class Prose(RichText):
    def __init__(self, name: str) -> None:
        super().__init__(name, "Point at an underlined word for its meaning.", TYPE)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def say(self, text: str) -> None:
        self.show_html(as_html(text))
        self.setVisible(bool(text))

    def heightForWidth(self, width: int) -> int:
        self.page.setTextWidth(width)
        return math.ceil(self.page.size().height())

    def sizeHint(self) -> QSize:
        return QSize(100, TYPE)

    def draw(self, painter: QPainter) -> None:
        self.page.setTextWidth(self.width())
        super().draw(painter)

"""Every term of the glossary, in one list."""

import html

from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget

from cneural.glossary import terms

from ..widgets.basics import Dialog, column, describe


class GlossaryDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Glossary")
        self.search, self.page = QLineEdit(placeholderText="Find a word"), QTextBrowser()
        describe(self.search, "Find a word", "Show only the terms that have these letters.")
        describe(self.page, "Glossary", "What each term means.")
        self.search.textChanged.connect(self._list)
        self.setLayout(column(self.search, self.page))
        self.resize(520, 520)
        self._list("")

    def _list(self, wanted: str) -> None:
        wanted = wanted.strip().lower()
        found = [t for t in terms() if wanted in " ".join((t.name, *t.forms)).lower()]
        entries = (f"<p><b>{t.name}</b><br>{html.escape(t.meaning)}</p>" for t in found)
        self.page.setHtml("".join(entries) or "There is no such term.")

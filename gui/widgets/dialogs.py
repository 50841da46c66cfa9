"""Questions for the user."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from cneural.files import safe_name

Answer = QMessageBox.StandardButton


def ask(parent: QWidget, text: str, answers: Answer) -> Answer:
    box = QMessageBox(QMessageBox.Icon.Warning, "CNeural", "", answers, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def ask_where_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` gives a description for each suffix; the path returned has one of the suffixes."""
    suffixes = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    chosen, kind = QFileDialog.getSaveFileName(parent, title, safe_name(name), ";;".join(suffixes))
    if not chosen or (path := Path(chosen)).suffix.lower() in kinds:
        return Path(chosen) if chosen else None
    path = Path(chosen + suffixes.get(kind, next(iter(kinds))))
    question = f"{path.name} already exists. Replace it?"
    if path.exists() and ask(parent, question, Answer.Yes | Answer.No) != Answer.Yes:
        return None
    return path

"""The pad: what is on it, and the input that this becomes."""

import io
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QBuffer, QMimeData, QSize
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from cneural.arrays import Pixels
from cneural.datasets import PICTURE_SUFFIXES
from cneural.errors import CNeuralError
from cneural.handwriting.characters.digits import Digit, Rows
from cneural.handwriting.data_images import prepare_drawing
from cneural.handwriting.finding import WHOLE, Colour, find_in_picture, find_on_pad
from cneural.handwriting.preparation import Preparation
from cneural.runs.reading import reads_numbers

from ..panels.panel import Panel
from ..state import Entry, State
from ..widgets.basics import STRETCH, button, card, column, label, row
from ..widgets.imaging import to_qimage
from .canvas import Canvas, Picture, Strokes
from .ink_button import InkButton
from .reading import ReadingPanel

PREVIEW_SIDE = 480
MOST_BYTES = 300 * 2**20


class Way(NamedTuple):
    """How the selected run reads."""

    preparation: Preparation
    as_number: bool
    ink: Colour | None


class PadPanel(Panel):
    interval = 1.0

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.canvas = Canvas()
        self.canvas.changed.connect(self._read)
        self.canvas.box_chosen.connect(state.focus.choose_digit)
        reading = ReadingPanel(state)
        reading.marked.connect(self.canvas.show_marks)
        self._way: Way | None = None
        self._has_templates = False
        self._found_in: tuple[object, Way | None] = ((), None)  # what the digits in focus are of
        self._undo = button(
            "Undo", "Take back the last stroke (Ctrl+Z).", self.canvas.undo, "quiet"
        )
        self._clear = button("Clear", "Empty the pad (Esc).", self.canvas.clear, "quiet")
        picture = button("Open…", "Read a photo or picture file.", self.ask_for_picture, "quiet")
        self.ink = InkButton()
        self.ink.changed.connect(self.refresh_soon)
        self.ink.hide()
        buttons = self.ink, picture, self._undo, self._clear
        heading = row(label("Pad", "title"), STRETCH, *buttons, spacing=3)
        self.setLayout(
            column(
                card(
                    heading, row(STRETCH, self.canvas, STRETCH, spacing=0), (reading, 1), spacing=6
                )
            )
        )
        self.setFixedWidth(260)
        self.canvas.setFixedSize(160, 160)
        state.focus.sent_to_pad.connect(self._show_image)

    def refresh(self, entry: Entry) -> None:
        preparation = entry.run.preparation
        ink = self.ink.ink if preparation.colour else None
        if not entry.run.data.space and self.is_new(
            way := Way(preparation, reads_numbers(entry.run), ink)
        ):
            self._way, self.canvas.ink = way, ink
            self.ink.setVisible(preparation.colour)
            self.canvas.hint = "Draw a digit, or a number" if way.as_number else "Draw here"
            self.canvas.update()
            self._read()

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = min(max(self.height() - 405, 160), 340)
        self.setFixedWidth(max(260, side + 26))
        self.canvas.setFixedSize(side, side)

    def minimumSizeHint(self) -> QSize:
        return QSize(260, 540)  # whatever size the canvas has grown to

    def undo(self) -> None:
        """The last stroke, on whichever of the pad and the plane is in use."""
        if self.isHidden():
            self.state.brush.undo()
        else:
            self.canvas.undo()

    def ask_for_picture(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in PICTURE_SUFFIXES)
        kinds = f"Pictures ({patterns});;All files (*)"
        if name := QFileDialog.getOpenFileName(self.window(), "Open picture", "", kinds)[0]:
            self.open_picture(Path(name))

    def paste(self) -> None:
        if not self.take(QApplication.clipboard().mimeData()):
            self.state.notices.problem.emit("There is no picture on the clipboard.")

    def take(self, offer: QMimeData | None) -> bool:
        """Open what was pasted or dropped, if it is a picture or names a file."""
        if offer and offer.hasUrls() and offer.urls()[0].isLocalFile():
            self.open_picture(Path(offer.urls()[0].toLocalFile()))
        elif offer and offer.hasImage():
            self.open_picture(QImage(offer.imageData()))
        else:
            return False
        return True

    def open_picture(self, source: Path | QImage) -> None:
        if self.isHidden():
            self.state.notices.problem.emit("This run learns points, so it cannot read a picture.")
        if self.isHidden() or not (way := self._way):
            return

        def show(opened: tuple[Picture, Rows]) -> None:
            picture, rows = opened
            self.state.notices.problem.emit("")
            self._found_in = (picture, way)
            self.state.focus.draw(rows, by_hand=True)
            self.canvas.put(picture)

        report = self.state.notices.report
        self.state.jobs.start(lambda _: _open(source, way), show, report, "Reading picture")

    def _show_image(self, image: Pixels) -> None:
        self.canvas.put(Picture(to_qimage(image), image))

    def _load_templates(self) -> None:
        """Start on them at the first stroke, so that a second digit need not wait for them."""
        if not self._has_templates:
            from cneural.handwriting.characters.templates import (
                load_templates,  # launch is quicker without
            )

            self._has_templates = True
            report = self.state.notices.report
            self.state.jobs.start(lambda _: load_templates(), lambda _: None, report)

    def _read(self) -> None:
        content, way = self.canvas.content, self._way
        self._undo.setEnabled(self.canvas.can_undo)
        self._clear.setEnabled(bool(content))
        if not way or (content, way) == self._found_in:
            return
        is_new_drawing = content != self._found_in[0]  # and not the same, read in another way
        self._found_in, rows = (content, way), []
        if not isinstance(content, Picture):
            if content and way.as_number:
                self._load_templates()
            rows = find_on_pad(content, *way)
            self.state.focus.draw(rows, is_new_drawing, chosen=_under_the_pen(rows, content))
            return
        if isinstance(content.source, bytes):
            with self.state.notices.refusals():
                rows = find_in_picture(io.BytesIO(content.source), way.preparation, way.as_number)
        elif content.source.shape[:2] == way.preparation.size:
            rows = [[Digit(prepare_drawing(content.source, way.preparation), WHOLE)]]
        else:
            self.canvas.clear()  # it was an image of another data set
        self.state.focus.draw(rows, by_hand=False)


def _under_the_pen(rows: Rows, strokes: Strokes) -> int:
    """The digit that was drawn last."""
    boxes = [digit.box for row in rows for digit in row]
    x, y = strokes[-1][-1] if strokes else (0, 0)
    gaps = [
        math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom))
        for left, top, right, bottom in boxes
    ]
    return gaps.index(min(gaps)) if gaps else 0


def _open(source: Path | QImage, way: Way) -> tuple[Picture, Rows]:
    from cneural.datasets.picture_files import read_picture

    name = source.name if isinstance(source, Path) else "The pasted picture"
    try:
        if isinstance(source, Path):
            with source.open("rb") as file:
                contents = file.read(MOST_BYTES)
        else:
            source.save(buffer := QBuffer(), "PNG", 90)  # type: ignore[call-overload]
            contents = bytes(buffer.data().data())
        rows = find_in_picture(io.BytesIO(contents), way.preparation, way.as_number)
        preview = read_picture(io.BytesIO(contents), PREVIEW_SIDE).convert("RGB")
    except (CNeuralError, OSError) as error:
        raise CNeuralError(f"{name}: {getattr(error, 'strerror', error)}") from error
    return Picture(to_qimage(np.asarray(preview)), contents), rows

"""The pad: what is on it, and the input that this becomes."""

import io
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMimeData, QSize
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from cneural.arrays import Pixels
from cneural.datasets import PICTURE_SUFFIXES
from cneural.errors import CNeuralError
from cneural.handwriting.preparation import Preparation
from cneural.handwriting.strokes import strokes_to_input

from ..panels.panel import Panel
from ..state import Entry, State
from ..widgets.basics import STRETCH, button, card, column, label, row
from ..widgets.imaging import colour_image, grey_image
from .canvas import Canvas, Picture

PREVIEW_SIDE = 480
MOST_BYTES = 300 * 2**20


class PadPanel(Panel):
    interval = 1.0

    def __init__(self, state: State, reading: QWidget) -> None:
        super().__init__(state)
        self.canvas = Canvas()
        self.canvas.changed.connect(self._read)
        self._preparation: Preparation | None = None
        self._prepared: tuple[object, Preparation | None] = ((), None)
        self._undo = button(
            "Undo", "Take back the last stroke (Ctrl+Z).", self.canvas.undo, "quiet"
        )
        clear = button("Clear", "Empty the pad (Esc).", self.canvas.clear, "quiet")
        picture = button("Open…", "Read a photo or picture file.", self.ask_for_picture, "quiet")
        heading = row(label("Pad", "title"), STRETCH, picture, self._undo, clear, spacing=0)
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
        if self.is_new(entry.run.preparation):
            self._preparation = entry.run.preparation
            self.canvas.hint = "Draw a digit here" if entry.run.data.is_mnist else "Draw here"
            self._read()

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = min(max(self.height() - 410, 160), 340)
        self.setFixedWidth(max(260, side + 26))
        self.canvas.setFixedSize(side, side)

    def minimumSizeHint(self) -> QSize:
        return QSize(260, 540)  # whatever size the canvas has grown to

    def ask_for_picture(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in PICTURE_SUFFIXES)
        kinds = f"Pictures ({patterns});;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "Open picture", "", kinds)[0]:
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
        if not (preparation := self._preparation):
            return

        def show(opened: tuple[Picture, Pixels]) -> None:
            self.state.notices.problem.emit("")
            self._prepared = (opened[0], preparation)
            self.state.focus.draw(opened[1], by_hand=True)
            self.canvas.put(opened[0])

        report = self.state.notices.report
        self.state.jobs.start(lambda _: _open(source, preparation), show, report, "Reading picture")

    def _show_image(self, image: Pixels) -> None:
        self.canvas.put(Picture(grey_image(image), image))

    def _read(self) -> None:
        content, preparation = self.canvas.content, self._preparation
        self._undo.setEnabled(self.canvas.can_undo)
        if not preparation or (content, preparation) == self._prepared:
            return
        self._prepared, image = (content, preparation), None
        if not isinstance(content, Picture):
            image = strokes_to_input(content, preparation)
        elif isinstance(content.source, bytes):
            with self.state.notices.refusals():
                image = _prepare(content.source, preparation)
        elif content.source.shape == (preparation.height, preparation.width):
            image = content.source
        else:
            self.canvas.clear()  # it was an image of another data set
        self.state.focus.draw(image, by_hand=not isinstance(content, Picture))


def _prepare(contents: bytes, preparation: Preparation) -> Pixels:
    from cneural.handwriting.pictures import picture_to_input  # Pillow is slow to import

    return picture_to_input(io.BytesIO(contents), preparation)


def _open(source: Path | QImage, preparation: Preparation) -> tuple[Picture, Pixels]:
    from cneural.datasets.greyscale import read_picture

    name = source.name if isinstance(source, Path) else "The pasted picture"
    try:
        if isinstance(source, Path):
            with source.open("rb") as file:
                contents = file.read(MOST_BYTES)
        else:
            source.save(buffer := QBuffer(), "PNG", 90)  # type: ignore[call-overload]
            contents = bytes(buffer.data().data())
        image = _prepare(contents, preparation)
        preview = read_picture(io.BytesIO(contents), PREVIEW_SIDE).convert("RGB")
    except (CNeuralError, OSError) as error:
        raise CNeuralError(f"{name}: {getattr(error, 'strerror', error)}") from error
    return Picture(colour_image(np.asarray(preview)), contents), image

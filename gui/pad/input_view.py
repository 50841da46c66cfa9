"""The pixels that the network gets."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from cneural.arrays import Pixels

from ..widgets.figure import Drawn
from ..widgets.imaging import to_qimage

SIDE = 84


class InputView(Drawn):
    def __init__(self) -> None:
        super().__init__("Network input", "What the network sees of the pad.")
        self.image = QImage()
        self.setFixedSize(SIDE, SIDE)

    def show_input(self, pixels: Pixels | None) -> None:
        image = QImage() if pixels is None else to_qimage(pixels)
        if image != self.image:
            self.image = image
            self.update()

    def draw(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor("black"))
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(0, 0, size.width(), size.height())
        box.moveCenter(QRectF(self.rect()).center())
        painter.drawImage(box, self.image)

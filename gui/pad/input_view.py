"""The pixels that the network gets, with or without the saliency for its answer."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from cneural.arrays import Floats, Pixels

from ..widgets.figure import Drawn
from ..widgets.imaging import colour_image, grey_image

SIDE = 84
FOR, AGAINST = np.array([40, 130, 255]), np.array([255, 130, 10])


class InputView(Drawn):
    def __init__(self) -> None:
        super().__init__("Network input", "What the network sees of the pad.")
        self.image = QImage()
        self.setFixedSize(SIDE, SIDE)

    def show_input(self, pixels: Pixels | None, saliency: Floats | None) -> None:
        if pixels is None:
            image = QImage()
        elif saliency is None:
            image = grey_image(pixels)
        else:
            strength = np.minimum(1, 1.4 * np.abs(saliency))[..., None]
            tint = np.where(saliency[..., None] > 0, FOR, AGAINST)
            blend = (1 - strength) * 0.8 * pixels[..., None] + strength * tint
            image = colour_image(blend.astype(np.uint8))
        if image != self.image:
            self.image = image
            self.update()

    def draw(self, painter: QPainter) -> None:
        painter.fillRect(self.rect(), QColor("black"))
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(0, 0, size.width(), size.height())
        box.moveCenter(QRectF(self.rect()).center())
        painter.drawImage(box, self.image)

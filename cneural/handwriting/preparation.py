"""What must be done to any image before one run's network reads it."""

from dataclasses import dataclass

DIGIT_SHARE = 20 / 28  # of the frame: MNIST's digits fill a box of 20 pixels in a frame of 28
PEN_WIDTH = 0.12  # of the digit's longer side, about the usual width in MNIST


@dataclass(frozen=True)
class Preparation:
    """The defaults are those of MNIST."""

    height: int = 28  # of the network's input
    width: int = 28
    fit_and_centre: bool = True  # drawings and pictures are traced; otherwise the frame is scaled
    light_background: bool = False  # the network reads dark marks on a light ground
    mark_size: float = DIGIT_SHARE  # at which traced marks are drawn
    pen_width: float = PEN_WIDTH
    colour: bool = False  # the network reads red, green and blue; then nothing is traced

    # For the images of the run's own data:
    white: int = 255  # the value that is scaled to 255
    invert: bool = False
    traces_data: bool = False  # they are not fitted and centred already

    @property
    def size(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one prepared image."""
        return (*self.size, 3) if self.colour else self.size

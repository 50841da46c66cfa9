"""How much data CNeural takes. EMNIST's 814,255 images, the most that people bring, fit."""

from pathlib import Path

from ..errors import CNeuralError

MAX_SIDE = 128
MAX_CLASSES = 1_000
MAX_IMAGES = 2_000_000  # in one file or folder, as are the rest
MAX_PIXELS = 1_000_000_000
MAX_LABEL_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 2_500_000_000  # of a CSV file or an archive


def check_size(path: Path, count: int, height: int, width: int) -> None:
    """Refuse images past the limits, before memory is taken for them."""
    if count == 0:
        raise CNeuralError(f"{path} holds no images.")
    if not (1 <= height <= MAX_SIDE and 1 <= width <= MAX_SIDE):
        raise CNeuralError(
            f"{path} holds images of {width} x {height} pixels; "
            f"a side must be from 1 to {MAX_SIDE}."
        )
    most = min(MAX_IMAGES, MAX_PIXELS // (height * width))
    if count > most:
        raise CNeuralError(
            f"{path} is too large: it has {count:,} images, "
            f"and the limit at {width} x {height} pixels is {most:,}."
        )

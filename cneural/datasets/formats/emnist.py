"""EMNIST's two surprises: its images are stored transposed, and its classes are numbered."""

import re
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase, digits

from ..parts import Part
from ..progress import Progress, pieces

FILE_NAME = re.compile(r"emnist[-_. ]?(?P<subset>letters|balanced|bymerge|byclass)?", re.IGNORECASE)
MERGED = digits + ascii_uppercase + "abdefghnqrt"  # the other small letters look like capitals
CHARACTERS = {
    "letters": dict(enumerate(ascii_uppercase, start=1)),
    "balanced": dict(enumerate(MERGED)),
    "bymerge": dict(enumerate(MERGED)),
    "byclass": dict(enumerate(digits + ascii_uppercase + ascii_lowercase)),
}


def mend_emnist(part: Part, progress: Progress) -> Part:
    """A part from an EMNIST file, upright and with characters for classes; any other as it is."""
    name = FILE_NAME.match(part.path.name)
    count, height, width = part.images.shape
    if not name or height != width:
        return part
    for piece in pieces(count, height * width, progress):
        part.images[piece] = part.images[piece].transpose(0, 2, 1).copy()
    characters = CHARACTERS.get((name["subset"] or "").lower(), {})
    names = {str(number): character for number, character in characters.items()}
    return replace(
        part,
        published=True,
        class_names=[names.get(number, number) for number in part.class_names],
        notes=[*part.notes, "EMNIST stores its images transposed; they were turned upright."],
    )

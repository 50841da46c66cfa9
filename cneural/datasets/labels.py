"""Labels, whether numbers or names, as positions in a list of classes."""

import math
import re
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from ..arrays import Indices
from ..errors import CNeuralError
from .limits import MAX_CLASSES

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
# How programs and spreadsheets write "no value". A plain "na" is a class of KMNIST.
MISSING = re.compile(r"|NA|(?i:nan|null|#?n/a)|#[A-Z/0]+[!?]")
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
MAX_NAME_LENGTH = 200


def class_name(label: str, where: str) -> str:
    """One spelling for each class: 5, 5.0 and 5e0 are all the class "5"."""
    label = normalize("NFC", label.strip())
    if MISSING.fullmatch(label):
        raise CNeuralError(f"{where}: the label is {label or 'missing'}.")
    if len(label) > MAX_NAME_LENGTH:
        raise CNeuralError(f"{where}: the label is longer than {MAX_NAME_LENGTH} characters.")
    if CONTROL_CHARACTER.search(label):
        raise CNeuralError(f"{where}: the label {label!r} holds a control character.")
    if not NUMBER.fullmatch(label):
        return label
    if label.isdigit():
        return str(int(label))
    number = float(label.replace(",", "."))
    if not number.is_integer():
        raise CNeuralError(f"{where}: the label {label} is neither a whole number nor a name.")
    return str(int(number))


def class_order(name: str) -> tuple[float, str, str]:
    """Sorts numbers as numbers, so that 2 comes before 10, and then names by the alphabet."""
    number = float(name.replace(",", ".")) if NUMBER.fullmatch(name) else math.inf
    return number, re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def find_slip(names: list[str], counts: Indices) -> tuple[str, str] | None:
    """A class of one image that looks like a slip of the hand, and the reason to think so."""
    common = [name for name, count in zip(names, counts, strict=True) if count > 1]
    by_essence = {_essence(name): name for name in common}
    words = [name for name in names if not NUMBER.fullmatch(name)]
    for name in (name for name, count in zip(names, counts, strict=True) if count == 1):
        if len(_essence(name)) > 1 and name in words and _essence(name) in by_essence:
            return name, f"others have {by_essence[_essence(name)]!r}"
        if common and words == [name] and (len(name) > 1 or name.isdigit()):
            return name, "all others are numbers"
    return None


def _essence(name: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKC", name).casefold()))


def check_class_count(where: Path | str, count: int) -> None:
    if count > MAX_CLASSES:
        raise CNeuralError(f"{where}: there are more than {MAX_CLASSES:,} classes, the limit.")


def are_one_hot(rows: NDArray[Any], share: float = 1) -> bool:
    """Whether at least that share of the rows have a single 1 among zeros."""
    if rows.dtype.kind not in "biuf" or rows.shape[1] < 2:
        return False
    with np.errstate(all="ignore"):
        is_hot = (rows == 1).any(axis=1) & (np.count_nonzero(rows, axis=1) == 1)
    return bool(is_hot.sum() >= share * len(rows))


def number_labels(path: Path, labels: NDArray[Any]) -> tuple[Indices, list[str]]:
    """Each image's label as a position in a list of class names, and that list."""
    with np.errstate(all="ignore"):  # NaN gets a message, not a warning
        classes, firsts, positions = np.unique(labels, return_index=True, return_inverse=True)
    check_class_count(path, len(classes))
    names = [
        class_name(_as_text(label), f"{path}, image {first + 1}")
        for label, first in zip(classes, firsts, strict=True)
    ]
    return positions, names


def _as_text(label: object) -> str:
    encoded = label if isinstance(label, bytes) else str(label).encode(errors="replace")
    return encoded.decode(errors="replace")

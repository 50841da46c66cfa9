"""One loader for every form of data. Start reading at `loader`, then `forms`."""

from .archive import read_arrays
from .choices import NO_CHOICES, Ambiguous, Choices
from .dataset import DataInfo, Dataset, Split, stratified_split
from .files import PICTURE_SUFFIXES
from .limits import MAX_CLASSES, MAX_SIDE
from .loader import load_data
from .named import NAMED_SETS
from .progress import Progress
from .summary import summarise
from .tiny import TINY

__all__ = [
    "MAX_CLASSES",
    "MAX_SIDE",
    "NAMED_SETS",
    "NO_CHOICES",
    "PICTURE_SUFFIXES",
    "TINY",
    "Ambiguous",
    "Choices",
    "DataInfo",
    "Dataset",
    "Progress",
    "Split",
    "load_data",
    "read_arrays",
    "stratified_split",
    "summarise",
]

"""What names say: which files and arrays belong together, and which are for testing."""

import re
from collections.abc import Iterable
from pathlib import Path

from .choices import Ambiguous
from .parts import some_of

WORD = re.compile(r"(?i:t10k|idx\d?)|[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
# Whole words only: "latest" is not for testing. "xtrain" and "testset" are usual enough.
ROLE = re.compile(
    r"(?:[xy]|csv)?(?:(?P<train>train(ing)?)|(?P<test>test(ing)?|t10k)|(?P<validation>val(id(ation)?)?))"
    r"(set|data|images?|labels?|[xy])?"
)
ROLE_SUFFIXES = {".tra": "train", ".tes": "test"}
# Words that differ between the files of one set, or say nothing of what it holds.
FILLER = re.compile(
    r"images?|imgs?|labels?|idx\d?|ubyte|int|[xy]|gz|bin|[ct]sv|np[yz]|txt|data|set"
)
LABEL_WORD = re.compile(
    r"(label|target)(?!s?_?name)|(?<![a-z])(train|test)?y(train|test)?(?![a-z])"
)
IDX_NAME = re.compile(r"(ubyte|idx\d([-_][a-z]+)?|\.idx)( ?\(\d+\))?(\.gz)?$", re.IGNORECASE)


def role_of(name: str) -> str:
    """Return "train", "test", "validation" or "". The last such word in the name decides."""
    roles = [found.lastgroup for word in _words(name) if (found := ROLE.fullmatch(word))]
    return ROLE_SUFFIXES.get(Path(name).suffix.lower()) or (roles and roles[-1]) or ""


def set_name(name: str) -> str:
    """What the files of one set share: "emnist-digits" for emnist-digits-test-labels-idx1-ubyte."""
    words = _words(re.sub(r"\(\d+\)", "", name))  # the "(1)" of a second download
    return "-".join(word for word in words if not (ROLE.fullmatch(word) or FILLER.fullmatch(word)))


def names_only_a_part(name: str) -> bool:
    """True for "test", "test1" and "validation_data", but not for "test tube"."""
    return bool(role_of(name)) and not set_name(name).strip("0123456789")


def is_named_idx(path: Path) -> bool:
    """Such a file is read as IDX whatever it holds, so that a broken one gets its message."""
    return bool(IDX_NAME.search(path.name))


def wraps_files(folder: Path) -> bool:
    """Whether it is a set's folder for one part or, as on Kaggle, for one IDX file."""
    return names_only_a_part(folder.name) or (is_named_idx(folder) and bool(role_of(folder.name)))


def home_of(file: Path) -> Path:
    """The folder in which the rest of a file's set is to be found."""
    return file.parent.parent if wraps_files(file.parent) else file.parent


def train_and_test(where: Path, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The training part, then the test part if there is one; and notes on what is left out."""
    names = list(names)
    if len(names) == 1:
        return names, []
    by_role: dict[str, list[str]] = {}
    for name in names:
        by_role.setdefault(role_of(name), []).append(name)
    train = by_role.get("train") or by_role.get("", [])
    test = by_role.get("test") or by_role.get("validation", [])
    if len(train) != 1 or len(test) > 1:
        problem = f"{where} holds {some_of(names)}, which make no pair of 'train' and 'test'."
        raise Ambiguous(f"{problem} Choose one of them to use it alone.", "test", names)
    left_out = [name for name in names if name not in train + test]
    return train + test, [f"Left out: {some_of(left_out)}."] if left_out else []


def _words(name: str) -> list[str]:
    return [word.lower() for word in WORD.findall(name)]

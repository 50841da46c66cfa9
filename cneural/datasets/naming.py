"""What names say: which files and arrays belong together, and which are for testing."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from ..errors import CNeuralError
from .parts import some_of

Role = Literal["train", "test", "validation", ""]

ROLE_WORDS = re.compile(
    r"(?P<train>train(ing)?|\.tra$)|(?P<test>test(ing)?|t10k|\.tes$)"
    r"|(?P<validation>(?<![a-z])val(id(ation)?)?(?![a-z]))"
)
# Words that differ between the files of one set, and the "(1)" of a second download.
CONTENT_WORDS = re.compile(r"images?|imgs?|labels?|idx\d?|ubyte|\(\d+\)")
FILLER_WORDS = {"x", "y", "int", "gz", "bin", "csv", "tsv", "npz", "npy", "txt"}
LABEL_WORD = re.compile(r"label|target|(?<![a-z])(train|test)?y(train|test)?(?![a-z])")
IDX_NAME = re.compile(r"(ubyte|idx\d([-_][a-z]+)?|\.idx)( ?\(\d+\))?(\.gz)?$", re.IGNORECASE)


def role_of(name: str) -> Role:
    role: Role = ""
    for word in ROLE_WORDS.finditer(name.lower()):  # the last wins, as in "contest_train"
        role = "train" if word["train"] else "test" if word["test"] else "validation"
    return role


def is_role_folder(folder: Path) -> bool:
    return bool(ROLE_WORDS.fullmatch(folder.name.lower()))


def is_named_idx(path: Path) -> bool:
    """Such a file is read as IDX whatever it holds, so that a broken one gets its message."""
    return bool(IDX_NAME.search(path.name))


def wraps_files(folder: Path) -> bool:
    return is_role_folder(folder) or (is_named_idx(folder) and bool(role_of(folder.name)))


def home_of(file: Path) -> Path:
    """The folder in which the rest of a file's set is to be found."""
    return file.parent.parent if wraps_files(file.parent) else file.parent


def set_name(file: Path) -> str:
    """What the files of one set share: "emnist-digits" for emnist-digits-test-labels-idx1-ubyte."""
    rest = CONTENT_WORDS.sub(" ", ROLE_WORDS.sub(" ", file.name.lower()))
    return "-".join(word for word in re.findall(r"[^\W_]+", rest) if word not in FILLER_WORDS)


def train_and_test(where: Path, names: Iterable[str]) -> tuple[list[str], list[str]]:
    """The training part, then the test part if there is one; and notes on what is left out."""
    names = list(names)
    if len(names) == 1:
        return names, []
    by_role: dict[Role, list[str]] = {}
    for name in names:
        by_role.setdefault(role_of(name), []).append(name)
    train = by_role.get("train") or by_role.get("", [])
    test = by_role.get("test") or by_role.get("validation", [])
    if len(train) != 1 or len(test) > 1:
        raise CNeuralError(
            f"{where} holds {some_of(names)}, and their names do not make one pair "
            "of 'train' and 'test'. Choose one, or rename them."
        )
    left_out = [name for name in names if name not in train + test]
    return train + test, [f"Left out: {some_of(left_out)}."] if left_out else []

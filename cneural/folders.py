"""Where the files that ship with CNeural are, and where it keeps the user's."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# They are inside the package in a wheel, and beside it in a checkout.
_ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

DATA = _ROOT / "data"
RESOURCES = _ROOT / "resources"


def user_folder(name: str) -> Path:
    """A folder inside the user's data folder. It may not exist yet."""
    from platformdirs import user_data_path  # training alone starts sooner without it

    return user_data_path("cneural", appauthor=False) / name

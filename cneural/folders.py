"""Where the files that ship with CNeural are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# They are inside the package in a wheel, and beside it in a checkout.
_ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

DATA = _ROOT / "data"
RESOURCES = _ROOT / "resources"

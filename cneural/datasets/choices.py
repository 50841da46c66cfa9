"""What the user can tell the loader, where the data alone does not say how to read it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import CNeuralError


@dataclass(frozen=True)
class Choices:
    """Each is a keyword of `load_data`, a flag and a control. An empty one is left to the data."""

    label_column: str = ""  # of a table: its name, its number from 1, "first" or "last"
    test: str = ""  # the file or folder of test images, inside the data or anywhere else


NO_CHOICES = Choices()
ADVICE = {
    "label_column": "Say which with --label-column, or under Label column in File > Open data.",
    "test": "Name the one to test on with --test, or under Test images in File > Open data.",
}


class Ambiguous(CNeuralError):
    """Data that can be read in several ways, until the user sets one of the `Choices`."""

    def __init__(self, problem: str, choice: str, options: Sequence[str]) -> None:
        super().__init__(problem)
        self.choice, self.options = choice, tuple(options)  # the field to set, and likely values

    @property
    def problem(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return f"{self.problem} {ADVICE[self.choice]}"

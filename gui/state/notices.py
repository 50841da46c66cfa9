"""Messages for the user."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Signal

from cneural.errors import CNeuralError


class Notices(QObject):
    problem = Signal(str)  # stays until it is dismissed; an empty one withdraws the last
    news = Signal(str)  # fades by itself

    def report(self, error: BaseException) -> None:
        if isinstance(error, CNeuralError):
            self.problem.emit(str(error))
        elif isinstance(error, MemoryError):
            self.problem.emit(
                "There is not enough memory for that. Try a smaller network or batch."
            )
        else:
            traceback.print_exception(error)
            self.problem.emit(
                f"Something went wrong inside CNeural: {error!r}. Your runs are safe."
            )

    @contextmanager
    def refusals(self) -> Iterator[None]:
        try:
            yield
        except CNeuralError as error:
            self.report(error)

"""A progress bar in a terminal or a notebook, and nothing elsewhere."""

import sys
from typing import Any

from ..runs.run import Run


class CellLine:
    """One line under a notebook's cell, redrawn in place. Printed frames would all be saved."""

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._line = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        if text.strip():
            self._line.update({"text/plain": text.strip()}, raw=True)

    def flush(self) -> None:
        """Each write is shown at once."""


class Bar:
    def __init__(self, title: str, wanted: bool = True) -> None:
        self._bar = None
        ipython = sys.modules.get("IPython")
        in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
        self.is_shown = wanted and (in_notebook or bool(sys.stderr and sys.stderr.isatty()))
        if self.is_shown:
            from tqdm import tqdm  # slow to import, and most scripts have no terminal

            form = "{desc} {percentage:3.0f}%|{bar}| {remaining} left{postfix}"
            stream: Any = CellLine() if in_notebook else sys.stderr
            self._bar = tqdm(desc=title, total=1.0, leave=in_notebook, bar_format=form, file=stream)

    def show(self, share: float) -> None:
        if self._bar is not None:
            self._bar.update(min(share, 1.0) - self._bar.n)

    def show_run(self, run: Run) -> None:
        if self._bar is not None and len(run.curve):
            epoch = f"epoch {run.latest.epoch:.1f} of {run.settings.epochs}"
            accuracy = f"training accuracy {run.curve['accuracy'][-1]:.1%}"
            if not run.data.class_names:
                accuracy = f"training loss {run.curve['loss'][-1]:.3g}"
            self._bar.set_postfix_str(f"{epoch}, {accuracy}", refresh=False)
        self.show(run.latest.epoch / run.settings.epochs)

    def print(self, line: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        print(line)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

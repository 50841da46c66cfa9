"""Taking a run elsewhere: its curves as CSV, its network as ONNX."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..datasets.protection import refuse_to_overwrite_data
from ..errors import CNeuralError
from ..files import replacing, write_whole
from .run import Run
from .snapshot import Score

COLUMNS = ("run", "curve", "epoch", "seconds", "loss", "accuracy", "rate", "loss_function")
NEEDS_TRACING = (
    "This run traces, fits and centres each image before it reads it, which ONNX cannot do. Give "
    "the model run.prepare(images) / 255, not the images as they are."
)
NEEDS_GREY = (
    "This run's data has colour, but the run reads it in grey. Give the model one value for each "
    "pixel: 0.299 red + 0.587 green + 0.114 blue, divided by 255."
)


def export_csv(runs: Sequence[Run], path: Path) -> None:
    refuse_to_overwrite_data(path, *(run.data for run in runs))
    rows = ((as_text(run.name), *row, run.settings.loss) for run in runs for row in _rows(run))
    write_table(COLUMNS, rows, path)


def write_table(columns: Sequence[str], rows: Iterable[Iterable[object]], path: Path) -> None:
    table = io.StringIO()
    csv.writer(table).writerows([columns, *rows])
    write_whole(path, table.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark


def _rows(run: Run) -> Iterator[tuple[object, ...]]:
    for point in run.curve.tolist():
        yield ("training", *("" if math.isnan(number) else number for number in point))
    for result in run.epochs:
        for curve, score in (("epoch mean", result.training), ("validation", result.validation)):
            if score:
                yield (curve, result.epoch + 1, result.seconds, score.loss, _accuracy(score), "")
    if run.test:
        yield ("test", run.latest.epoch, run.latest.seconds, run.test.loss, _accuracy(run.test), "")


def _accuracy(score: Score) -> float | str:
    return score.accuracy if score.measure == "accuracy" else ""


def as_text(name: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name such as =1+1."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def onnx_notice(run: Run) -> str:
    """What whoever uses the exported model must be told, if anything."""
    if run.preparation.traces_data:
        return NEEDS_TRACING
    return NEEDS_GREY if run.data.has_colour and not run.preparation.colour else ""


def export_onnx(run: Run, path: Path) -> None:
    """The model maps `pixels` (images x pixels, from 0 to 1) to `outputs` (images x classes)."""
    refuse_to_overwrite_data(path, run.data)
    try:
        from .onnx_graph import onnx_model
    except ImportError:
        raise CNeuralError("ONNX export needs one more package: pip install onnx") from None
    with replacing(path) as file:
        file.write(onnx_model(run, onnx_notice(run)).SerializeToString())

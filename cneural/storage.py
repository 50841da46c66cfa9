"""The run file: an npz archive of plain arrays and one JSON header. See docs/run-format.md."""

import json
import math
from contextlib import suppress
from dataclasses import asdict, fields
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from .activations import ACTIVATIONS
from .datasets import DataInfo, Split, read_arrays
from .errors import CNeuralError
from .files import replacing
from .losses import LOSSES
from .network import Network
from .optimizers import OPTIMIZERS
from .run import POINT, Change, EpochResult, Run, Snapshot
from .scoring import Score
from .settings import Settings
from .shortcuts import HeldBackWeights
from .starting import check_feasible, layer_sizes

FORMAT, VERSION = "cneural-run", 1
SUFFIX = ".cneural"
MAX_BYTES = 1 << 30  # the largest network with Adam's memory, twice, is 600 MB
_COUNTERS = ("epoch_size", "seen", "steps", "seconds", "decay_from")
_COLUMNS = POINT.itemsize // 8

Arrays = dict[str, NDArray[Any]]
Record = TypeVar("Record", Score, Change, DataInfo)


def save_run(run: Run, path: Path) -> None:
    header: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "name": run.name,
        "data": asdict(run.data),
        "epochs": [asdict(result) for result in run.epochs],
        "changes": [asdict(change) for change in run.changes],
        "test": run.test and asdict(run.test),
        "taught": run.taught,
        "diverged": run.diverged,
    }
    arrays: Arrays = {"curve": run.curve.view("<f8").reshape(-1, _COLUMNS)}
    for key, moment in (("start", run.start), ("latest", run.latest)):
        header[key] = {name: getattr(moment, name) for name in _COUNTERS}
        header[key] |= {"settings": asdict(moment.settings), "tally": asdict(moment.tally)}
        arrays |= {f"{key}.weights_{i}": w for i, w in enumerate(moment.network.weights)}
        arrays |= {f"{key}.biases_{i}": b for i, b in enumerate(moment.network.biases)}
        arrays |= {f"{key}.{name}": array for name, array in moment.memory.items()}
    if run.drawings:
        arrays |= {"drawing_images": run.drawings.images, "drawing_labels": run.drawings.labels}
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def is_run_file(path: Path) -> bool:
    """Runs and data sets may both be called .npz; only a run has a header."""
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        return "header.npy" in archive.namelist() or path.suffix.lower() == SUFFIX
    return path.suffix.lower() == SUFFIX


def load_run(path: str | PathLike[str]) -> Run:
    arrays = read_arrays(Path(path), MAX_BYTES)
    try:
        header = json.loads(arrays["header"].tobytes()) if "header" in arrays else {}
        if header.get("format") != FORMAT:
            problem = "is not a CNeural run."
        elif header["version"] > VERSION:
            problem = f"is from a newer CNeural (format {header['version']}). Upgrade to open it."
        else:
            return _read_run(header, arrays)
    except KeyError as error:
        problem = f"is damaged: {error} is missing."
    except (
        CNeuralError,
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as e:
        problem = f"is damaged: {str(e).rstrip('.')}."
    raise CNeuralError(f"{path} {problem}")


def _read_run(header: dict[str, Any], arrays: Arrays) -> Run:
    names = tuple(_typed(name, str) for name in header["data"]["class_names"])
    data = _record(DataInfo, header["data"] | {"class_names": names})
    _require(
        len(names) >= 2 and data.height * data.width * data.train_images > 0,
        "its data is described wrongly",
    )
    start, latest = (_read_snapshot(key, header[key], arrays, data) for key in ("start", "latest"))
    _require(start.network.sizes == latest.network.sizes, "its networks differ in size")
    drawings = None
    if "drawing_labels" in arrays:
        labels = arrays["drawing_labels"].astype(np.intp, casting="same_kind").ravel()
        _require(((labels >= 0) & (labels < len(names))).all(), "a drawing has no class")
        shape = (len(labels), data.height, data.width)
        drawings = Split(_array(arrays, "drawing_images", shape, np.uint8), labels)
    curve = _array(arrays, "curve", (len(arrays["curve"]), _COLUMNS), np.float64)
    return Run(
        _typed(header["name"], str),
        data,
        start,
        latest,
        curve=curve.view(POINT).ravel(),
        epochs=tuple(
            EpochResult(
                _typed(result["epoch"], int),
                _typed(result["seconds"], float),
                _score(result["training"]),
                None if result["validation"] is None else _score(result["validation"]),
            )
            for result in header["epochs"]
        ),
        changes=tuple(_record(Change, change) for change in header["changes"]),
        test=None if header["test"] is None else _score(header["test"]),
        drawings=drawings,
        taught=_typed(header["taught"], bool),
        diverged=_typed(header["diverged"], bool),
    )


def _read_snapshot(key: str, header: dict[str, Any], arrays: Arrays, data: DataInfo) -> Snapshot:
    settings = Settings(**header["settings"])
    counters = {n: _typed(header[n], float if n == "seconds" else int) for n in _COUNTERS}
    end = settings.epochs * counters["epoch_size"]
    in_order = counters["decay_from"] <= counters["seen"] <= end and counters["decay_from"] < end
    _require(in_order, "its position is impossible")
    check_feasible(settings, data, counters["epoch_size"])
    shapes = [(outputs, inputs) for inputs, outputs in pairwise(layer_sizes(settings, data))]
    weights = [_array(arrays, f"{key}.weights_{i}", shape) for i, shape in enumerate(shapes)]
    biases = [_array(arrays, f"{key}.biases_{i}", (n, 1)) for i, (n, _) in enumerate(shapes)]
    network = Network(weights, biases, ACTIVATIONS[settings.activation], LOSSES[settings.loss])

    # Each group of remembered arrays is there whole or not at all.
    unscored = (len(data.class_names), np.shape(arrays.get(f"{key}.unscored_z", [0]))[-1])
    groups = [
        {"unscored_z": unscored, "unscored_y": unscored},
        {"settled": shapes[0], "held_deltas": (HeldBackWeights.GROUP, shapes[0][0])},
        {
            f"{name}_{i}": parameter.shape
            for name in OPTIMIZERS[settings.optimizer].remembers
            for i, parameter in enumerate(weights + biases)
        },
    ]
    memory = {
        name: _array(arrays, f"{key}.{name}", shape)
        for group in groups
        if any(f"{key}.{name}" in arrays for name in group)
        for name, shape in group.items()
    }
    tally = _record(Score, header["tally"])
    return Snapshot(network, settings, **counters, tally=tally, memory=memory)


def _array(arrays: Arrays, name: str, shape: tuple[int, ...], dtype: type = np.float32) -> Any:
    array = arrays[name]
    _require(array.shape == shape and array.dtype == dtype, f"{name} has the wrong shape or type")
    _require(np.isfinite(array).all(), f"{name} holds something that is not a number")
    return np.ascontiguousarray(array)


def _score(values: dict[str, Any]) -> Score:
    score = _record(Score, values)
    _require(score.images > 0, "a score counts no images")
    return score


def _record(kind: type[Record], values: dict[str, Any]) -> Record:
    return kind(**{each.name: _typed(values[each.name], each.type) for each in fields(kind)})


def _typed(value: Any, kind: Any) -> Any:
    """JSON promises no types. All numbers in a header are counts, times, rates or losses."""
    if kind in (int, float):
        is_number = isinstance(value, int | kind) and math.isfinite(value)
        _require(is_number and 0 <= value < 1e30, f"{str(value)[:40]} is not a valid number")
    elif kind in (str, bool):
        _require(isinstance(value, kind), f"{str(value)[:40]} is of the wrong type")
    return value


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)

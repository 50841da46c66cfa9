"""The run file: an npz archive of plain arrays and one JSON header. See docs/run-format.md."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np
from msgspec.structs import asdict

from ..datasets import DataInfo, Split, read_arrays
from ..datasets.protection import refuse_to_overwrite_data
from ..errors import CNeuralError
from ..files import replacing
from ..handwriting.preparation import Preparation
from ..nn.network import Network
from ..nn.optimizers import OPTIMIZERS
from .architecture import blank_network, build_network, check_feasible, preparation_for
from .familiarity import References, count_features
from .header import FORMAT, VERSION, Envelope, Header, SnapshotHeader
from .migration import MIGRATIONS, Arrays
from .record import POINT, Record
from .snapshot import Snapshot

SUFFIX = ".cneural"
MAX_BYTES = 1 << 30  # the largest network with Adam's state, twice, is 600 MB
_COLUMNS = POINT.itemsize // 8
_IN_FULL = {"w": "weights", "b": "biases"}
_IS_ACCURACY = np.array(POINT.names) == "accuracy"
_UNSCORED = ("unscored_z", "unscored_y")
_DAMAGE = (CNeuralError, ValueError, TypeError, AttributeError, OverflowError, RecursionError)


def write_record(run: Record, path: Path) -> None:
    refuse_to_overwrite_data(path, run.data)
    header = msgspec.to_builtins(msgspec.convert(run, Header, from_attributes=True))
    text = json.dumps({"format": FORMAT, "version": VERSION} | header)
    arrays: Arrays = {
        "header": np.frombuffer(text.encode(), np.uint8),
        "curve": run.curve.view("<f8").reshape(-1, _COLUMNS),
    }
    timeline = {f"timeline_{i}": snapshot for i, snapshot in enumerate(run.timeline)}
    for key, snapshot in ({"start": run.start, "latest": run.latest} | timeline).items():
        named = dict(zip(_array_names(snapshot.network), snapshot.network.arrays, strict=True))
        named |= {
            **snapshot.optimizer_state,
            **dict(zip(_UNSCORED, snapshot.unscored, strict=False)),
        }
        arrays |= {f"{key}.{name}": array for name, array in named.items()}
    if run.learned is not None:
        arrays["learned"] = run.learned
    if run.references:
        arrays["references"] = run.references.directions
    if run.drawings:
        arrays |= {"drawing_images": run.drawings.images, "drawing_labels": run.drawings.labels}
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def _array_names(network: Network) -> list[str]:
    """For each of its arrays, such as weights_2: the third of those that a layer calls w."""
    names, counts = [], Counter[str]()
    for layer in network.all_layers:
        for name in layer.learns + layer.tracks:
            names.append(f"{_IN_FULL.get(name, name)}_{counts[name]}")
            counts[name] += 1
    return names


def is_run_file(path: Path) -> bool:
    """Runs and data sets may both be called .npz; only a run has a header."""
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        return "header.npy" in archive.namelist() or path.suffix.lower() == SUFFIX
    return path.suffix.lower() == SUFFIX


@np.errstate(all="ignore")  # a migration may meet a NaN before the checks refuse it
def read_record(path: Path) -> Record:
    arrays = read_arrays(path, MAX_BYTES)
    try:
        fields = json.loads(arrays["header"].tobytes()) if "header" in arrays else {}
        envelope = msgspec.convert(fields, Envelope)
        if envelope.format != FORMAT:
            problem = "is not a CNeural run."
        elif envelope.version > VERSION:
            problem = f"is from a newer CNeural (format {envelope.version}). Upgrade to open it."
        else:
            for version in range(envelope.version, VERSION):
                MIGRATIONS[version](fields, arrays)
            return _assemble(msgspec.convert(fields, Header), arrays)
    except KeyError as error:
        problem = f"is damaged: {error} is missing."
    except (msgspec.ValidationError, *_DAMAGE) as error:
        problem = f"is damaged: {str(error).rstrip('.')}."
    raise CNeuralError(f"{path} {problem}")


def _assemble(header: Header, arrays: Arrays) -> Record:
    data = header.data
    start = _snapshot("start", header.start, arrays, data)
    latest = _snapshot("latest", header.latest, arrays, data)
    timeline = tuple(
        _snapshot(f"timeline_{i}", each, arrays, data) for i, each in enumerate(header.timeline)
    )
    designs = {(each.settings.layers, each.settings.kernel) for each in (start, latest, *timeline)}
    shapes = {tuple(a.shape for a in each.network.arrays) for each in (start, latest, *timeline)}
    _require(len(designs) == len(shapes) == 1, "its networks differ in size")
    curve = np.ascontiguousarray(arrays["curve"])
    # A fitted curve has no accuracy, which is stored as not a number.
    known = curve if data.class_names else np.where(np.isnan(curve) & _IS_ACCURACY, 0, curve)
    _array({"curve": known}, "curve", (len(curve), _COLUMNS), np.float64)
    learned = None
    if "learned" in arrays:
        learned = _array(arrays, "learned", (arrays["learned"].size,), np.uint64)
    fields = asdict(header)
    fields.update(start=start, latest=latest, timeline=timeline)
    references = None
    if (limit := fields.pop("unfamiliar_past")) is not None:
        shape = (max(1, len(arrays["references"])), count_features(latest.network))
        references = References(_array(arrays, "references", shape, np.int8), limit)
    drawings = None
    if "drawing_labels" in arrays:
        drawings = _drawings(arrays, data, preparation_for(latest.settings, data))
    return Record(
        **fields,
        references=references,
        curve=curve.view(POINT).ravel(),
        learned=learned,
        drawings=drawings,
    )


def _snapshot(key: str, header: SnapshotHeader, arrays: Arrays, data: DataInfo) -> Snapshot:
    settings = header.settings
    check_feasible(settings, data, header.epoch_size)
    blank = blank_network(settings, data)
    names = zip(_array_names(blank), blank.arrays, strict=True)
    own = {name: _array(arrays, f"{key}.{name}", like.shape) for name, like in names}
    variances = [array for name, array in own.items() if "variance" in name]
    _require(all(array.min() >= 0 for array in variances), "a variance is negative")

    def group(wanted: dict[str, tuple[int, ...]]) -> Arrays:
        """These arrays are there together or not at all."""
        if not any(f"{key}.{name}" in arrays for name in wanted):
            return {}
        return {name: _array(arrays, f"{key}.{name}", shape) for name, shape in wanted.items()}

    state_shapes = {
        f"{name}_{i}": parameter.shape
        for name in OPTIMIZERS[settings.optimizer].state
        for i, parameter in enumerate(blank.parameters)
    }
    images = np.size(arrays.get(f"{key}.unscored_z", 0)) // blank.task.outputs
    return Snapshot(
        build_network(settings, data, own.values()),
        **asdict(header),
        optimizer_state=group(state_shapes),
        unscored=tuple(group(dict.fromkeys(_UNSCORED, (blank.task.outputs, images))).values()),
    )


def _drawings(arrays: Arrays, data: DataInfo, preparation: Preparation) -> Split:
    labels = arrays["drawing_labels"].astype(np.intp, casting="same_kind").ravel()
    _require(((labels >= 0) & (labels < len(data.class_names))).all(), "a drawing has no class")
    shape = (len(labels), *preparation.shape)
    return Split(_array(arrays, "drawing_images", shape, np.uint8), labels)


def _array(arrays: Arrays, name: str, shape: tuple[int, ...], dtype: type = np.float32) -> Any:
    array = arrays[name]
    _require(array.shape == shape and array.dtype == dtype, f"{name} has the wrong shape or type")
    _require(np.isfinite(array).all(), f"{name} holds something that is not a number")
    return np.ascontiguousarray(array)


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)

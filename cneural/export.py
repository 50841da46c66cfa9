"""Taking a run elsewhere: its curves as CSV, its network as ONNX."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import CNeuralError
from .files import replacing
from .run import Run

COLUMNS = ("run", "curve", "epoch", "seconds", "loss", "accuracy", "rate", "loss_function")
ONNX_OPERATORS = {
    "relu": "Relu",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "cross-entropy": "Softmax",
    "squared-error": "Sigmoid",
}


def export_csv(runs: Iterable[Run], path: Path) -> None:
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(COLUMNS)
    for run in runs:
        writer.writerows((_as_text(run.name), *row, run.settings.loss) for row in _rows(run))
    with replacing(path) as file:
        file.write(table.getvalue().encode("utf-8-sig", "replace"))  # Excel needs the mark


def _rows(run: Run) -> Iterator[tuple[object, ...]]:
    for point in run.curve.tolist():
        yield ("training", *point)
    for result in run.epochs:
        for curve, score in (("epoch mean", result.training), ("validation", result.validation)):
            if score:
                yield (curve, result.epoch + 1, result.seconds, score.loss, score.accuracy, "")
    if run.test:
        yield ("test", run.latest.epoch, run.latest.seconds, run.test.loss, run.test.accuracy, "")


def _as_text(name: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name such as =1+1."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def export_onnx(run: Run, path: Path) -> None:
    """The model maps `pixels` (images x pixels, from 0 to 1) to `outputs` (images x classes)."""
    try:
        from onnx import TensorProto, helper, numpy_helper
    except ImportError:
        raise CNeuralError("ONNX export needs one more package: pip install onnx") from None

    network, settings = run.network, run.settings
    nodes, parameters, a = [], [], "pixels"
    for i, (w, b) in enumerate(zip(network.weights, network.biases, strict=True), start=1):
        is_last = i == len(network.weights)
        parameters += [
            numpy_helper.from_array(w, f"w{i}"),
            numpy_helper.from_array(b[:, 0], f"b{i}"),
        ]
        nodes.append(helper.make_node("Gemm", [a, f"w{i}", f"b{i}"], [f"z{i}"], transB=1))
        a = "outputs" if is_last else f"a{i}"
        operator = ONNX_OPERATORS[settings.loss if is_last else settings.activation]
        nodes.append(helper.make_node(operator, [f"z{i}"], [a]))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["images", size])]
        for name, size in (("pixels", network.sizes[0]), ("outputs", network.sizes[-1]))
    )
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, "cneural", inputs, outputs, parameters),
        producer_name="CNeural",
        opset_imports=[helper.make_opsetid("", 17)],
    )
    helper.set_model_props(model, {"class_names": json.dumps(run.data.class_names)})
    with replacing(path) as file:
        file.write(model.SerializeToString())

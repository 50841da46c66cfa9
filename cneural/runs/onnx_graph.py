"""A run as an ONNX model. ONNX puts the batch first, where we put it last."""

import json
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from ..handwriting.preparation import Preparation
from ..kinds import kind_of, loss_kind
from ..nn.layer import Node
from .record import Record


class GraphBuilder:
    """The `Graph` to which each kind of layer adds itself."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def through(self, nodes: Sequence[Node], signal: str) -> str:
        for node in nodes:
            signal = kind_of(node.layer).export(self, node, signal)
        return signal

    def _constant(self, numbers: Any) -> str:
        array, name = np.asarray(numbers), f"constant_{len(self.constants)}"
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(array, name))
        return name


@np.errstate(all="ignore")
def onnx_model(run: Record, notice: str = "") -> ModelProto:
    network, graph, pixels = run.network, GraphBuilder(), prod(run.network.input_shape)
    given = "points" if (space := run.data.space) else "pixels"
    signal = _prepared(graph, given, run.preparation)
    if space:
        centres, units = np.array([(axis.centre, axis.unit) for axis in space.inputs], float).T
        signal = graph.add("Div", graph.add("Sub", signal, centres), units)
    if run.preparation.colour:  # an image has its channels last, and the network takes them first
        images = graph.add("Reshape", signal, [-1, *run.preparation.shape])
        signal = graph.add("Transpose", images, perm=(0, 3, 1, 2))
    signal = graph.add("Reshape", signal, [-1, *network.input_shape])
    # The trace of any one image tells each layer the shapes that it meets.
    signal = graph.through(network.trace(np.zeros(pixels, np.float32)).nodes, signal)
    if space and space.target:
        signal = graph.add("Add", graph.add("Mul", signal, space.target.unit), space.target.centre)
    graph.nodes.append(helper.make_node(loss_kind(network).onnx, [signal], ["outputs"]))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["images", size])]
        for name, size in ((given, pixels), ("outputs", network.task.outputs))
    )
    model = helper.make_model_gen_version(
        helper.make_graph(graph.nodes, "cneural", inputs, outputs, graph.constants),
        producer_name="CNeural",
        opset_imports=[helper.make_opsetid("", 17)],
    )
    facts = {
        "class_names": json.dumps(run.data.class_names),
        "image_shape": json.dumps(run.preparation.shape),
        "needs_tracing": json.dumps(run.preparation.traces_data),
        "input": notice or "The images of the run's data as they are, divided by 255.",
    }
    if space:
        names = " and ".join(axis.name for axis in space.inputs)
        facts = {"class_names": facts["class_names"], "input": f"{names}, in the data's own units."}
    helper.set_model_props(model, facts)
    return model


def _prepared(graph: GraphBuilder, signal: str, preparation: Preparation) -> str:
    """Scaled and inverted as the run does it. Traced images have had both done already."""
    if preparation.traces_data:
        return signal
    if preparation.white < 255:
        levels = graph.add("Round", graph.add("Mul", signal, 255.0))
        stretched = graph.add("Div", graph.add("Mul", levels, 255.0), float(preparation.white))
        signal = graph.add("Div", graph.add("Min", graph.add("Round", stretched), 255.0), 255.0)
    return graph.add("Sub", 1.0, signal) if preparation.invert else signal

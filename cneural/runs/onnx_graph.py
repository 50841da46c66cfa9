"""A network as an ONNX model. ONNX puts the batch first, where we put it last."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper

from ..kinds import ACTIVATION_KINDS, loss_kind
from ..nn.convolution import Convolution, Flatten, MaxPool
from ..nn.layers import Activation, Dense, Dropout
from ..nn.network import Network


@dataclass(frozen=True)
class Operator:
    name: str
    constants: tuple[NDArray[Any], ...] = ()
    attributes: Mapping[str, Any] = field(default_factory=dict)


def _activation(layer: Activation) -> Operator:
    kind = ACTIVATION_KINDS[layer.sigma]
    return Operator(kind.onnx, attributes=kind.onnx_attributes)


OPERATORS: dict[type, Callable[[Any], Operator]] = {
    Dense: lambda layer: Operator("Gemm", (layer.w, layer.b[:, 0]), {"transB": 1}),
    Convolution: lambda layer: Operator("Conv", (layer.w, layer.b[:, 0])),
    MaxPool: lambda _: Operator("MaxPool", (), {"kernel_shape": (2, 2), "strides": (2, 2)}),
    Flatten: lambda _: Operator("Flatten"),
    Dropout: lambda _: Operator("Identity"),
    Activation: _activation,
}


def onnx_model(network: Network, class_names: tuple[str, ...]) -> ModelProto:
    operators = [OPERATORS[type(layer)](layer) for layer in network.layers]
    operators.append(Operator(loss_kind(network).onnx))
    if len(network.input_shape) > 1:
        operators.insert(0, Operator("Reshape", (np.array([-1, *network.input_shape], np.int64),)))
    signals = ["pixels", *(f"{each.name}_{i}" for i, each in enumerate(operators[:-1])), "outputs"]
    nodes = []
    constants: list[TensorProto] = []
    for operator, given, made in zip(operators, signals, signals[1:], strict=False):
        names = [f"{made}.{i}" for i in range(len(operator.constants))]
        constants += map(numpy_helper.from_array, operator.constants, names)
        nodes.append(
            helper.make_node(operator.name, [given, *names], [made], **operator.attributes)
        )
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["images", size])]
        for name, size in (("pixels", prod(network.input_shape)), ("outputs", len(class_names)))
    )
    model = helper.make_model_gen_version(
        helper.make_graph(nodes, "cneural", inputs, outputs, constants),
        producer_name="CNeural",
        opset_imports=[helper.make_opsetid("", 17)],
    )
    helper.set_model_props(model, {"class_names": json.dumps(class_names)})
    return model

"""Which of BP1-BP4 a learner has wrong, judged against our own backprop."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..nn.activations import ACTIVATIONS, sigmoid_prime
from ..nn.layers import Dense, Layer
from ..nn.losses import LOSSES
from ..nn.network import Network, Trace
from .learner import Gradients, Learner, Mistake, sizes_of

# Square layers come first. There a missing transpose gives wrong numbers, which show the equation
# at fault, where other shapes would only make it crash.
NETWORKS = ((4, 4, 4, 4), (5, 4, 3, 2), (3, 6, 2), (2, 3, 5, 4, 3))
EQUATIONS = {
    1: "the error at the output, δ = (a − y) ⊙ σ′(z)",
    2: "the error one layer back, δ = (wᵀ δ_next) ⊙ σ′(z)",
    3: "the bias gradient, ∂C/∂b = δ",
    4: "the weight gradient, ∂C/∂w = δ a_previousᵀ",
}


def mark(path: Path) -> None:
    """Raise `Mistake` unless the file's `backprop` is right on every test network."""
    learner, rng = Learner(path), np.random.default_rng(0)
    for sizes in NETWORKS:
        layers: list[Layer] = []
        for inputs, outputs in pairwise(sizes):
            w, b = rng.normal(size=(outputs, inputs)), rng.normal(size=(outputs, 1))
            layers += [Dense(w, b), ACTIVATIONS["sigmoid"]]
        network = Network(sizes[:1], tuple(layers[:-1]), LOSSES["squared-error"])
        x, y = rng.random((sizes[0], 1)), np.eye(sizes[-1])[:, :1]
        theirs = learner.gradients(network, x, y)
        if not any(gradient.any() for gradient in (*theirs[0], *theirs[1])):
            raise Mistake("Every gradient is 0. Begin with BP1 and BP3: δ only shows through BP3.")
        if faults := list(_faults(network, network.backprop(x, y), theirs)):
            raise Mistake(min(faults, key=lambda fault: fault[0])[1])


def _faults(network: Network, trace: Trace, theirs: Gradients) -> Iterator[tuple[int, str]]:
    """Only gradients come back, not δ. But a wrong δ spoils both of a layer's gradients, while a
    wrong BP3 or BP4 spoils only its own."""
    last = len(network.weights) - 1
    for i in range(last, -1, -1):
        nabla_b, nabla_w, their_b, their_w = (
            trace.nabla_b[i], trace.nabla_w[i], theirs[0][i], theirs[1][i]
        )  # fmt: skip
        if _same(their_b, nabla_b) and _same(their_w, nabla_w):
            continue
        if _same(their_b, nabla_b):
            equation, name, expected, found = 4, "nabla_w", nabla_w, their_w
        else:
            delta_is_right = _same(their_w, nabla_w) or _same(their_b.ravel(), nabla_b.ravel())
            equation = 3 if delta_is_right else 1 if i == last else 2
            name, expected, found = "nabla_b", nabla_b, their_b
        lines = [
            f"BP{equation} is wrong: {EQUATIONS[equation]}.",
            f"In layer {i + 1} of a {sizes_of(network)} network, {name}[{i}]:",
            *_contrast(expected, found),
        ]
        slips = _slips(network, trace, equation, i, expected)
        lines += [f"Hint: {hint}" for hint, result in slips if _same(found, result)][:1]
        yield equation, "\n".join(lines)


def _contrast(expected: Floats, found: Floats) -> list[str]:
    if found.shape != expected.shape:
        return [f"  expected shape {expected.shape}", f"  found shape    {found.shape}"]
    place = np.unravel_index(np.nan_to_num(abs(found - expected), nan=np.inf).argmax(), found.shape)
    where = f"[{place[0]}, {place[1]}]"
    return [f"  expected {expected[place]: .6g} at {where}", f"  found    {found[place]: .6g}"]


def _slips(
    network: Network, trace: Trace, equation: int, i: int, expected: Floats
) -> Iterator[tuple[str, Floats]]:
    """The usual mistakes, and what each would give."""
    slope = sigmoid_prime(trace.z[i])
    others = [a for a in trace.a if a.shape == trace.a[i + (equation < 4)].shape]
    yield "it is all zeros, so this step may not be written yet.", np.zeros_like(expected)
    yield "the sign is flipped.", -expected
    yield "it is twice too large; the loss has a factor of ½.", 2 * expected
    yield "it is transposed.", expected.T
    yield "vectors must be columns, shaped (n, 1).", expected.ravel()
    if equation <= 2:
        yield "the factor σ′(z) is missing.", expected / slope
        yield (
            "σ′ was given the activation a, not z.",
            expected / slope * sigmoid_prime(trace.a[i + 1]),
        )
        for a in others:
            yield "σ′ is taken at another layer's z.", expected / slope * a * (1 - a)
    if equation == 2 and (w := network.weights[i + 1]).shape[0] == w.shape[1]:
        yield "the weights are not transposed.", w @ trace.delta[i + 1] * slope
    if equation == 4:
        for a in others:
            yield (
                "it uses another layer's activation, not this layer's input.",
                trace.delta[i] @ a.T,
            )


def _same(found: Floats, expected: Floats) -> bool:
    return found.shape == expected.shape and np.allclose(found, expected, rtol=1e-4, atol=1e-9)

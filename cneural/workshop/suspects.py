"""The usual slips in a whole backprop, each with the numbers that it would give."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..arrays import Floats
from ..nn.activations import ACTIVATIONS, sigmoid_prime
from ..nn.trace import Trace
from .conventions import Maths, same
from .trials import Trial

STAR = "* multiplies cell by cell, where the matrix product @ is needed."
TRANSPOSED = "the weights are transposed."
WRONG_AXIS = "the bias is summed over the wrong axis: over the neurons, and not only the images."
Slips = Iterator[tuple[str, Any]]  # each usual mistake, and what it would give


class Suspects:
    def __init__(self, maths: Maths, trial: Trial, trace: Trace) -> None:
        """`trace` is the right working."""
        self.maths, self.trial, self.trace = maths, trial, trace
        self._activation = ACTIVATIONS[maths.activation]

    def slope(self, i: int) -> Floats:
        return self._activation.sigma_prime(self.trace.z[i])

    def broadcasts(self) -> Iterator[tuple[str, str, Floats]]:
        (weights, biases, x, y), a = self.trial, self.trace.a[-1]
        if len(set(self.trial.sizes)) > 1:
            return
        for w, b in ((weights[0], biases[0]), (weights[0].T, biases[0].T)):
            for z in (w * x + b, w * x.T + b):
                yield "forward", STAR, z
                yield "forward", STAR, self._activation.sigma(z)
        label = "the label broadcasts: a column minus a flat y, or a row, is a whole matrix."
        yield "BP1", label, a - y.T
        if self.maths.output != "softmax" or "cross-entropy" in self.maths.loss:
            yield "BP1", label, self.maths.output_error(a, y.T)
        if len(weights) > 1:
            w, delta = weights[-1], self.trace.delta[-1]
            for product in (w.T * delta, w * delta, w.T * delta.T):
                yield "BP2", STAR, product
                yield "BP2", STAR, product * self.slope(-2)

    def forward(self) -> Slips:
        weights, biases, x, _ = self.trial
        sigma, outputs = self._activation.sigma, self.maths.outputs

        def through(layer: Any, hidden: Any = sigma) -> Floats:
            a = x
            for w, b in zip(weights, biases, strict=True):
                a = hidden(z := layer(w, a, b))
            return outputs(z)

        yield "the bias is never added.", through(lambda w, a, b: w @ a)
        yield "the bias is subtracted.", through(lambda w, a, b: w @ a - b)
        yield "a layer is given the last one's z, not its a.", through(_weighted_sum, lambda z: z)
        yield "σ has the wrong sign in it.", through(lambda w, a, b: -(w @ a + b))
        if len(set(self.trial.sizes)) == 1:
            yield TRANSPOSED, through(lambda w, a, b: w.T @ a + b)
        if self.maths.output == "softmax":
            hint = "softmax is taken over the wrong axis: the images, and not one image's classes."
            yield hint, np.ones_like(biases[-1])

    def bp1(self) -> Slips:
        a, z, y, maths = self.trace.a[-1], self.trace.z[-1], self.trial.y, self.maths
        delta = self.trace.delta[-1]
        yield from ((hint, result) for step, hint, result in self.broadcasts() if step == "BP1")
        hint = "the label broadcasts: y is one number, where each output needs its own target."
        yield hint, maths.output_error(a, np.full_like(y, y.argmax()))
        if "cross-entropy" in maths.loss:
            yield "cross-entropy cancels σ′, so BP1 has none.", delta * sigmoid_prime(z)
        elif maths.output in ACTIVATIONS:
            yield from self._slope_slips(delta, len(self.trace.z) - 1, maths.output)
            yield "the target is taken from z, not from the output a.", delta / (a - y) * (z - y)

    def bp2(self, i: int, next_delta: Floats, found: Floats) -> Slips:
        w, slope = self.trial.weights[i + 1], self.slope(i)
        error = w.T @ next_delta
        yield from self._slope_slips(error * slope, i, self.maths.activation, error)
        if len(w) == len(w.T):
            yield "the weights are not transposed.", w @ next_delta * slope
            yield STAR, w.T * next_delta * slope
            for other in self.trial.weights:
                if other is not w and other.shape == w.shape:
                    yield "it uses another layer's weights.", other.T @ next_delta * slope
        if found.shape == error.shape:
            step = (next_delta @ self.trace.a[i + 1].T).T @ next_delta * slope
            rest = found - error * slope
            if rest.any() and same(rest, _factor(step, rest) * step):
                yield "the weights are changed before BP2 has used them. Update afterwards.", found

    def _slope_slips(self, delta: Floats, i: int, name: str, error: Any = None) -> Slips:
        activation, z = ACTIVATIONS[name], self.trace.z[i]
        error = delta / activation.sigma_prime(z) if error is None else error
        yield "the factor σ′(z) is missing.", error
        a = activation.sigma(z)
        yield "σ′ was given the activation a, not z.", error * activation.sigma_prime(a)
        yield "σ′ is worked out from z by a formula that is meant for a.", error * z * (1 - z)
        yield "it multiplies by σ(z), not by its slope σ′(z).", error * a
        for other in self.trace.z:
            if other is not z and other.shape == z.shape:
                yield "σ′ is taken at another layer's z.", error * activation.sigma_prime(other)
        for other_name, wrong in ACTIVATIONS.items():
            yield f"σ′ is the slope of {other_name}, not of {name}.", error * wrong.sigma_prime(z)

    def bp3(self, delta: Floats, found: Floats) -> Slips:
        yield from plain_slips(delta, found)
        for total in (delta.sum(), delta.mean()):
            yield WRONG_AXIS, np.full(found.shape, total)

    def bp4(self, delta: Floats, a: Floats, found: Floats) -> Slips:
        yield from plain_slips(delta @ a.T, found)
        for other in self.trace.a:
            yield "it uses another layer's activation, not this layer's input.", delta @ other.T
        for z in self.trace.z:
            yield "it uses a weighted sum z, not the activation a.", delta @ z.T
        if a.shape == delta.shape:
            yield STAR, delta * a


def _weighted_sum(w: Floats, a: Floats, b: Floats) -> Floats:
    return w @ a + b


def _factor(expected: Floats, found: Floats) -> float:
    """The multiple of `expected` that is nearest to `found`."""
    return float((expected * found).sum() / np.square(expected).sum())


def plain_slips(expected: Floats, found: Floats) -> Slips:
    yield "it is all zeros, so this step may not be written yet.", np.zeros_like(expected)
    yield "the sign is flipped.", -expected
    yield "it is twice too large; the loss has a factor of ½.", 2 * expected
    yield "it is transposed.", expected.T
    yield "vectors must be columns, shaped (n, 1).", expected.ravel()
    if found.shape == expected.shape and abs((factor := _factor(expected, found)) - 1) > 0.01:
        yield f"it is {factor:.3g} times what it should be.", factor * expected

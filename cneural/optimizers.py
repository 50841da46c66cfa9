"""Rules that turn gradients into changes of the weights and biases, in place."""

from collections.abc import Mapping

import numpy as np

from .arrays import Floats
from .network import Network, Trace

MOMENTUM = 0.9
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
PIECE = 65_536  # numbers that Adam works on at a time, so that its passes stay in the cache


class Optimizer:
    """What the rules share: weight decay, and a memory that is saved with the run."""

    usual_rate: float
    remembers: tuple[str, ...] = ()  # the arrays that it keeps for each weight and bias

    def __init__(self, network: Network, weight_decay: float = 0, steps: int = 0) -> None:
        self.weights, self.biases = network.weights, network.biases
        self.weight_decay = weight_decay
        self.steps = steps
        self.parameters = [*self.weights, *self.biases]
        self.memory = {
            f"{name}_{i}": np.zeros_like(parameter)
            for name in self.remembers
            for i, parameter in enumerate(self.parameters)
        }
        self._scratch = [np.empty_like(p) for p in self.parameters] if self.remembers else []

    def step(self, trace: Trace, rate: float) -> None:
        self.steps += 1
        if self.weight_decay:
            for i in range(len(self.weights)):
                self.weights[i] *= max(0.0, 1 - rate * self.weight_decay)
        self.descend(trace, rate, trace.z[0].shape[1])
        if self.steps % 128 == 0:
            self._forget_the_negligible()

    def recall(self, memory: Mapping[str, Floats]) -> None:
        for name in self.memory.keys() & memory.keys():
            self.memory[name][...] = memory[name]

    def descend(self, trace: Trace, rate: float, batch: int) -> None:
        raise NotImplementedError

    def _scaled_gradients(self, trace: Trace, factor: float) -> list[Floats]:
        """`factor` times the gradient of each parameter, in arrays that the next step reuses."""
        layers = len(self.weights)
        for i in range(layers):
            (trace.nabla_w[i] * factor).write_into(self._scratch[i])
            np.multiply(trace.nabla_b[i], factor, out=self._scratch[layers + i])
        return self._scratch

    def _forget_the_negligible(self) -> None:
        """What belongs to blank pixels only ever shrinks, and subnormal floats are slow."""
        for array in (*self.memory.values(), *(self.weights if self.weight_decay else ())):
            numbers = np.asarray(array)
            numbers *= np.abs(numbers) > 1e-25


class SGD(Optimizer):
    """w ← w − η ∇w, with the gradient averaged over the batch."""

    usual_rate = 0.2

    def descend(self, trace: Trace, rate: float, batch: int) -> None:
        w, b, eta = self.weights, self.biases, np.array(rate / batch, np.float32)
        for i in range(len(w)):
            w[i] -= trace.nabla_w[i] * eta
            b[i] -= trace.nabla_b[i] * eta


class Momentum(Optimizer):
    """v ← μ v − η ∇w, then w ← w + v: steps that agree add up, steps that zigzag cancel."""

    usual_rate = 0.05
    remembers = ("velocity",)

    def descend(self, trace: Trace, rate: float, batch: int) -> None:
        for i, push in enumerate(self._scaled_gradients(trace, rate / batch)):
            velocity = self.memory[f"velocity_{i}"]
            velocity *= MOMENTUM
            velocity -= push
            self.parameters[i] += velocity


class Adam(Optimizer):
    """w ← w − η m̂ / (√v̂ + ε), where m̂ and v̂ are fading means of the gradient and its square.

    We keep fading sums, m and v. Dividing by the sum of the fading weights makes them means, and
    since that is one number for all parameters, it folds into η and ε.
    """

    usual_rate = 0.002
    remembers = ("gradient_sum", "square_sum")

    def descend(self, trace: Trace, rate: float, batch: int) -> None:
        m_weight = (1 - BETA1**self.steps) / (1 - BETA1)
        v_weight = (1 - BETA2**self.steps) / (1 - BETA2)
        eta, epsilon = rate * v_weight**0.5 / m_weight, EPSILON * v_weight**0.5
        for i, gradient in enumerate(self._scaled_gradients(trace, 1 / batch)):
            sums = self.memory[f"gradient_sum_{i}"], self.memory[f"square_sum_{i}"]
            arrays = [array.reshape(-1) for array in (self.parameters[i], gradient, *sums)]
            for start in range(0, gradient.size, PIECE):
                w, g, m, v = (array[start : start + PIECE] for array in arrays)
                m *= BETA1
                m += g
                v *= BETA2
                v += np.square(g, out=g)
                change = np.sqrt(v, out=g)
                change += epsilon
                np.divide(m, change, out=change)
                change *= eta
                w -= change


OPTIMIZERS: dict[str, type[Optimizer]] = {"sgd": SGD, "momentum": Momentum, "adam": Adam}

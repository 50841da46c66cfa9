"""Self-attention (Vaswani and others, 2017): each patch gathers what it needs from the others.

A dense layer before this one gives every patch a query (what am I looking for?), a key (what do I
have?) and a value (what do I pass on?). The better a patch's query matches another's key, the more
it takes of that one's value. Several heads do this side by side, each with its share of the rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .activations import softmax
from .layer import Floats, Layer


class Working(NamedTuple):
    """The arrays between input and output, or their errors. Each is images x heads x a matrix."""

    q: Floats  # features x patches
    k: Floats
    v: Floats
    scores: Floats  # a row for each patch's key, and a column for each patch's query
    attention: Floats  # the same, with each column made to add up to 1


@dataclass(frozen=True)
class Attention(Layer):
    heads: int
    patches: int

    def forward(self, z: Floats, rng: Generator | None) -> tuple[Floats, Working]:
        """z holds the queries in its first third, then the keys, and then the values."""
        q, k, v = map(self.split, np.split(z, 3))
        # Without the root, many features would make scores so large that softmax is all or nothing.
        scores = by_key(k.mT @ q) / q.shape[2] ** 0.5
        attention = softmax(scores, axis=2)
        gathered = v @ attention
        return self.join(gathered), Working(q, k, v, scores, attention)

    def errors(self, saved: Working, delta: Floats) -> Working:
        """The forward pass is three products and a softmax, so this is BP2 and BP4 again."""
        (q, k, v, _, attention), delta = saved, self.split(delta)
        v_error = delta @ attention.mT
        attention_error = by_key(v.mT @ delta)
        # One share can grow only at the cost of the others in its column.
        usual = (attention * attention_error).sum(axis=2, keepdims=True)
        score_error = attention * (attention_error - usual)
        q_error = k @ score_error / q.shape[2] ** 0.5
        k_error = q @ score_error.mT / q.shape[2] ** 0.5
        return Working(q_error, k_error, v_error, score_error, attention_error)

    def backward(self, saved: Working, delta: Floats) -> Floats:
        errors = self.errors(saved, delta)
        return np.vstack([self.join(errors.q), self.join(errors.k), self.join(errors.v)])  # BP2

    def split(self, a: Floats) -> Floats:
        """A matrix of features x patches for each head of each image."""
        return a.reshape(self.heads, len(a) // self.heads, -1, self.patches).transpose(2, 0, 1, 3)

    def join(self, a: Floats) -> Floats:
        """The reverse of `split`."""
        return a.transpose(1, 2, 0, 3).reshape(self.heads * a.shape[2], -1)


def by_key(matrices: Floats) -> Floats:
    """The same array, stored key by key. Sums down its short columns are then ten times as fast."""
    return matrices.transpose(2, 0, 1, 3).copy().transpose(1, 2, 0, 3)

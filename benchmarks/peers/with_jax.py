"""A whole epoch compiled as one `lax.scan`."""

import os

import numpy as np

from .common import finish, load, recipe, timed_epochs

# XLA sizes its thread pool from the cores that the process may use.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: recipe.threads])

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402

rng, classic = np.random.default_rng(0), recipe.loss == "squared-error"
(x, labels), (test_x, test_labels) = load("train"), load("t10k")
steps = len(x) // recipe.batch_size


def layer(inputs, outputs):
    shape = (inputs, outputs)
    w = rng.uniform(-0.5, 0.5, shape) if classic else rng.normal(0, (2 / sum(shape)) ** 0.5, shape)
    return w.astype(np.float32), np.zeros(outputs, np.float32)


@jax.jit
def forward(parameters, x):
    (w1, b1), (w2, b2) = parameters
    return (jax.nn.sigmoid if classic else jax.nn.relu)(x @ w1 + b1) @ w2 + b2


def loss(parameters, x, labels):
    z, y = forward(parameters, x), jax.nn.one_hot(labels, 10)
    total = (
        0.5 * ((jax.nn.sigmoid(z) - y) ** 2).sum()
        if classic
        else -(y * jax.nn.log_softmax(z)).sum()
    )
    return total / len(x)


@jax.jit
def train_epoch(state, x, labels, order):
    def step(state, batch):
        parameters, m, v, t = state
        rate = recipe.learning_rate * (
            1 - (recipe.schedule == "decay") * t / (steps * recipe.epochs)
        )
        change = jax.grad(loss)(parameters, x[batch], labels[batch])
        if recipe.optimizer == "adam":
            m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, change)
            v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, change)
            m_scale, v_scale = 1 - 0.9 ** (t + 1), 1 - 0.999 ** (t + 1)
            change = jax.tree.map(lambda m, v: m / m_scale / (jnp.sqrt(v / v_scale) + 1e-8), m, v)
        return (jax.tree.map(lambda p, c: p - rate * c, parameters, change), m, v, t + 1), None

    return jax.lax.scan(step, state, order)[0]


first = [layer(784, recipe.hidden[0]), layer(recipe.hidden[0], 10)]
zeros = jax.tree.map(np.zeros_like, first)
state, x, labels = jax.device_put(((first, zeros, zeros, np.float32(0)), x, labels))
for _ in timed_epochs():
    order = rng.permutation(len(x)) if recipe.shuffle else np.arange(len(x))
    batches = order[: steps * recipe.batch_size].reshape(steps, -1)
    state = jax.block_until_ready(train_epoch(state, x, labels, batches))
finish((np.asarray(forward(state[0], test_x)).argmax(1) == test_labels).mean())

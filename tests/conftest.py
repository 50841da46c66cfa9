import os

os.environ["QT_QPA_PLATFORM"] = os.environ.get("CNEURAL_TEST_PLATFORM", "offscreen")

import numpy as np
import pytest

import cneural
from cneural.activations import ACTIVATIONS
from cneural.datasets import Dataset, Split
from cneural.losses import LOSSES
from cneural.network import Network


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's drawings."""
    folder = tmp_path / "user-data"
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    monkeypatch.setattr("cneural.drawings.user_data_path", lambda *_, **__: folder / "cneural")


@pytest.fixture(scope="session")
def mnist():
    return cneural.load_data()


@pytest.fixture(scope="session")
def few(mnist):
    """A slice of MNIST that trains in milliseconds."""
    train, test = mnist.train.take(slice(2500)), mnist.test.take(slice(300))
    return Dataset("few", "few", train, test, mnist.class_names)


@pytest.fixture(scope="session")
def quick_run(mnist):
    return cneural.train(mnist, "quick")


@pytest.fixture(scope="session")
def stripes():
    """Other data in every way: 6 x 9 pixels, three classes, and names that look like markup."""
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 3
    images = rng.integers(0, 60, (300, 6, 9), dtype=np.uint8)
    for image, label in zip(images, labels, strict=True):
        image[:, 3 * label : 3 * label + 3] += 150
    split = Split(images, labels)
    names = ("<b>left", "=middle", "right & co")
    return Dataset("stripes", "stripes", split.take(slice(240)), split.take(slice(240, 300)), names)


@pytest.fixture
def make_network():
    def make(sizes, activation="sigmoid", loss="squared-error", dtype=np.float64):
        rng = np.random.default_rng(1)
        shapes = list(zip(sizes[1:], sizes, strict=False))
        return Network(
            [(rng.normal(size=shape) / shape[1] ** 0.5).astype(dtype) for shape in shapes],
            [rng.normal(0, 0.3, size=(outputs, 1)).astype(dtype) for outputs, _ in shapes],
            ACTIVATIONS[activation],
            LOSSES[loss],
        )

    return make


@pytest.fixture
def by_hand():
    """A 2-2-2 ReLU network whose every value can be worked out on paper. With x = (1, 0.2):

    z¹ = (0.5 + 0.2 + 0.3, −1 + 0.4 + 0.1) = (1, −0.5), so a¹ = (1, 0)
    z² = (1 − 1, 0.5 − 0.5) = (0, 0), so a² = (½, ½) under sigmoid and softmax alike
    """

    def make(loss):
        weights = [[[0.5, 1.0], [-1.0, 2.0]], [[1.0, 3.0], [0.5, -2.0]]]
        biases = [[[0.3], [0.1]], [[-1.0], [-0.5]]]
        arrays = ([np.array(each, np.float32) for each in group] for group in (weights, biases))
        return Network(*arrays, ACTIVATIONS["relu"], LOSSES[loss])

    return make

import os
import signal
import sys

os.environ["QT_QPA_PLATFORM"] = os.environ.get("CNEURAL_TEST_PLATFORM", "offscreen")
if sys.platform == "win32":  # or Qt, offscreen, finds no fonts and writes in wide boxes
    os.environ.setdefault("QT_QPA_FONTDIR", os.environ["WINDIR"] + "/Fonts")

import numpy as np
import pytest

import cneural
from cneural.cli import main
from cneural.datasets import DataInfo, Dataset, Split
from cneural.nn.activations import ACTIVATIONS
from cneural.nn.dense import Dense
from cneural.nn.losses import LOSSES
from cneural.nn.network import Network, with_arrays
from cneural.nn.tasks import Classification
from cneural.runs.architecture import blank_network
from cneural.runs.settings import Settings


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's drawings or runs."""
    folder = tmp_path / "user-data"
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))  # for child processes
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: folder / "cneural")
    return folder / "cneural"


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


@pytest.fixture(scope="session")
def hues():
    """Noisy squares of 6 x 9 pixels in three colours, which in grey are all equally bright."""
    rng = np.random.default_rng(0)
    labels = np.arange(300) % 3
    colours = np.array([(190, 30, 30), (10, 126, 10), (60, 60, 216)])
    images = (colours[labels, None, None] + rng.integers(0, 40, (300, 6, 9, 3))).astype(np.uint8)
    return cneural.load_data(images, np.array(["red", "green", "blue"])[labels])


@pytest.fixture(scope="session")
def conv_run(few):
    layers = "conv(6), pool, conv(8), pool, dense(24)"
    return cneural.train(
        few, "quick-conv", layers=layers, optimizer="momentum", init="he", epochs=4, batch_size=32
    )


@pytest.fixture
def make_network():
    """`sizes` runs from the inputs, as a number or an image's shape, to the outputs."""

    def make(sizes, activation="sigmoid", loss="squared-error", dtype=np.float64, **more):
        height, width, *channels = sizes[0] if isinstance(sizes[0], tuple) else (1, sizes[0])
        data = DataInfo("", "", "", height, width, tuple("0123456789"[: sizes[-1]]), False, 1)
        more = more if "layers" in more else {"hidden": sizes[1:-1]} | more
        settings = Settings.of(activation=activation, loss=loss, colour=bool(channels), **more)
        rng = np.random.default_rng(1)

        def random(layer):
            arrays = {}
            for name in layer.learns + layer.tracks:
                shape = getattr(layer, name).shape
                spread = np.prod(shape[1:]) ** -0.5 if name == "w" else 0.3
                numbers = rng.normal(0, spread, shape).astype(dtype)
                arrays[name] = np.exp(numbers) if name in ("gamma", "running_variance") else numbers
            return with_arrays(layer, arrays)

        return blank_network(settings, data).with_layers(random)

    return make


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs a line of `cneural`, and gives its status, its output and its complaints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def small(few, tmp_path):
    """The flags for a run that takes milliseconds."""
    parts = {"train": few.train, "test": few.test}
    arrays = {f"x_{name}": part.images for name, part in parts.items()}
    np.savez(tmp_path / "few.npz", **arrays, **{f"y_{n}": p.labels for n, p in parts.items()})
    return "--data few.npz --hidden 16"


@pytest.fixture
def by_hand():
    """A 2-2-2 ReLU network whose every value can be worked out on paper. With x = (1, 0.2):

    z¹ = (0.5 + 0.2 + 0.3, −1 + 0.4 + 0.1) = (1, −0.5), so a¹ = (1, 0)
    z² = (1 − 1, 0.5 − 0.5) = (0, 0), so a² = (½, ½) under sigmoid and softmax alike
    """

    def make(loss):
        weights = [[[0.5, 1.0], [-1.0, 2.0]], [[1.0, 3.0], [0.5, -2.0]]]
        biases = [[[0.3], [0.1]], [[-1.0], [-0.5]]]
        first, second = (
            Dense(*map(np.float32, pair)) for pair in zip(weights, biases, strict=True)
        )
        return Network((2,), (first, ACTIVATIONS["relu"], second), LOSSES[loss], Classification(2))

    return make

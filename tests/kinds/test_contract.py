"""What every kind of layer must do. A new kind needs only to be in one of these networks."""

import math
import re
from decimal import Decimal

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose

import cneural
from cneural.explain.calculator import written
from cneural.folders import RESOURCES
from cneural.glossary import with_meanings
from cneural.kinds import KINDS, kind_of
from cneural.kinds.dropout import SwitchedOffKind, with_dropout_drawn
from cneural.nn.activations import ACTIVATIONS
from cneural.nn.losses import LOSSES
from cneural.runs.export import export_onnx
from cneural.runs.prediction import outputs, saliency
from cneural.study.embedding import features_of
from cneural.study.excerpt import excerpts_of
from cneural.study.gradient_check import GradientCheck
from cneural.study.neurons import Neuron, ablate, profile_neuron
from cneural.study.valley import survey
from cneural.study.worked_example import WorkedExample
from cneural.training.diagnosis import measure
from cneural.training.splits import splits_of

NETWORKS = [
    "dense(5), dense(4)",
    "conv(3, size=2), pool, conv(2, size=2), dense(4)",
    "conv(3, size=3, stride=2, padding=1), batchnorm, conv(2, size=2, stride=2), layernorm",
    "conv(2, size=2), residual(conv(size=3, padding=1), batchnorm, conv(size=1)), pool, batchnorm",
    "dense(4), batchnorm, 2*residual(dense(3), batchnorm, dense(4)), layernorm, dense(3)",
    "patches(4), dense(4), positions, residual(layernorm, attention(2), dense), attention",
    "patches(3), dense(3), batchnorm, residual(layernorm, dense(5), dense(3)), mean, dense(4)",
]
NAMES = ("a", "b", "c")
every_network = pytest.mark.parametrize("layers", NETWORKS)


@pytest.fixture(scope="module", params=["stripes", "hues"])
def data(request):
    """Every test that takes it runs in grey, and in colour."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def image(data):
    return np.random.default_rng(0).integers(0, 256, data.train.images[0].shape, np.uint8)


@pytest.fixture
def make(make_network, image):
    return lambda layers, *more, **most: make_network(
        (image.shape, 3), *more, layers=layers, dropout=0.2, **most
    )


@pytest.fixture(scope="module", params=NETWORKS)
def trained(request, data):
    settings = {"layers": request.param, "dropout": 0.1, "batch_size": 30, "epochs": 3}
    return cneural.train(data, "quick", optimizer="adam", learning_rate=0.01, **settings)


def calculate(working):
    for sign, python in (("−", "-"), ("×", "*"), ("²", "**2"), ("√", "sqrt")):
        working = working.replace(sign, python)
    return eval(working, {"exp": math.exp, "ln": math.log, "tanh": math.tanh, "sqrt": math.sqrt})


def test_these_networks_have_every_kind(make):
    met = {kind_of(layer) for layers in NETWORKS for layer in make(layers).all_layers}
    assert met == set(KINDS) - {SwitchedOffKind}  # which only `ablate` puts in


@every_network
@pytest.mark.parametrize("in_training", [True, False])
def test_every_gradient_matches_finite_differences(make, image, layers, in_training):
    network, rng = make(layers, "tanh"), np.random.default_rng(2)
    x, y = rng.random((image.size, 4)), network.targets(np.array([0, 1, 2, 1]))

    def chance():  # the same dropout each time
        return np.random.default_rng(3) if in_training else None

    trace = network.backprop(x, y, chance())
    pixel_errors = trace.nodes[0].input_error().reshape(x.shape)
    pairs = zip([*network.parameters, x], [*trace.gradients, pixel_errors], strict=True)
    for array, gradient in pairs:
        numeric = np.zeros_like(array)
        for place, value in np.ndenumerate(array):
            for sign in (1, -1):
                array[place] = value + sign * 1e-6
                z = network.trace(x, chance()).z[-1]
                numeric[place] += sign * network.loss.value(z, y).sum() / 2e-6
            array[place] = value
        assert gradient.shape == array.shape
        assert_allclose(gradient, numeric, atol=2e-7)


@every_network
def test_an_image_is_read_alike_alone_and_in_a_batch_and_stays_float32(make, image, layers):
    network = make(layers, dtype=np.float32)
    x = np.random.default_rng(0).random((image.size, 5), np.float32)
    assert_allclose(network.forward(x)[1][-1][:, [3]], network.forward(x[:, 3])[1][-1], atol=1e-5)
    trace = network.backprop(x, network.targets(np.arange(5) % 3), np.random.default_rng(0))
    assert {array.dtype for array in (*trace.gradients, trace.outputs)} == {np.dtype(np.float32)}


def check_on_a_calculator(example):
    """Each line follows from the numbers that it shows, and the last is the trace's own."""
    rng = np.random.default_rng(0)
    for quantity in dict.fromkeys(q for step in example.steps for q in step.quantities):
        values = example.values(quantity)
        for number in (
            np.abs(values).argmax(),
            0,
            values.size - 1,
            *rng.integers(0, values.size, 4),
        ):
            chosen, terms = example.part(quantity).cell(number), []
            lines = example.work_out(chosen).lines
            for line in lines:
                shown = Decimal(written(line.value).replace("−", "-"))
                if line.working:
                    slack = 0.51 * 10.0 ** line.value.as_tuple().exponent + 1e-15
                    assert calculate(line.working) == pytest.approx(float(shown), abs=slack)
                if line.role == "total":
                    assert sum(terms) == shown
                terms = [*terms, shown] if line.role == "term" else []
            floor = 1e-9 + 1e-5 * np.abs(values).max()  # where terms all but cancel
            assert float(lines[-1].value) == pytest.approx(values[chosen.at], rel=2e-3, abs=floor)


@every_network
def test_every_step_checks_on_a_calculator(make, image, layers):
    network = with_dropout_drawn(make(layers, "tanh"), np.random.default_rng(0))
    check_on_a_calculator(WorkedExample(network, image, NAMES, 1, 0.3))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("gain", "smoothing"), [(1, 0), (6, 0), (2, 0.1)])
def test_so_does_every_activation_and_loss(make_network, few, activation, loss, gain, smoothing):
    network = make_network(
        ((28, 28), 20, 4, 10), activation, loss, np.float32, label_smoothing=smoothing
    )
    for w in network.weights:
        w *= gain
    check_on_a_calculator(WorkedExample(network, few.train.images[0], tuple("0123456789"), 5, 0.3))


@every_network
def test_the_steps_are_in_order_and_leave_nothing_out(make, image, layers):
    example = WorkedExample(
        with_dropout_drawn(make(layers), np.random.default_rng(0)), image, NAMES, 1, 1
    )
    results = [step.result for step in example.steps]
    assert len(set(results)) == len(results)
    for place, step in enumerate(example.steps):
        assert not set(step.quantities[1:]) & set(results[place:])  # nothing is used too soon
        pen = example.work_out(example.part(step.result).cell(0))
        assert {each.quantity for each in pen.operands} <= set(step.quantities)
        assert len(excerpts_of(example, step)) == len(step.signs) <= 5
    shown = [example.values(each) for each in results if each.is_gradient]
    for gradient in example.trace.gradients:
        assert any(np.array_equal(gradient.ravel(), each.ravel()) for each in shown)
    new = [example.values(step.result) for step in example.steps if step.phase == "Update"]
    for found, old, slope in zip(
        new, example.network.parameters, example.trace.gradients, strict=True
    ):
        assert_allclose(found.ravel(), (old - slope).ravel())


@every_network
def test_each_step_quotes_the_source_and_explains_its_symbols(make, image, layers):
    network = with_dropout_drawn(make(layers), np.random.default_rng(0))
    for step in WorkedExample(network, image, NAMES, 1, 1).steps:
        for line in step.source:
            text = (RESOURCES.parent / "cneural" / "nn" / line.file).read_text("utf-8").splitlines()
            assert text[line.number - 1].strip() == line.text and '"""' not in line.text
        unexplained = re.sub(r"<span title.*?</span>|<[^>]*>|new", "", with_meanings(step.equation))
        assert set(unexplained) <= set(" =+−(),/½0123456789"), step.title
        assert not re.search(r"<sup>\d", step.equation)  # which could be taken for a power


@every_network
def test_check_agrees_in_every_layer(make, image, layers):
    example = WorkedExample(make(layers, "tanh"), image, NAMES, 1, 1)
    check, rng = GradientCheck(example.network, example.x, example.y), np.random.default_rng(0)
    found = [each for layer in range(check.layers) for each in check.sample(layer + 1, rng)]
    assert {each.verdict for each in found} == {"agrees"}
    assert len({each.parameter[:2] for each in found}) == len(example.network.parameters)


@every_network
def test_a_neuron_that_is_switched_off_passes_nothing_on(make, image, layers):
    network = make(layers, "tanh")
    for layer in range(1, len(network.weights)):
        example = WorkedExample(ablate(network, [Neuron(layer, 1)]), image, NAMES, 1, 1)
        passed_on = example.values(example.stages_of(layer)[-1].output)
        assert not passed_on[1].any() and passed_on[0].any()


def test_it_learns_and_resumes_exactly_from_its_file(trained, data, tmp_path):
    assert trained.epochs[-1].training.loss < trained.epochs[0].training.loss
    trained.save(tmp_path / "run")
    opened = cneural.load_run(tmp_path / "run")
    assert opened.settings == trained.settings and len(opened.timeline) == len(trained.timeline) > 0
    ours, theirs = (cneural.resume(run, data, epochs=4) for run in (trained, opened))
    for one, other in ((ours.latest, theirs.latest), (trained.timeline[0], opened.timeline[0])):
        pairs = zip(one.network.arrays, other.network.arrays, strict=True)
        assert all(np.array_equal(*pair) for pair in pairs)


def test_onnx_gives_our_outputs(trained, data, tmp_path):
    export_onnx(trained, tmp_path / "net.onnx")
    pixels = data.test.images.reshape(len(data.test), -1).astype(np.float32) / 255
    (theirs,) = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"pixels": pixels})
    assert_allclose(theirs, [each.outputs for each in trained.predict(data.test.images)], atol=1e-5)


def test_every_view_can_study_it(trained, data):
    network, images, layers = trained.network, data.test.images, len(trained.network.weights)
    health = measure(network, data.test)
    assert len(health.gradient_sizes) == len(health.spreads) + 1 == layers
    assert min(health.gradient_sizes) > 0 and np.isfinite(health.spreads).all()
    assert saliency(network, images[0], 0).shape == images[0].shape
    for layer in range(layers + 1):
        rows = features_of(network, layer, images[:7])
        assert_allclose(rows[[4]], features_of(network, layer, images[[4]]), atol=1e-4)
    assert len(profile_neuron(network, Neuron(1, 0), images).patches) == 8
    assert_allclose(features_of(network, layers, images), outputs(network, images))

    path = [trained.start, *trained.timeline, trained.latest]
    (track,) = survey(trained, splits_of(trained, data), [path]).tracks
    assert track.plane_losses[0] == pytest.approx(track.true_losses[0], rel=1e-4)
    assert track.true_losses[-1] < track.true_losses[0]

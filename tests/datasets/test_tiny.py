from decimal import Decimal
from math import exp

import pytest

import cneural
from cneural.datasets import load_data
from cneural.datasets.protection import refuse_to_overwrite_data
from cneural.nn.activations import Activation, sigmoid, sigmoid_prime
from cneural.nn.dense import Dense
from cneural.nn.losses import SquaredError
from cneural.nn.network import Network
from cneural.nn.tasks import Classification
from cneural.runs.presets import PRESETS, choose_settings, data_for, preset_for
from cneural.study.worksheet import worksheet


@pytest.fixture(scope="module")
def tiny():
    return load_data("tiny")


def test_the_pictures_are_bars_in_round_greys(tiny):
    assert tiny.info.fingerprint == "116-28-2d4dcfae"  # saved runs know it by this
    whole = tiny.train.joined(tiny.test)
    assert len(set(whole.digests)) == 144
    assert not (whole.images % 51).any()
    for lit, label in zip(whole.images > 127, whole.labels, strict=True):
        assert lit.sum() == 2
        assert lit.all(axis={"flat": 1, "upright": 0}[tiny.class_names[label]]).any()


def test_it_takes_hidden_neurons(tiny):
    assert cneural.train(tiny, "tiny", hidden=(), epochs=20).test_accuracy < 0.9
    assert any(cneural.train(tiny, "tiny", seed=seed).test_accuracy == 1 for seed in range(3))


def test_the_data_and_the_preset_bring_each_other(tiny, stripes):
    assert [data_for(name) for name in ("tiny", "conv", None)] == ["tiny", "mnist", "mnist"]
    assert [preset_for(data.info) for data in (tiny, stripes)] == ["tiny", "standard"]
    assert choose_settings("tiny", tiny.info) == PRESETS["tiny"].settings


def test_a_folder_of_that_name_is_not_its_data(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "loss.png").write_bytes(b"an earlier export")
    refuse_to_overwrite_data(tmp_path / "tiny" / "loss.png", tiny.info)


def floats(numbers):
    return {symbol: each.astype(float) for symbol, each in numbers.items()}


def test_worksheets_agree_with_backprop():
    for seed in range(60):
        sheet = worksheet(seed)
        x, y, w1, b1, w2, b2 = floats(sheet.given).values()
        layers = (Dense(w1, b1), Activation(sigmoid, sigmoid_prime), Dense(w2, b2))
        trace = Network((4,), layers, SquaredError(), Classification(2)).backprop(x, y)
        exact = {"C": SquaredError().value(trace.z[-1], y)[None]}
        for i, (layer, w, b) in enumerate([("⁽¹⁾", w1, b1), ("⁽²⁾", w2, b2)]):
            named = {"z": trace.z[i], "a": trace.a[i + 1], "δ": trace.delta[i]}
            named |= {"∂C/∂w": trace.nabla_w[i], "∂C/∂b": trace.nabla_b[i]}
            named |= {"new w": w - 2 * trace.nabla_w[i], "new b": b - 2 * trace.nabla_b[i]}
            exact |= {name + layer: value for name, value in named.items()}
        assert exact.keys() == sheet.answers.keys()
        for symbol, answer in floats(sheet.answers).items():
            assert answer == pytest.approx(exact[symbol], abs=4e-4), (seed, symbol)


def test_a_worksheet_worked_by_hand():
    sheet = worksheet(1)
    first = {symbol: float(each.flat[0]) for symbol, each in sheet.answers.items()}
    assert sheet.class_names[sheet.label] == "upright"
    assert first["z⁽¹⁾"] == -0.32  # 0.12 + 0 − 0.8 − 0.14 + 0.5
    assert first["a⁽¹⁾"] == round(1 / (1 + exp(0.32)), 4) == 0.4207
    assert first["δ⁽²⁾"] == 0.0666  # 0.311 × 0.311 × 0.689
    assert first["δ⁽¹⁾"] == 0.0212  # (0.03996 + 0.04692) × 0.4207 × 0.5793
    assert first["new w⁽¹⁾"] == 0.1746  # 0.2 − 2 × 0.0127


def test_the_printed_working_gives_the_printed_answer():
    keys = str.maketrans({"×": "*", "−": "-", "[": "(", "]": ")", "²": "**2", "½": "0.5*"})
    for seed in range(30):
        for step in worksheet(seed).steps:
            name, working = step.working.split(" = ")
            answer = next(iter(step.answers.values()))[0, int("₁₂" in name)]
            assert abs(Decimal(eval(working.translate(keys))) - answer) <= 0.00005001, step.working


def test_each_student_has_other_numbers():
    assert len({str(worksheet(seed).given) for seed in range(40)}) == 40

"""The workshop's exercises, training with them, the planted bugs, and the child process."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

import cneural
from cneural.api import carry_on
from cneural.errors import Cancelled
from cneural.training.starting import new_run
from cneural.workshop import process
from cneural.workshop.bugs import BUGS
from cneural.workshop.checking import Outcome, check_in_turn, check_pieces, wrong_cells
from cneural.workshop.evidence import SETTINGS, gradient_check, pieces_with
from cneural.workshop.exercises import load_exercises
from cneural.workshop.networks import NETWORKS
from cneural.workshop.slips import SLIPS
from cneural.workshop.source import Mistake, Source
from cneural.workshop.starter import starter_text
from cneural.workshop.training import train_theirs, train_with, what_will_train

SOLUTION = (Path(__file__).parents[1] / "workshop_solution.txt").read_text("utf-8")
BP3 = "def bp3(delta):\n    return delta"
ONE_WINNER = "answer[row, column] = delta[i, j]"
EVERY_WINNER = (
    "s = np.s_[2 * i : 2 * i + 2, 2 * j : 2 * j + 2]; "
    "answer[s] = np.where(image[s] == image[s].max(), delta[i, j], 0)"
)


def source(*changes, code=SOLUTION):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in code
        code = code.replace(old, new, 1)
    return Source(Path("workshop.py").absolute(), (code,))


def outcomes_of(code):
    """In this process, which is quicker."""
    return dict(zip(load_exercises(), list(check_in_turn(code))[1:], strict=True))


def test_the_starter_is_all_to_do_and_the_solution_is_all_right():
    assert {each.status for each in outcomes_of(source(code=starter_text())).values()} == {
        "unwritten"
    }
    assert {each.status for each in outcomes_of(source()).values()} == {"right"}


def test_no_text_or_hint_holds_a_line_of_the_solution():
    exercises = load_exercises().values()
    told = [starter_text(), *(hint for each in exercises for hint in each.hints)]
    told = " ".join(told + [name for slips in SLIPS.values() for name in slips]).replace(" ", "")
    lines = [line.replace(" ", "") for line in re.findall(r"return (.*[-*@(].*)", SOLUTION)]
    assert len(lines) > 12 and [line for line in lines if line in told] == []


@pytest.mark.parametrize(
    ("name", "right", "wrong", "slip"),
    [
        ("matrix_product", "answer[i, j] +=", "answer[i, j] =", "replaces the last"),
        ("sigmoid", "np.exp(-z)", "np.exp(z)", "minus sign"),
        ("sigmoid_prime", "sigmoid(z) * (1 - sigmoid(z))", "z * (1 - z)", "z itself"),
        ("forward", " + biases[i]", "", "bias is never added"),
        ("forward", "sigmas[i](z)", "sigmoid(z)", "always uses the sigmoid"),
        ("loss", ".sum() / 2", ".sum()", "half"),
        ("bp1", "(a - y) * sigmoid_prime(z)", "(a - y) * sigmoid_prime(a)", "at a, not at z"),
        ("bp1", "(a - y) * sigmoid_prime(z)", "(y - a) * sigmoid_prime(z)", "sign"),
        ("bp2", "w.T @ delta", "w @ delta", "not transposed"),
        ("bp2", "w.T @ delta", "w.T * delta", "@"),
        ("bp3", BP3, f"{BP3}.ravel()", "flat"),
        ("bp4", "delta @ a.T", "a @ delta.T", "transposed"),
        ("update", "w - rate * gradient", "w + rate * gradient", "uphill"),
        ("batch_bp3", "delta.mean(axis=1", "delta.mean(axis=0", "wrong axis"),
        ("batch_bp4", " / delta.shape[1]", "", "total over the images"),
        ("softmax", " - z.max(axis=0, keepdims=True)", "", "overflows"),
        ("softmax", "powers.sum(axis=0, keepdims=True)", "powers.sum()", "whole batch"),
        ("softmax", "powers.sum(axis=0", "powers.sum(axis=1", "wrong axis"),
        ("cross_entropy", ".sum() / a.shape[1]", ".mean()", "all cells"),
        ("softmax_bp1", "return a - y", "return (a - y) * a * (1 - a)", "slope"),
        ("relu", "np.maximum(z, 0)", "np.max(z, 0)", "np.max is not"),
        ("relu_prime", "z > 0", "z >= 0", "exactly 0"),
        ("momentum", "w + new", "w + velocity", "old velocity"),
        ("convolve", "* kernel)", "* kernel.T)", "swapped"),
        ("max_pool", "+ 2].max()", "+ 2].mean()", "mean"),
        ("unpool", "answer[row, column]", "answer[2 * i :][:2, 2 * j : 2 * j + 2]", "All four"),
        ("unpool", "c] > image", "c] >= image", "the last gets"),
        ("unpool", ONE_WINNER, EVERY_WINNER, "Every cell that ties"),
        ("batch_bp3", "axis=1, keepdims=True)", "axis=1)", "keepdims"),
        ("kernel_gradient", "convolve(image, delta)", "convolve(image, delta[::-1, ::-1])", "down"),
    ],
)
def test_each_slip_fails_only_its_own_piece_and_is_named(name, right, wrong, slip):
    outcomes = outcomes_of(source(right, wrong))
    assert [each for each in outcomes if outcomes[each].status != "right"] == [name]
    hints = outcomes[name].hints(load_exercises()[name])
    assert len(hints) == 3 and slip in hints[-1]


def test_the_failure_shown_is_the_example_with_its_wrong_cells():
    failure = outcomes_of(source("z > 0", "z >= 0"))["relu_prime"]
    assert failure.given["z"].tolist() == [[-2, 3], [0.5, 0]]
    assert wrong_cells(failure.theirs, failure.ours).tolist() == [[False, False], [False, True]]


def test_a_failure_says_what_is_right_about_it():
    hidden = outcomes_of(source("sigmas[i](z)", "sigmoid(z)"))["forward"]
    assert hidden.message.startswith("The example comes out right")
    assert "write later" in hidden.functions
    flat = outcomes_of(source(BP3, f"{BP3}.ravel()"))["bp3"]
    assert flat.message == "Your answer is a flat list of 2, but ours is 2 x 1."
    assert not wrong_cells(flat.theirs, flat.ours).any()


def test_training_tells_whose_pieces_it_uses_and_why_it_may_score_less():
    outcomes, original = outcomes_of(source()), NETWORKS["original"]
    assert what_will_train(original, outcomes) == "Every piece is yours."
    assert "only 3,000 images" in what_will_train(NETWORKS["convolution"], outcomes)
    outcomes |= {"bp1": Outcome("wrong"), "bp2": Outcome("unwritten"), "relu": Outcome("wrong")}
    assert what_will_train(original, outcomes) == (
        "Ours stand in for bp2. Not yet right, but used as written: bp1."
    )
    outcomes |= {"bp2": Outcome("unchecked")}
    assert what_will_train(original, outcomes).startswith("Ours stand in for unwritten pieces.")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("exit()", "exit()"),
        ("input('Well?')", "input()"),
        ("while True: print('again')", "printed over"),
        ("return bp3(delta)", "RecursionError"),
        ("raise delta", "write return"),
        ("return delta ^ 2", "with **"),
        ("return np.zeros(2, 1)", "its own brackets"),
        ("return np.zeros((len(delta) / 2, 1))", "write //"),
        ("return delta[: len(delta) / 2]", "write //"),
        ("import math; return math.exp(delta)", "np.exp"),
        ("return max(delta, 0)", "np.maximum"),
        ("return delta(1 - delta)", "Is a * missing"),
    ],
)
def test_what_stops_a_piece_is_told_with_its_line(line, words):
    outcomes = outcomes_of(source(BP3, f"def bp3(delta):\n    {line}"))
    number = SOLUTION[: SOLUTION.index(BP3)].count("\n") + 2
    assert words in outcomes["bp3"].message and f"line {number}: {line}" in outcomes["bp3"].message
    assert outcomes["bp4"].status == "right"


def test_a_piece_must_return_its_answer_and_spare_its_arguments():
    silent = outcomes_of(source(BP3, "def bp3(delta):\n    print('is', len(delta))"))["bp3"]
    assert "returned nothing" in silent.message and silent.printed == "is 2\n"
    in_place = source("return np.maximum(z, 0)", "z[z < 0] = 0\n    return z")
    assert "z was changed" in outcomes_of(in_place)["relu"].message


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("while True: pass", "ran for over"),
        ("x = np.ones(50_000_000); import time; time.sleep(1000)", "of memory"),
        ("import faulthandler; faulthandler._sigsegv()", "crashed Python"),
    ],
)
def test_the_child_is_ended_with_its_line_and_earlier_pieces_stand(monkeypatch, line, words):
    monkeypatch.setattr(process, "MEMORY", 2**28)
    monkeypatch.setattr(process, "SECONDS", 1 if words == "ran for over" else 30)
    before = psutil.Process().children()
    outcomes = check_pieces(source(BP3, f"def bp3(delta):\n    {line}"))
    assert words in outcomes["bp3"].message and line in outcomes["bp3"].message
    assert (outcomes["bp2"].status, outcomes["bp4"].status) == ("right", "unchecked")
    assert psutil.Process().children() == before


def test_abandoning_the_work_ends_the_child():
    before, is_running = psutil.Process().children(), []

    def waiting():
        if is_running:
            raise Cancelled

    with pytest.raises(Cancelled):
        for report in train_with(source(), NETWORKS["original"], waiting):
            is_running.append(report)
    assert psutil.Process().children() == before


@pytest.mark.parametrize("network", NETWORKS)
def test_the_solution_takes_the_same_steps_as_our_trainer(mnist, network):
    settings = replace(NETWORKS[network], train_images=32, epochs=1)
    *_, report = train_theirs(source(), settings, mnist)
    ours = carry_on(new_run("ours", mnist, settings), mnist)
    assert report.run.made_by == "your code"
    networks = (report.run.network, ours.network, ours.start.network)
    for theirs, expected, start in zip(*(n.weights + n.biases for n in networks), strict=True):
        assert abs(theirs - expected).max() < 0.01 * abs(expected - start).max()


def test_ours_stand_in_for_unwritten_pieces_but_not_for_wrong_ones(mnist):
    settings = replace(NETWORKS["batches"], train_images=6000, epochs=2)
    only_update = starter_text() + "def update(w, gradient, rate): return w - rate * gradient"
    *_, good = train_theirs(source(code=only_update), settings, mnist)
    *_, bad = train_theirs(source("w - rate", "w + rate", code=only_update), settings, mnist)
    assert bad.run.test_accuracy < 0.3 < 0.5 < good.run.test_accuracy
    assert bad.run.guessing and "rate" not in " ".join(bad.run.remarks)
    with pytest.raises(Mistake, match=r"(?s)ValueError.*w @ delta"):
        list(train_theirs(source("w.T @ delta", "w @ delta"), settings, mnist))


def test_a_run_that_blows_up_keeps_weights_that_can_be_saved(mnist, tmp_path):
    settings = replace(NETWORKS["batches"], train_images=1000, epochs=1)
    *_, report = train_theirs(source("w - rate", "w - 1e30 * rate"), settings, mnist)
    report.run.save(tmp_path / "run")
    kept = cneural.load_run(tmp_path / "run")
    assert kept.diverged and abs(kept.network.weights[0]).max() < 1


def test_the_command_writes_once_checks_on_request_and_trains_to_95_per_cent(command):
    path = Path("mine/workshop.py")
    assert command("workshop mine")[0] == 0 and path.read_text("utf-8") == starter_text()
    tell_tale = "def bp3(delta):\n    open('ran', 'w').close()\n    return -delta"
    path.write_text(code := SOLUTION.replace(BP3, tell_tale))
    assert "not a sandbox" in command("workshop mine")[1]
    assert path.read_text() == code and not Path("mine/ran").exists()
    status, out, _ = command("workshop mine --check")
    assert status == 1 and "21 of 22" in out and "-0.5*" in out and "Hint" not in out
    assert "sign is flipped" in command("workshop mine --hints 3")[1]

    path.write_text(SOLUTION)
    assert command("workshop mine --train --network modern --out run")[0] == 0
    run = cneural.load_run("run")
    assert run.test_accuracy > 0.95 and run.made_by == "your code" and run.timeline
    status, _, err = command("train --resume run --epochs 9")
    assert status == 2 and "made by your code" in err


def test_each_planted_bug_leaves_the_marks_that_its_story_tells(mnist):
    network, batch = new_run("", mnist, SETTINGS).network, mnist.train.take(slice(16))
    ratios = {
        bug.function.__name__: np.array(
            [each.code / each.nudge for each in gradient_check(pieces_with(bug), network, batch)]
        )
        for bug in BUGS
    }  # weight and bias, from the first layer to the last
    agreeing = {name: np.isclose(each, 1, rtol=1e-4).tolist() for name, each in ratios.items()}
    assert agreeing["no_slope"] == agreeing["reshaped"] == [False] * 4 + [True] * 2
    assert ratios["no_slope"][0] > ratios["no_slope"][2] > 3
    assert agreeing["uphill"] == [True] * 6 and agreeing["one_bias"] == [True, False] * 3
    assert ratios["not_averaged"] == pytest.approx([16, 1] * 3, rel=1e-4)
    assert ratios["flipped"] == pytest.approx([-1] * 6, rel=1e-4)
    assert agreeing["slope_of_a"] == [False] * 6

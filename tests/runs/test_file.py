import csv
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import cneural
from cneural import CNeuralError, load_run
from cneural.datasets import Split
from cneural.runs.export import export_csv, export_onnx
from cneural.runs.prediction import outputs
from cneural.training.scoring import score

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIXTURE = FIXTURES / "version-1.cneural"


def rewritten(tmp_path, change, version):
    with np.load(FIXTURES / f"version-{version}.cneural") as file:
        arrays = dict(file)
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(tmp_path / "changed.npz", **arrays)
    return tmp_path / "changed.npz"


def test_a_version_1_file_opens_whole_and_resumes(stripes):
    run = cneural.load_run(FIXTURE)
    assert (run.name, run.data.class_names) == ("=1+1 <b>x", stripes.class_names)
    assert (run.settings.optimizer, run.settings.hidden, run.latest.seen) == ("adam", (5, 4), 456)
    assert [(change.epoch, change.learning_rate) for change in run.changes] == [(1, 0.02)]
    assert [result.validation.images for result in run.epochs] == [24, 24]
    assert run.drawings.labels.tolist() == [0, 1]
    assert run.latest.unscored[0].shape == (3, 24)
    ended = cneural.resume(run, stripes)
    # What the first release made of the same file: Adam's state has been carried over.
    released = [-0.569796, -0.593395, 0.141364, -1.113094]
    assert ended.network.weights[2][0] == pytest.approx(released, abs=2e-3)
    assert ended.test_accuracy == 1 and len(ended.learned) == ended.latest.epoch_size


def test_a_version_1_run_stopped_at_batch_size_1_on_data_with_copies_goes_on(
    command, stripes, tmp_path
):
    repeated = stripes.train.take(np.arange(360) % 240)
    np.savez("copies.npz", images=repeated.images, labels=repeated.labels)
    shutil.copy(FIXTURES / "version-1-batch-1.cneural", "old.cneural")
    status, _, err = command("train --resume old.cneural --out new.cneural")
    assert status == 0 and "read or split differently" in err
    run = cneural.load_run("new.cneural")
    released = [1.879690, -0.504124, -0.092540, 0.925121, -0.468636]  # on its old split
    assert run.network.weights[1][0] == pytest.approx(released, abs=0.1)
    assert run.latest.finished and run.test is None  # its file does not say what it learned
    for name in ("old", "new"):
        assert "none is left to test on" in command(f"evaluate {name}.cneural")[2]


def test_a_version_2_file_opens_whole_and_resumes(stripes):
    run = cneural.load_run(FIXTURES / "version-2.cneural")
    assert [w.shape for w in run.network.weights] == [(2, 1, 3, 3), (5, 12), (3, 5)]
    assert (run.settings.dropout, run.latest.seen, len(run.learned)) == (0.1, 456, 216)
    assert [snapshot.seen for snapshot in run.timeline] == [144, 216, 432]
    assert run.latest.optimizer_state["mean_square_0"].any() and len(run.drawings) == 2
    assert cneural.resume(run, stripes).test_accuracy > 0.9


def test_a_version_3_file_answers_as_it_did_when_saved_and_resumes(stripes):
    run = cneural.load_run(FIXTURES / "version-3.cneural")
    assert [w.shape for w in run.network.weights] == [(4, 9), (12, 4), (4, 4), (3, 4)]
    (answer,) = run.predict(stripes.test.images[0])
    assert answer.outputs == pytest.approx([0.957, 0.0015, 0.0416], abs=1e-3)
    assert cneural.resume(run, stripes, epochs=8).test_accuracy > 0.9


def test_the_timeline_is_saved_within_its_size_and_goes_on_after_resuming(few, tmp_path):
    cneural.train(few, "quick", hidden=256, epochs=40).save(tmp_path / "run")
    run = cneural.load_run(tmp_path / "run")
    assert len(run.timeline) >= 18 and sum(each.bytes for each in run.timeline) <= 16 * 2**20
    assert (tmp_path / "run").stat().st_size < 19 * 2**20
    first, last = (
        score(each.network, few.test).loss for each in (run.timeline[0], run.timeline[-1])
    )
    assert last < first / 2
    epochs = [each.epoch for each in cneural.resume(run, few, epochs=160).timeline]
    assert epochs == sorted(epochs) and epochs[0] < 1 and epochs[-1] > 60


def test_any_name_survives(stripes, tmp_path):
    run = replace(cneural.load_run(FIXTURE), name="δ \udcff")
    run.save(tmp_path / "run")
    assert cneural.load_run(tmp_path / "run").name == run.name


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(version=4), "newer CNeural"),
        (lambda header, _: header.update(format="other"), "not a CNeural run"),
        (lambda header, _: header.pop("latest"), "damaged"),
        (lambda header, _: header["latest"].update(seen=10**9), "damaged"),
        (lambda header, _: header["latest"].update(epoch_size=0), "damaged"),
        (lambda header, _: header["latest"]["settings"].update(hidden=[9]), "wrong shape"),
        (lambda _, arrays: arrays["latest.weights_0"].fill(np.nan), "not a number"),
        (lambda _, arrays: arrays.pop("latest.biases_1"), "missing"),
        (lambda _, arrays: arrays.pop("latest.unscored_y"), "missing"),
        (lambda header, _: header["latest"].update(seconds=float("nan")), "seconds"),
        (lambda header, _: header["epochs"][0]["training"].update(images=0), "no images"),
        (lambda header, _: header.update(name=7), "name"),
        (lambda header, _: header["data"].update(height=-1), "described wrongly"),
    ],
)
@pytest.mark.parametrize("version", [1, 2])
def test_a_bad_file_gets_a_message(tmp_path, change, message, version):
    with pytest.raises(cneural.CNeuralError, match=message):
        cneural.load_run(rewritten(tmp_path, change, version))


def test_cut_foreign_and_missing_files_get_a_message(tmp_path):
    (tmp_path / "cut").write_bytes(FIXTURE.read_bytes()[:-300])
    (tmp_path / "page").write_text("<html>")
    np.savez(tmp_path / "data.npz", images=np.zeros(3))
    for name in ("cut", "page", "data.npz", "missing"):
        with pytest.raises(cneural.CNeuralError, match=name):
            cneural.load_run(tmp_path / name)


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    folder = tmp_path / "runs"
    folder.mkdir()
    (folder / "run").write_bytes(b"the old run")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(cneural.CNeuralError, match="No space left"):
        cneural.load_run(FIXTURE).save(folder / "run")
    assert [file.read_bytes() for file in folder.iterdir()] == [b"the old run"]


def test_a_run_refuses_other_data(quick_run, stripes, few):
    with pytest.raises(cneural.CNeuralError, match=r"28 x 28.*9 x 6"):
        cneural.resume(quick_run, stripes, epochs=9)
    with pytest.raises(cneural.CNeuralError, match="classes"):
        cneural.resume(quick_run, replace(few, class_names=tuple("abcdefghij")), epochs=9)
    with pytest.raises(cneural.CNeuralError, match="same images"):
        cneural.resume(quick_run, few, epochs=9)


def test_csv_holds_every_curve_and_keeps_names_as_text(stripes, tmp_path):
    run = cneural.resume(cneural.load_run(FIXTURE), stripes)
    export_csv([run], tmp_path / "curves.csv")
    with (tmp_path / "curves.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["run"] for row in rows} == {"'=1+1 <b>x"}
    assert [float(r["loss"]) for r in rows if r["curve"] == "training"] == run.curve[
        "loss"
    ].tolist()
    assert sum(row["curve"] == "validation" for row in rows) == run.settings.epochs
    assert (rows[-1]["curve"], float(rows[-1]["accuracy"])) == ("test", run.test_accuracy)


@pytest.mark.parametrize(
    "settings",
    [
        {"hidden": (20, 12)},
        {"activation": "sigmoid", "loss": "squared-error"},
        {"activation": "tanh", "hidden": "none", "conv": 3, "kernel": 4},
        {
            "activation": "leaky-relu",
            "loss": "sigmoid-cross-entropy",
            "dropout": 0.2,
            "conv": (3, 4),
        },
    ],
)
def test_onnx_gives_our_outputs(few, tmp_path, settings):
    train, test = (Split(part.images[:, :, 2:-1], part.labels) for part in (few.train, few.test))
    run = cneural.train(replace(few, train=train, test=test), "quick", epochs=2, **settings)
    export_onnx(run, tmp_path / "net.onnx")
    pixels = test.images.reshape(-1, 28 * 25).astype(np.float32) / 255
    (theirs,) = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"pixels": pixels})
    np.testing.assert_allclose(theirs, outputs(run.network, test.images), atol=1e-5)


def test_a_nan_in_an_old_run_file_gets_a_message_and_no_warning(tmp_path):
    with np.load(Path(__file__).parents[1] / "fixtures" / "version-1.cneural") as old:
        arrays = dict(old)
    arrays["latest.gradient_sum_0"].view(np.uint32)[0, 0] = 0x7F800001  # the kind that signals
    np.savez(tmp_path / "old.npz", **arrays)
    with pytest.raises(CNeuralError, match="mean_0 holds something that is not a number"):
        load_run(tmp_path / "old.npz")

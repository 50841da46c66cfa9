import csv
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import cneural
from cneural.export import export_csv, export_onnx
from cneural.scoring import outputs

FIXTURE = Path(__file__).parent / "fixtures" / "version-1.cneural"


def rewritten(tmp_path, change):
    with np.load(FIXTURE) as file:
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
    assert run.latest.memory["square_sum_0"].any() and run.latest.memory["unscored_z"].shape == (
        3,
        24,
    )
    assert cneural.resume(run, stripes).test_accuracy == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header, _: header.update(version=2), "newer CNeural"),
        (lambda header, _: header.update(format="other"), "not a CNeural run"),
        (lambda header, _: header.pop("latest"), "damaged"),
        (lambda header, _: header["latest"].update(seen=10**9), "damaged"),
        (lambda header, _: header["latest"].update(epoch_size=0), "damaged"),
        (lambda header, _: header["latest"]["settings"].update(hidden=[9]), "wrong shape"),
        (lambda _, arrays: arrays["latest.weights_0"].fill(np.nan), "not a number"),
        (lambda _, arrays: arrays.pop("latest.square_sum_1"), "missing"),
    ],
)
def test_a_bad_file_gets_a_message(tmp_path, change, message):
    with pytest.raises(cneural.CNeuralError, match=message):
        cneural.load_run(rewritten(tmp_path, change))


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
    ("activation", "loss"),
    [("relu", "cross-entropy"), ("sigmoid", "squared-error"), ("tanh", "cross-entropy")],
)
def test_onnx_gives_our_outputs(few, tmp_path, activation, loss):
    run = cneural.train(
        few, "quick", hidden=(20, 12), activation=activation, loss=loss, learning_rate=0.1
    )
    export_onnx(run, tmp_path / "net.onnx")
    pixels = few.test.images.reshape(-1, 784).astype(np.float32) / 255
    (theirs,) = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"pixels": pixels})
    np.testing.assert_allclose(theirs, outputs(run.network, few.test.images), atol=1e-5)

"""A run's preparation goes into its ONNX model, or the export says that it cannot."""

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import cneural
from cneural.datasets import Split


def exported(run, command, tmp_path):
    run.save(tmp_path / "run")
    status, _, said = command("export run net.onnx")
    assert status == 0
    return onnxruntime.InferenceSession(tmp_path / "net.onnx"), said


def changed(data, change, count=600):
    splits = (part.take(slice(count)) for part in (data.train, data.test))
    train, test = (Split(change(part.images), part.labels) for part in splits)
    return replace(data, train=train, test=test)


def assert_reads_alike(model, images, run, originals):
    (theirs,) = model.run(None, {"pixels": images.reshape(len(images), -1) / np.float32(255)})
    np.testing.assert_allclose(theirs, [each.outputs for each in run.predict(originals)], atol=1e-5)


@pytest.mark.parametrize(
    ("change", "invert", "white"),
    [(lambda i: ~i, True, 255), (lambda i: i // 16, False, 15), (lambda i: 15 - i // 16, True, 15)],
)
def test_the_model_scales_and_inverts_as_the_run_does(
    few, command, tmp_path, change, invert, white
):
    data = changed(few, change)
    run = cneural.train(data, "quick", hidden=8, epochs=2)
    assert (run.preparation.invert, run.preparation.white) == (invert, white)
    model, said = exported(run, command, tmp_path)
    assert_reads_alike(model, data.test.images[:50], run, data.test.images[:50])
    assert not said and model.get_modelmeta().custom_metadata_map["needs_tracing"] == "false"


def test_a_run_that_traces_says_so_on_export_and_in_the_model(few, command, tmp_path):
    data = changed(few, lambda images: ~np.pad(images, [(0, 0), (0, 20), (20, 0)]), count=60)
    run = cneural.train(data, "quick", hidden=8, epochs=2)
    model, said = exported(run, command, tmp_path)
    facts = model.get_modelmeta().custom_metadata_map
    assert facts["needs_tracing"] == "true" and "run.prepare" in said and facts["input"] in said
    assert_reads_alike(model, run.prepare(data.test.images[:5]), run, data.test.images[:5])

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import cneural
from cneural.handwriting.drawings import KeptDrawings, delete_drawing
from cneural.handwriting.preparation import Preparation
from cneural.handwriting.strokes import strokes_to_input
from cneural.runs.settings import Settings
from cneural.training.batches import DataLoader
from cneural.training.fine_tuning import teach
from cneural.training.splits import divide

UPSTROKE_ONE = [[(0.1, 0.55), (0.6, 0.1), (0.6, 0.9)]]
ZED = [[(0.2, 0.2), (0.8, 0.2), (0.2, 0.8), (0.8, 0.8)], [(0.2, 0.5), (0.8, 0.5)]]


def test_a_copy_learns_drawings_without_forgetting_mnist(quick_run, mnist, tmp_path):
    one, seven = (strokes_to_input(each, quick_run.preparation) for each in (UPSTROKE_ONE, ZED))
    labels = [int(answer.runner_up) for answer in quick_run.predict([one, seven])]
    taught = teach(quick_run, quick_run.latest, mnist, one, labels[0])
    teach(taught, taught.latest, mnist, seven, labels[1]).save(tmp_path / "taught")
    taught = cneural.load_run(tmp_path / "taught")
    assert [int(answer.label) for answer in taught.predict([one, seven])] == labels
    assert taught.test_accuracy > quick_run.test_accuracy - 0.005
    assert taught.taught and np.array_equal(taught.drawings.images, [one, seven])
    assert not quick_run.taught


def test_kept_drawings_belong_to_their_data_and_can_be_deleted(mnist, few):
    kept = KeptDrawings(mnist.info)
    kept.keep(mnist.test.images[0], 7)
    kept.keep(mnist.test.images[1], 2)
    (kept.folder / "holiday-1.png").write_text("not a picture")
    assert KeptDrawings(few.info).as_split(Preparation()) is None
    delete_drawing(kept.all()[0])
    assert kept.as_split(Preparation()).labels.tolist() == [2]
    assert np.array_equal(kept.as_split(Preparation()).images[0], mnist.test.images[1])


def test_a_convolutional_network_can_be_taught_and_is_not_tested_on_what_it_learned(conv_run, few):
    image = few.test.images[5]
    label = int(conv_run.predict(image)[0].runner_up)
    taught = teach(conv_run, conv_run.latest, few, image, label)
    assert taught.predict(image)[0].label == str(label)
    assert taught.test.images == len(few.test) - 1
    assert taught.test_accuracy > conv_run.test_accuracy - 0.05


def test_drawings_follow_data_that_grows_gains_a_class_and_moves(stripes):
    image = stripes.train.images[0]
    KeptDrawings(stripes.info).keep(image, 1)
    grown = replace(stripes.info, fingerprint="241-60-1", class_names=("!", *stripes.class_names))
    moved = replace(grown, source="elsewhere")
    for data in (grown, moved):
        (drawing,) = KeptDrawings(data).all()
        assert data.class_names[drawing.label] == "=middle" and np.array_equal(drawing.image, image)
    assert KeptDrawings(replace(grown, source="other", fingerprint="1-1-1")).all() == []


@pytest.mark.parametrize("data", ["mnist", "stripes"])
def test_drawings_kept_by_the_first_release_are_found(request, private_folders, data):
    data = request.getfixturevalue(data)
    name = "mnist" if data.info.is_mnist else data.info.fingerprint.replace("-", "")
    (folder := private_folders / "drawings" / name).mkdir(parents=True)
    Image.fromarray(data.train.images[0]).save(folder / "1790000000000000000-2.png")
    assert KeptDrawings(data.info).as_split(Preparation()).labels.tolist() == [2]


def test_a_run_with_drawings_trains_on_them(few, quick_run):
    drawings, settings = few.test.take(slice(2)), Settings(batch_size=2048)
    batches = DataLoader(divide(few, settings), settings, drawings).batches(0, quick_run.network)
    images, y = next(batches)
    batches.close()
    for image, label in zip(drawings.images, drawings.labels, strict=True):
        (place,) = np.flatnonzero((images == image).all(axis=(1, 2)))
        assert y[:, place].argmax() == label

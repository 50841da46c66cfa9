import numpy as np

import cneural
from cneural.drawings import KeptDrawings
from cneural.feed import Feed, plain_batches
from cneural.handwriting.strokes import strokes_to_input
from cneural.settings import Settings
from cneural.teaching import teach

UPSTROKE_ONE = [[(0.1, 0.55), (0.6, 0.1), (0.6, 0.9)]]
ZED = [[(0.2, 0.2), (0.8, 0.2), (0.2, 0.8), (0.8, 0.8)], [(0.2, 0.5), (0.8, 0.5)]]


def test_a_copy_learns_drawings_without_forgetting_mnist(quick_run, mnist, tmp_path):
    one, seven = (strokes_to_input(each, quick_run.preparation) for each in (UPSTROKE_ONE, ZED))
    assert [answer.label for answer in quick_run.predict([one, seven])] != ["1", "7"]
    taught = teach(quick_run, quick_run.latest, mnist, one, 1)
    teach(taught, taught.latest, mnist, seven, 7).save(tmp_path / "taught")
    taught = cneural.load_run(tmp_path / "taught")
    assert [answer.label for answer in taught.predict([one, seven])] == ["1", "7"]
    assert taught.test_accuracy > quick_run.test_accuracy - 0.002
    assert taught.taught and np.array_equal(taught.drawings.images, [one, seven])
    assert not quick_run.taught


def test_kept_drawings_belong_to_their_data_and_can_be_deleted(mnist, few):
    kept = KeptDrawings(mnist.info)
    kept.keep(mnist.test.images[0], 7)
    kept.keep(mnist.test.images[1], 2)
    (kept.folder / "holiday-1.png").write_text("not a picture")
    assert KeptDrawings(few.info).as_split() is None
    kept.delete(kept.all()[0])
    assert kept.as_split().labels.tolist() == [2]
    assert np.array_equal(kept.as_split().images[0], mnist.test.images[1])


def test_a_run_with_drawings_trains_on_them(few):
    drawings = few.test.take(slice(2))
    batches = Feed(few, Settings(), drawings).batches(0, 2048, plain_batches)
    x, y = next(batches)
    batches.close()
    for image, label in zip(drawings.images, drawings.labels, strict=True):
        (place,) = np.flatnonzero((np.rint(x.T * 255) == image.ravel()).all(axis=1))
        assert y[label, place] == 1

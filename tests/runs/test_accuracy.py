import pytest

import cneural
from cneural.runs.accuracy import accuracy_text, final_score, interval
from cneural.runs.snapshot import Score


@pytest.mark.parametrize(
    ("correct", "images", "ends"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611))],
)
def test_the_interval_agrees_with_newcombes_table_of_1998(correct, images, ends):
    assert interval(Score(images, correct)) == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize(
    ("correct", "images", "part", "text"),
    [
        (6, 6, "", "100% of 6 images (95% interval 60-100%)"),
        (0, 1, "test", "0% of 1 test image (95% interval 0-80%)"),
        (998, 999, "", "99.9% of 999 images (95% interval 99-100%)"),
        (9799, 10_000, "", "97.99%"),
        (9799, 10_000, "test", "97.99% of 10,000 test images"),
    ],
)
def test_a_small_score_shows_its_count_and_its_uncertainty(correct, images, part, text):
    assert accuracy_text(Score(images, correct), part) == text


def test_runs_are_compared_on_validation_images_however_few(few, quick_run):
    run = cneural.train(few, "quick", epochs=1, validation=0.01)
    assert final_score(run) == ("validation", run.epochs[-1].validation)
    assert final_score(quick_run) == ("test", quick_run.test)


def test_a_notebook_shows_how_few_images_a_score_rests_on():
    run = cneural.train(cneural.load_data("tiny"), "tiny", epochs=1)
    assert "% of 28 images (95% interval " in run._repr_html_()

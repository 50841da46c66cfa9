"""The accuracy on images that are moved to the right."""

import pytest

from cneural import load_data
from cneural.course.findings import trained
from cneural.course.measures import Reference, Unavailable
from cneural.course.plan import Plan
from cneural.training.splits import splits_of


def test_no_move_changes_nothing_and_a_whole_width_leaves_only_black(mnist):
    plan = Plan("a", "mnist", None, {"hidden": 16, "train_images": 2000, "validation": 0})
    run = trained(plan.begin(mnist), mnist, lambda run: None)
    splits = splits_of(run, mnist)
    plain, still, moved, gone = (
        Reference.parse(text).take(run, splits, 0)
        for text in ("accuracy", "shifted_0", "shifted_4", "shifted_28")
    )
    labels = splits.take("training").labels
    assert still == plain > moved + 0.2
    assert any(gone == pytest.approx((labels == digit).mean()) for digit in range(10))


def test_points_cannot_be_shifted():
    data = load_data("blobs")
    run = Plan("a", "blobs", "blobs", {}).begin(data)
    with pytest.raises(Unavailable, match="not images"):
        Reference.parse("shifted_1").take(run, splits_of(run, data), 0)

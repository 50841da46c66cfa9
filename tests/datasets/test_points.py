import numpy as np
import pytest

from cneural import CNeuralError, load_data
from cneural.datasets.point_space import MOST_PAINTED
from cneural.datasets.points import with_points, without_points


def whole(source):
    data = load_data(source)
    points = data.train.joined(data.test)
    return points.images, points.labels


def test_without_noise_each_shape_is_what_its_name_says():
    places, labels = whole("xor:noise=0")
    assert np.array_equal(places.prod(axis=1) > 0, labels == 1)
    places, labels = whole("circle:noise=0")
    assert np.array_equal(np.hypot(*places.T) < 1.5, labels == 1)
    places, labels = whole("blobs:noise=0")
    assert np.array_equal(places @ [1.3, 0.9] > 0, labels == 1)
    places, heights = whole("wave:noise=0")
    assert heights == pytest.approx(1.5 * np.sin(2 * places[:, 0]) + 0.3 * places[:, 0], abs=0.03)


def test_noise_is_the_spread_by_which_points_move():
    still, shaken = (whole(f"blobs:noise={noise},count=2000")[0] for noise in (0, 0.2))
    assert len(still) == 2000
    assert (shaken - still).std() == pytest.approx(0.2, rel=0.1)


@pytest.mark.parametrize("options", ["noise=2", "count=3", "count=99999", "nois=0.1", "noise=-1"])
def test_a_shape_refuses_options_that_it_lacks(options):
    with pytest.raises(CNeuralError, match="spiral takes a noise from 0 to 1 and a count from"):
        load_data(f"spiral:{options}")


def test_every_fifth_painted_point_is_held_back():
    data = with_points(load_data("blobs:count=10"), np.full((10, 2), 0.123), np.ones(10))
    assert (len(data.train), len(data.test), data.name) == (16, 4, "painted blobs")
    assert data.train.images[-1].tolist() == pytest.approx([0.12, 0.12])
    with pytest.raises(CNeuralError, match="Erase some first"):
        with_points(data, np.zeros((MOST_PAINTED, 2)), np.ones(MOST_PAINTED))


def test_erasing_leaves_one_point_to_learn_from():
    data = load_data("xor")
    assert without_points(data, lambda part: np.zeros(len(part), bool)) is data
    left = without_points(data, lambda part: np.ones(len(part), bool))
    assert (len(left.train), len(left.test)) == (1, 0)


TABLES = [
    "mass,length,kind\n10,1.5,cat\n30,2.5,dog\n20,2,cat\n",
    "\ufeffmass;length;kind\r\n10;1,5;cat\r\n30;2,5;dog\r\n20;2;cat\r\n;;\r\n",
    'Pets\n\nmass\tlength\tkind\n10\t1.5\t"cat"\n30\t2.5\tdog\n20\t2\tcat',
    "kind,mass,length\ncat,10,1.5\ndog,30,2.5\ncat,20,2\n",
    ",mass,length,kind\n0,10,1.5,cat\n1,30,2.5,dog\n2,20,2,cat\n",
]


@pytest.mark.parametrize("text", TABLES)
def test_a_table_of_two_columns_and_a_class_is_points(tmp_path, text):
    (path := tmp_path / "pets.csv").write_text(text, "utf-8", newline="")
    data = load_data(path)
    assert [(each.name, each.centre) for each in data.space.inputs] == [("mass", 20), ("length", 2)]
    rows = sorted(zip(data.train.images.round(2).tolist(), data.train.labels, strict=True))
    assert np.allclose([place for place, _ in rows], [[-2.7, -2.7], [0, 0], [2.7, 2.7]])
    assert [data.class_names[label] for _, label in rows] == ["cat", "cat", "dog"]


@pytest.mark.parametrize(
    ("answers", "classes"), [("0 1 0 1", ("0", "1")), ("0 1 2 3", ()), ("0.5 1 0.5 1", ())]
)
def test_a_few_whole_numbers_that_recur_are_classes(tmp_path, answers, classes):
    rows = "".join(f"{2 * x}.5,{y}\n" for x, y in enumerate(answers.split()))
    (path := tmp_path / "curve.csv").write_text(f"x,y\n{rows}")
    assert load_data(path).class_names == classes


def test_numbered_labels_without_their_images_are_not_points(tmp_path):
    (path := tmp_path / "labels.csv").write_text("id,label\n1,0\n2,1\n3,1\n4,0\n")
    with pytest.raises(CNeuralError, match="images"):
        load_data(path)


def test_a_bad_cell_is_named_with_its_row(tmp_path):
    (path := tmp_path / "pets.csv").write_text(TABLES[0].replace("2.5", "long"))
    with pytest.raises(CNeuralError, match="row 3 has “long” for a number"):
        load_data(path)

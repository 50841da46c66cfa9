import io
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from cneural.datasets import load_data, read_arrays
from cneural.errors import CNeuralError

from .writers import (
    TEST,
    TRAIN,
    assert_holds,
    assert_is_the_pair,
    assert_refused,
    noted,
    write,
)

IMAGES, LABELS = TRAIN


def npz(**named) -> bytes:
    file = io.BytesIO()
    np.savez(file, **named)
    return file.getvalue()


def zip_of(name: str, content: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


def header_only(shape) -> bytes:
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    return zip_of("images.npy", file.getvalue())


SAME_DATA = {
    "unnamed, labels first": {"arr_0": LABELS, "arr_1": IMAGES},
    "flat": {"X": IMAGES.reshape(30, 36), "y": LABELS},
    "channel last": {"images": IMAGES[..., None], "labels": LABELS[:, None]},
    "channel first": {"images": IMAGES[:, None], "labels": LABELS.astype(float)},
    "colour": {"images": np.stack([IMAGES] * 3, axis=-1), "labels": LABELS},
    "fractions and one-hot": {"x": np.float32(IMAGES / 255), "y": np.eye(3)[LABELS]},
    "half floats": {"x": np.float16(IMAGES / 255), "y": LABELS.astype("S1")},
    "wide integers": {"x": IMAGES.astype(">i8"), "y": LABELS.astype(str)},
    "Fortran order": {"x": np.asfortranarray(IMAGES), "y": LABELS},
    "with extras": {"data": IMAGES, "target": LABELS, "writer": LABELS + 5, "version": 2},
}


@pytest.mark.parametrize("named", SAME_DATA.values(), ids=SAME_DATA)
def test_ways_of_saving_the_same_data(tmp_path, named):
    assert_holds(load_data(write(tmp_path / "data.npz", npz(**named))), *TRAIN)


def test_a_validation_part_is_left_out_and_says_so(tmp_path):
    parts = {"train": TRAIN, "val": TRAIN, "test": TEST}
    named = {f"{part}_images": pair[0] for part, pair in parts.items()}
    named |= {f"{part}_labels": pair[1] for part, pair in parts.items()}
    data = load_data(write(tmp_path / "data.npz", npz(**named)))
    assert_is_the_pair(data)
    assert noted(data, "Left out: val_images")


BAD_DATA = {
    "is empty": b"",
    "is a pickle": pickle.dumps(TRAIN),
    "holds a pickle": npz(images=IMAGES, labels=LABELS.astype(object)),
    "cut short": npz(images=IMAGES, labels=LABELS)[:-30],
    "Rename it": zip_of("train.csv", b"1,2,3"),
    "not the size it claims": header_only((10**7, 10**7)),
    "no file beside it has labels": npz(images=IMAGES),
    "30 images, but 29 labels": npz(images=IMAGES, labels=LABELS[1:]),
    "not one-hot": npz(images=IMAGES, labels=np.ones((30, 3))),
    "a pixel is NaN": npz(images=np.where(IMAGES == 7, np.nan, IMAGES), labels=LABELS),
    "a pixel is -": npz(images=IMAGES / 64 - 2, labels=LABELS),
    "(30, 35)": npz(images=IMAGES.reshape(30, 36)[:, 1:], labels=LABELS),
}


@pytest.mark.parametrize("cause", BAD_DATA)
def test_bad_files_get_their_cause(tmp_path, cause):
    assert_refused(write(tmp_path / "data.npz", BAD_DATA[cause]), "data.npz", cause)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    array=arrays.arrays(
        arrays.boolean_dtypes()
        | arrays.integer_dtypes()
        | arrays.floating_dtypes()
        | arrays.unicode_string_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    ),
    save=st.sampled_from([np.savez, np.savez_compressed]),
)
def test_read_arrays_gives_back_what_numpy_saved(tmp_path_factory, array, save):
    path = tmp_path_factory.mktemp("npz") / "arrays.npz"
    save(path, plain=array, transposed=array.T)
    found = read_arrays(path, 2 * array.nbytes)
    np.testing.assert_array_equal(found["plain"], array, strict=True)
    np.testing.assert_array_equal(found["transposed"], array.T, strict=True)


def test_read_arrays_keeps_to_its_limit(tmp_path):
    np.savez_compressed(tmp_path / "bomb.npz", a=np.zeros(1000), b=np.zeros(1000))
    with pytest.raises(CNeuralError, match=r"bomb\.npz is too large"):
        read_arrays(tmp_path / "bomb.npz", 15_999)


def test_read_arrays_notices_a_changed_value(tmp_path, monkeypatch):
    def seek(*_):
        pytest.fail("From Python 3.12, a seek switches off the checksum.")

    monkeypatch.setattr(zipfile.ZipExtFile, "seek", seek)
    content = bytearray(npz(weights=np.zeros(10_000)))
    content[70_000] = 1
    with pytest.raises(CNeuralError, match="damaged"):
        read_arrays(write(tmp_path / "run.npz", bytes(content)), 10**6)

"""Labels kept apart from their images, archives, and arrays."""

import gzip
import io
import shutil
import stat
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cneural.datasets import load_data
from cneural.datasets.protection import refuse_to_overwrite_data
from cneural.errors import Cancelled, CNeuralError

from .writers import (
    PIXEL_NAMES,
    TEST,
    TRAIN,
    assert_holds,
    assert_is_the_pair,
    assert_refused,
    noted,
    rows_of,
    table,
    write,
    write_idx,
    write_pictures,
)

IMAGES, LABELS = TRAIN
FLAT = IMAGES.reshape(30, 36)
ANIMALS = np.array(["cat", "sea lion", "train"])[LABELS]
PARTS = {"train": TRAIN, "test": TEST}


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        write(path, content)
    elif path.suffix in (".npy", ".npz"):
        (np.save if path.suffix == ".npy" else np.savez)(path, content)
    elif path.suffix in (".csv", ".txt"):
        write(path, table(content.reshape(len(content), -1)))
    else:
        Image.fromarray(content).save(path)
    return path


def save_all(folder, name, images=IMAGES, labels=LABELS, **more):
    for n, (image, label) in enumerate(zip(images, labels, strict=True)):
        save(folder / name.format(n=n, label=label, **more), image)


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    """Where archives are unpacked. It must be empty again afterwards."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


TWO_FILES = {
    "csv": {"X.csv": FLAT, "y.csv": LABELS},
    "npy": {"X.npy": IMAGES, "y.npy": LABELS},
    "mixed": {"pixels.npy": FLAT / 127.5 - 1, "answers.csv": LABELS},
    "text": {"images.txt": FLAT / 255, "labels.txt": LABELS.astype(float)},
    "one-hot": {"X.csv": FLAT, "y.csv": np.eye(10)[LABELS]},
    "one-hot npy": {"X.npy": FLAT, "Y.npy": np.eye(4)[LABELS]},
    "headers": {"X.csv": table([PIXEL_NAMES, *FLAT]), "y.csv": table([["n"], *LABELS[:, None]])},
    "pandas": {"X.csv": table([range(36), *FLAT]), "y.csv": table([[0], *LABELS[:, None]])},
    "indexed": {"X.csv": FLAT, "y.csv": table([["", 0], *enumerate(LABELS)])},
}


@pytest.mark.parametrize("files", TWO_FILES.values(), ids=TWO_FILES)
def test_labels_in_a_second_file(tmp_path, files):
    paths = [save(tmp_path / name, content) for name, content in files.items()]
    for source in (tmp_path, *paths):
        data = load_data(source)
        assert_holds(data, *TRAIN)
        for path in paths:
            with pytest.raises(CNeuralError, match="overwrite"):
                refuse_to_overwrite_data(path, data.info)


@pytest.mark.parametrize(
    "names",
    [
        ("kmnist-{}-imgs.npz", "kmnist-{}-labels.npz"),
        ("X_{}.npy", "y_{}.npy"),
        ("{}/data.csv", "{}/target.csv"),
        ("csv{}Images {n} x 36.csv", "csv{}Label {n} x 1.csv"),
    ],
)
def test_four_files(tmp_path, names):
    paths = [
        save(tmp_path / name.format(part, n=len(array)), array)
        for part, arrays in PARTS.items()
        for name, array in zip(names, arrays, strict=True)
    ]
    write(tmp_path / "kmnist_classmap.csv", "index,codepoint,char\n0,U+304A,お\n1,U+304D,き\n")
    for source in (tmp_path, *paths[: 0 if "Images" in names[0] else 4]):
        data = load_data(source)
        assert_is_the_pair(data)
        assert data.published == names[0].startswith("kmnist")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"X.csv": FLAT, "y.csv": np.r_[0, LABELS]}, "31 labels"),
        ({"X.npy": FLAT}, "no file beside it has labels"),
        ({"y.npy": LABELS}, "no file beside it has their images"),
        ({"X_train.npy": FLAT, "y_test.npy": LABELS}, "no file beside it has labels"),
        ({"X_train.npy": FLAT, "X_test.npy": FLAT}, "no file beside it has labels"),
        ({"X.npy": FLAT, "a.npy": LABELS, "b.npy": LABELS}, "could be any of a.npy, b.npy"),
        ({"cat.npy": IMAGES, "dog.npy": IMAGES[:, 1:]}, "different sizes"),
        ({"X.npy": FLAT / 255 - 0.01, "y.npy": LABELS}, "a pixel is -"),
    ],
)
def test_files_that_do_not_pair(tmp_path, files, cause):
    for name, content in files.items():
        save(tmp_path / name, content)
    assert_refused(tmp_path, cause)


@pytest.mark.parametrize("name", ["{}.npy", "full_numpy_bitmap_{}.npy"])
def test_an_array_for_each_class(tmp_path, name, scratch):
    for animal in set(ANIMALS):
        save(tmp_path / "set" / name.format(animal), FLAT[animal == ANIMALS])
    for source in (tmp_path / "set", shutil.make_archive(tmp_path / "a", "zip", tmp_path / "set")):
        assert_holds(load_data(source), IMAGES, ANIMALS)


def test_minus_one_may_show_only_late():
    images = np.random.default_rng(0).integers(0, 256, (30, 128, 128), np.uint8)
    images[:6] |= 128
    assert_holds(load_data(images / 127.5 - 1, LABELS), images, LABELS)


def test_semeion_sorted_by_class(tmp_path):
    marks = np.random.default_rng(0).integers(0, 2, (200, 16, 16))
    labels = np.arange(200) // 40
    rows = [[f"{p:.4f}" for p in image.ravel()] for image in marks]
    rows = [[*row, *np.eye(10, dtype=int)[label]] for row, label in zip(rows, labels, strict=True)]
    for source in (write(tmp_path / "semeion.data", table(rows, " ", " \n")), tmp_path):
        assert_holds(load_data(source), marks * 255, labels)


@pytest.mark.parametrize("names", [("optdigits.tra", "optdigits.tes"), ("z.train", "z.test.gz")])
def test_labels_last_keep_their_dark_pixels(tmp_path, names):
    for name, (images, labels) in zip(names, PARTS.values(), strict=True):
        images = images // 16 + 3
        text = table([*row[1:], row[0]] for row in rows_of(images, labels)).encode()
        write(tmp_path / name, gzip.compress(text) if name.endswith(".gz") else text)
    write(tmp_path / "readme.txt", "Digits, by hand.\nSee the paper.\n")
    data = load_data(tmp_path)
    np.testing.assert_array_equal(data.test.images, TEST[0] // 16 + 3)
    np.testing.assert_array_equal(data.train.labels, LABELS)


LISTS = {
    "beside": ("{n}.png", "file,label", "{n}.png,{label}"),
    "no header": ("images/{n}.png", "", "images/{n}.png;{label}"),
    "no folder or suffix": ("train/p{n}.png", "name,animal", "p{n},{label}"),
    "numbers": ("images/{n}.png", "id,label", "{n},{label}"),
    "label first": ("a/b/{n}.png", "class\tpath", "{label}\ta\\b\\{n}.png"),
    "another computer's": ("images/{n}.png", "", "C:\\me\\images\\{n}.png,{label}"),
    "more columns": ("{n}.png", ",writer,file,class", "{n},7,{n}.png,{label}"),
    "pandas": ("{n}.png", "0,1", "{n}.png,{label}"),
    "title": ("{n}.png", "My pictures\n\nfile,label", '"{n}.png","{label}"'),
}


@pytest.mark.parametrize(("name", "header", "row"), LISTS.values(), ids=LISTS)
def test_pictures_in_a_list(tmp_path, name, header, row):
    save_all(tmp_path, name)
    save(tmp_path / name.format(n=99), IMAGES[0])
    rows = [row.format(n=n, label=label) for n, label in enumerate(ANIMALS)]
    listing = write(tmp_path / "list.csv", "\n".join([header, *rows]))
    for source in (tmp_path, listing):
        data = load_data(source)
        assert_holds(data, IMAGES, ANIMALS)
        assert noted(data, "1 file was skipped")
    with pytest.raises(CNeuralError, match="overwrite"):
        refuse_to_overwrite_data(tmp_path / name.format(n=3), data.info)


@pytest.mark.parametrize("place", ["{}", "{}_images"])
def test_a_list_for_each_part(tmp_path, place):
    for part, (images, labels) in PARTS.items():
        save_all(tmp_path / place.format(part), "{n}.png", images, labels)
        write(tmp_path / f"{part}.csv", table([["id", "label"], *enumerate(labels)]))
    write(tmp_path / "sample_submission.csv", "id,label\n0,0\n1,0\n")
    assert_is_the_pair(load_data(tmp_path))
    write(tmp_path / "test.csv", "id\n0\n1\n")
    assert noted(load_data(tmp_path), "test.csv is unlabelled")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("lost.png,1", "row 4: there is no picture 'lost.png'"),
        ("b/0.png,1", "row 4: there is no picture"),
        ("0.png,1", "row 4: '0.png' has another label"),
        ("2.png,1", "row 4: '2.png' could be any of"),
        ("3.png,", "row 4: the label is missing"),
        ("3.png,1,1", "row 4: expected 2 values"),
    ],
)
def test_bad_lists(tmp_path, row, cause):
    save_all(tmp_path, "a/{n}.png")
    save(tmp_path / "b" / "2.png", IMAGES[0])
    assert_refused(write(tmp_path / "l.csv", f"file,label\n0.png,0\n1.png,1\n{row}\n"), cause)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("{label}_{n:03}.png", LABELS),
        ("{label}-writer4-{n}.png", LABELS),
        ("{label}.{n}.png", ANIMALS),
        ("train/{label} ({n}).png", ANIMALS),
        ("pictures/{label}{n}.png", np.array([*"abc"])[LABELS]),
    ],
)
def test_labels_in_names(tmp_path, name, labels):
    save_all(tmp_path, name, IMAGES, labels)
    assert_holds(load_data(tmp_path), IMAGES, labels)


def test_dogs_and_cats_as_kaggle_has_them(tmp_path):
    save_all(tmp_path, "train/{label}.{n}.png", IMAGES, ANIMALS)
    save_all(tmp_path, "test1/{n}.png")
    write(tmp_path / "sampleSubmission.csv", "id,label\n1,0\n2,0\n")
    assert_holds(data := load_data(tmp_path), IMAGES, ANIMALS)
    assert noted(data, "test1 is unlabelled")


@pytest.mark.parametrize("name", ["{n}_{label}.png", "IMG_{n}.png", "2024010{label}_{n}.png"])
def test_names_that_hold_no_labels(tmp_path, name):
    save_all(tmp_path, name)
    assert_refused(tmp_path, "no labelled pictures")


@pytest.mark.parametrize(
    "name",
    ["seg_{part}/seg_{part}/{label}/{n}.png", "{label}/{part}/{n}.png", "{part}/{label}_{n}.png"],
)
def test_layouts_of_parts(tmp_path, name):
    for part, arrays in PARTS.items():
        save_all(tmp_path, name, *arrays, part=part)
    save_all(tmp_path, "seg_pred/seg_pred/{n}.png")
    assert_is_the_pair(load_data(tmp_path))


def test_rarer_formats_are_read_if_they_can_be(tmp_path):
    write_pictures(tmp_path, *TRAIN)
    for level, name in enumerate(["a.jfif", "b.avif", "c.jp2", "d.tga"]):
        save(tmp_path / "1" / name, np.full((6, 6), 50 * level, np.uint8))
    for name in ("notes.txt", "broken.heic"):
        write(tmp_path / "2" / name, "words")
    data = load_data(tmp_path)
    assert len(data.train) + len(data.test) == 34
    assert noted(data, "2 files were skipped")


def test_scaled_pictures_are_the_same_with_any_pillow(tmp_path):
    sizes = 5 * [(8, 8), (8, 8), (8, 8), (90, 12), (12, 90), (40, 5)]
    images = [
        ((np.arange(height * width) ** 2 + 37 * n) % 251).astype(np.uint8).reshape(height, width)
        for n, (height, width) in enumerate(sizes)
    ]
    labels = np.arange(30) % 5
    data = load_data(write_pictures(tmp_path, images, labels))
    assert data.info.fingerprint == "25-5-014b104b"  # what CNeural 1.0.0 found with Pillow 12


def write_list(folder):
    for part, (images, labels) in PARTS.items():
        save_all(folder / part, "{n}.png", images, labels)
        write(folder / f"{part}.csv", table((f"{n}.png", c) for n, c in enumerate(labels)))


def write_names(folder):
    for part, arrays in PARTS.items():
        save_all(folder / part, "{label}_{n}.png", *arrays)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("write_form", [write_idx, write_list, write_names])
def test_archives(tmp_path, write_form, kind, scratch):
    write_form(tmp_path / "all" / "digits")
    write(tmp_path / "all" / "__MACOSX" / "digits" / "._0.png", "stray")
    archive = shutil.make_archive(tmp_path / "digits", kind, tmp_path / "all")
    shares = []
    data = load_data(archive, shares.append)
    assert_is_the_pair(data)
    assert (data.name, data.source, shares) == ("digits", load_data(archive).source, sorted(shares))

    def cancel(share):
        if share > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        load_data(archive, cancel)


def packed(path, members):
    """A member whose content is a Path is a link to it."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                member = zipfile.ZipInfo(name)
                if not isinstance(content, bytes):
                    member.external_attr, content = stat.S_IFLNK << 16, bytes(content)
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        return path
    with tarfile.open(path, "w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if not isinstance(content, bytes):
                member.type, member.linkname, content = tarfile.SYMTYPE, str(content), b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_bad_archives(tmp_path, name, scratch, monkeypatch):
    path, good = tmp_path / name, table(rows_of(*TRAIN)).encode()
    for escape in ("../out.csv", "a\\..\\..\\out.csv", str(scratch / "out.csv")):
        assert_refused(packed(path, {escape: good}), name, "leads out")
    outside = write(tmp_path / "outside.csv", good)
    assert_refused(packed(path, {"link.csv": outside}), name, "holds no")
    assert noted(load_data(packed(path, {"link": outside, "d.csv": good})), "Links")
    assert_refused(packed(path, {"d.csv": good[:-30]}), str(path / "d.csv"), "row 30")
    assert_refused(write(path, packed(path, {"d.csv": good}).read_bytes()[:-40]), "cut short")
    monkeypatch.setattr("cneural.datasets.unpacking.HARMLESS_BYTES", 1000)
    assert_refused(packed(path, {"d.csv": bytes(5_000_000)}), name, "too large")


def test_arrays_are_read_and_left_as_they_were():
    images, marks = IMAGES.copy(), IMAGES % 2
    assert_holds(load_data(images, LABELS), *TRAIN)
    assert_holds(load_data((FLAT.tolist(), ANIMALS.astype(object))), IMAGES, ANIMALS)
    assert_holds(load_data(marks, np.eye(3)[LABELS], progress=lambda _: None), marks * 255, LABELS)
    assert_is_the_pair(data := load_data((TRAIN, TEST), lambda _: None))
    assert not np.shares_memory(data.train.images, IMAGES)
    assert (images == IMAGES).all() and marks.max() == 1
    assert_refused(data.source, "given as arrays")
    with_copy = np.r_[TEST[0], IMAGES[:1]], np.r_[TEST[1], LABELS[0]]
    assert_is_the_pair(load_data((TRAIN, with_copy)))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (IMAGES, "images and labels"),
        (None, "images and labels"),
        ((IMAGES, LABELS[1:]), "29 labels"),
        ((LABELS, IMAGES), "the shape"),
        (([[1, 2], [3]], [0, 1, 2]), "cannot be read"),
        ((IMAGES, [None, *LABELS[1:]]), "image 1: the label is nan"),
        ((IMAGES * 1j, LABELS), "neither numbers nor text"),
    ],
)
def test_bad_arrays(source, cause):
    assert_refused(source, cause)


def test_what_stays_refused_gets_true_advice(tmp_path):
    sheet = packed(tmp_path / "a.zip", {"xl/workbook.xml": b"<x/>" * 99})
    assert_refused(sheet.rename(tmp_path / "a.xlsx"), "spreadsheet", "CSV")
    parquet = write(tmp_path / "set" / "data" / "a.parquet", b"PAR1\x15\x04\xff\0")
    assert_refused(parquet, "a.parquet", "numpy.savez")
    assert_refused(tmp_path / "set", "any other file itself")


@pytest.mark.parametrize("name", ["{label}/{n}.png", "{label}_{n}.png"])
def test_names_in_a_zip_from_finder(tmp_path, name):
    """Finder parts accents from their letters, and does not flag its names as UTF-8."""
    save_all(tmp_path / "set", name, labels=np.array(["QQQQ", "RRRR", "cat"])[LABELS])
    archive = Path(shutil.make_archive(tmp_path / "a", "zip", tmp_path / "set"))
    content = archive.read_bytes().replace(b"QQQQ", "да".encode())
    archive.write_bytes(content.replace(b"RRRR", "e\u0301t".encode()))
    assert_holds(load_data(archive), IMAGES, np.array(["да", "ét", "cat"])[LABELS])


@pytest.mark.parametrize("name", ["{label}/{n}.png", "{label}_{n}.png"])
def test_an_archive_keeps_capitals_apart_on_a_disk_that_does_not(tmp_path, name, monkeypatch):
    labels, members = np.array([*"Aab"])[LABELS], {}
    for count, label in enumerate(labels):
        Image.fromarray(IMAGES[count]).save(file := io.BytesIO(), "PNG")
        members[name.format(label=label, n=list(labels[:count]).count(label))] = file.getvalue()
    archive, join = packed(tmp_path / "a.zip", members), Path.__truediv__

    def ignoring_case(folder, name):
        same = (each for each in folder.glob("*") if each.name.lower() == str(name).lower())
        return next(same, join(folder, name))

    monkeypatch.setattr(Path, "__truediv__", ignoring_case)
    assert_holds(load_data(archive), IMAGES, labels)


@pytest.mark.parametrize("darkest", [0, -1])
def test_floats_that_overshoot_keep_their_greys(darkest):
    greys = IMAGES * 1.2
    data = load_data(darkest + greys / 255 * (1 - darkest) + 1e-6, LABELS)
    assert_holds(data, np.rint(greys).clip(max=255), LABELS)
    assert noted(data, "clipped")


def test_floats_on_no_known_scale_are_not_rounded_to_a_few_greys():
    assert_refused((IMAGES / 255 * 3, LABELS), "pixels go up to 3", "from 0 to 1")


def test_a_class_among_arrays_may_be_called_x(tmp_path):
    for part, arrays in (("train", TRAIN), ("test", TEST)):
        for label, letter in enumerate("vwx"):
            save(tmp_path / part / f"{letter}.npy", arrays[0][arrays[1] == label])
    assert_refused(tmp_path, "--test")
    data = load_data(tmp_path, test="test")
    assert (data.class_names, len(data.train), len(data.test)) == (("v", "w", "x"), 30, 9)


def test_a_list_of_the_classes_beside_the_data_is_left_out(tmp_path):
    write_pictures(tmp_path / "images", IMAGES, ANIMALS)
    write(tmp_path / "labels.txt", "cat\nsea lion\ntrain\n")
    assert_holds(data := load_data(tmp_path), IMAGES, ANIMALS)
    assert noted(data, "left out: labels.txt")


def test_an_npz_file_with_two_arrays_of_images(tmp_path):
    np.savez(tmp_path / "d.npz", images=IMAGES, masks=IMAGES % 2, labels=LABELS)
    assert_refused(tmp_path, "must hold an array of images", "masks")

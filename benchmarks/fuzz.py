"""Feed a reader mutated files, under a memory cap. It may only succeed or raise CNeuralError.

    python benchmarks/fuzz.py csv --minutes 10

Each case follows from the seed and its number, so `--start N --cases 1` repeats case N.
The memory cap needs Linux.
"""

import argparse
import gzip
import io
import itertools
import random
import re
import resource
import shutil
import signal
import struct
import sys
import tarfile
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))

import cneural
from cneural.course.findings import rehearse
from cneural.course.measures import MEASURES
from cneural.course.reading import read_lesson
from cneural.datasets import Dataset, Split, summarise
from cneural.runs.run import Run

MEMORY_CAP = 2 << 30
SLOW_SECONDS = 10  # of processor time, for one case
TOKENS = [
    *(bytes([byte]) for byte in b"\0\1\x08\x0d\x7f\x80\xff\n\r\t ,;\"'-.[]{}()"),
    *b"0 1 -1 255 256 1e999 1e-9 nan NaN Infinity null true label 99999999999999999999".split(),
    *b"\xff\xff\xff\xff \x7f\xff\xff\xff \0\0\0\0 \xef\xbb\xbf <f8 >i2 |O <U3 |b1 <f2 True".split(),
    *(text.encode() for text in ("²", "５", "\u2028", "[]", "{}", '""')),
]
VALUES = rb"""0 0 1 1 2 3 -1 0.5 0.99 1000 4096 1000000000 99999999999999999999 1e-300 1e308 nan inf
    true false null [] [0] [1] [[1]] {} "" "." "\u0000" "\ud800" "{}" "~x" 2020-01-01""".split()
IMAGES = np.random.default_rng(0).integers(0, 256, (12, 4, 4), np.uint8)
LABELS = np.arange(12) % 3
FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
LESSON = """title = "A lesson"
[shared]
data = "tiny"
epochs = 2
train_images = 20
validation = 0.2
[runs.a]
{run}
learning_rate = 0.5
batch_size = 4
[runs.b]
name = "other"
preset = "tiny"
seed = 1
[[steps]]
runs = ["a"]
train = false
text = "{{a.gradient_1@0}} {{a.validation_loss@0}}"
question = "Which?"
choices = ["This", "That"]
answer = 1
[[steps]]
runs = ["b", "a"]
view = "Network/Layers"
image = 1
neuron = [1, 0]
text = "{blanks}"
claims = ["a.training_loss@1 < 2 * b.validation_loss@2 + 10%"]
"""

Files = dict[str, bytes]  # by name; the first is the one that is opened


def idx_seeds(scratch: Path) -> list[Files]:
    def idx(array: np.ndarray, code: int, dtype: str) -> bytes:
        header = struct.pack(f">2xBB{array.ndim}I", code, array.ndim, *array.shape)
        return header + array.astype(dtype).tobytes()

    images, labels = idx(IMAGES, 0x08, "u1"), idx(LABELS, 0x08, "u1")
    table = idx(np.column_stack([LABELS, LABELS + 7]), 0x0C, ">i4")
    return [
        {
            f"{part}-{kind}-ubyte.gz": gzip.compress(content, mtime=0)
            for part in ("train", "t10k")
            for kind, content in (("images-idx3", images), ("labels-idx1", labels))
        },
        {"emnist-letters-images-idx3-ubyte": images, "emnist-letters-labels-idx2-int": table},
        {"pictures.bin": idx(IMAGES / 255, 0x0D, ">f4"), "answers.bin": idx(LABELS, 0x0E, ">f8")},
    ]


def csv_seeds(scratch: Path) -> list[Files]:
    def table(rows: list[list[object]], delimiter: str = ",") -> bytes:
        return "".join(delimiter.join(map(str, row)) + "\n" for row in rows).encode()

    pixels = IMAGES.reshape(len(IMAGES), -1)
    names = [f"pixel{number}" for number in range(pixels.shape[1])]
    plain = [[label, *row] for label, row in zip(LABELS, pixels, strict=True)]
    indexed = [[n, *(row / 255).round(3), f'"class {n % 3}"'] for n, row in enumerate(pixels)]
    return [
        {"data.csv": table(plain)},
        {"data.csv": table([["A title"], ["label", *names], *plain], "\t")},
        {"data.csv": table([["", *names, "label"], *indexed], ";").replace(b".", b",")},
        {"data.csv": table([[*row[1:], row[0]] for row in plain])},
        {"data.csv": table([[*r[1:], *np.eye(3, dtype=int)[r[0]]] for r in plain], " ")},
        {"X.csv": table((pixels / 127.5 - 1).round(3).tolist()), "y.csv": table(LABELS[:, None])},
        {"data.csv.gz": gzip.compress(table([list(range(len(plain[0]))), *plain]), mtime=0)},
    ]


def npz_seeds(scratch: Path) -> list[Files]:
    one_hot = np.eye(3)[LABELS]
    np.savez(scratch / "a.npz", x_train=IMAGES, y_train=LABELS, x_test=IMAGES, y_test=one_hot)
    np.savez_compressed(scratch / "b.npz", images=(IMAGES.T / 255).T, labels=LABELS.astype(str))
    return [{name: (scratch / name).read_bytes()} for name in ("a.npz", "b.npz")]


def npy_seeds(scratch: Path) -> list[Files]:
    def npy(array: np.ndarray) -> bytes:
        np.save(file := io.BytesIO(), array)
        return file.getvalue()

    return [
        {"X.npy": npy(IMAGES / 127.5 - 1), "y.npy": npy(LABELS.astype(str))},
        {"cat.npy": npy(IMAGES[:6].reshape(6, -1)), "dog.npy": npy(IMAGES[6:].reshape(6, -1))},
    ]


def pictures_seeds(scratch: Path) -> list[Files]:
    pictures = {}
    for number, suffix in enumerate(("png", "tif", "jfif", "avif", "tga", "bmp")):
        path = scratch / f"{number % 2}_{number}.{suffix}"
        Image.fromarray(IMAGES[number]).save(path)
        pictures[path.name] = path.read_bytes()
    rows = "".join(f"{name},{name[0]}\n" for name in pictures)
    return [pictures, {"labels.csv": f"file,label\n{rows}".encode(), **pictures}]


def archive_seeds(scratch: Path) -> list[Files]:
    with (
        zipfile.ZipFile(scratch / "a.zip", "w") as zipped,
        tarfile.open(scratch / "a.tgz", "w:gz") as tar,
    ):
        for name, content in pictures_seeds(scratch)[1].items():
            zipped.writestr(f"set/{name}", content, zipfile.ZIP_DEFLATED)
            member = tarfile.TarInfo(f"set/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return [{name: (scratch / name).read_bytes()} for name in ("a.zip", "a.tgz")]


def run_seeds(scratch: Path) -> list[Files]:
    split = Split(IMAGES, LABELS)
    data = Dataset("tiny", "tiny", split, split, ("a", "b", "c"))
    paths = [scratch / "dense.cneural", scratch / "conv.cneural", *sorted(FIXTURES.iterdir())]
    cneural.train(data, "quick", epochs=1, hidden=(4,), optimizer="adam").save(paths[0])
    conv = {"conv": (2,), "kernel": 3, "hidden": (3,), "dropout": 0.2, "validation": 0.3}
    cneural.train(data, "quick", epochs=2, **conv).save(paths[1])
    return [{path.name: path.read_bytes()} for path in paths]


def lesson_seeds(scratch: Path) -> list[Files]:
    """Between them they take every measure, and of runs that have little to measure."""
    blanks = [f"{{a.{name}{'_1' * each.takes_number}}}" for name, each in MEASURES.items()]
    runs = ("hidden = [3]", "hidden = []", "hidden = [1, 1]", "conv = [2]\nkernel = 1")
    return [
        {"lesson.toml": LESSON.format(run=run, blanks=" ".join(blanks[first::4])).encode()}
        for run in runs
        for first in range(4)
    ]


def read_run(path: Path) -> None:
    """What opens must also be of use."""
    run = cneural.load_run(path)
    run.predict(np.zeros((1, run.data.height, run.data.width), np.uint8))


def run_lesson(path: Path) -> None:
    def watch(run: Run) -> None:
        if run.latest.epoch > 5:
            raise cneural.CNeuralError("A lesson may train for long, but a case may not.")

    lesson = read_lesson(path)
    data = lesson.load_data(lambda source: cneural.load_data(source, download=False))
    list(rehearse(lesson, data, 0, watch))


def read_data(path: Path) -> None:
    data = cneural.load_data(path)
    assert len(data.train) and (len(data.test) or data.space) and data.info and summarise(data)


@dataclass(frozen=True)
class Reader:
    seeds: Callable[[Path], list[Files]]
    read: Callable[[Path], object]


READERS = {
    "idx": Reader(idx_seeds, read_data),
    "csv": Reader(csv_seeds, read_data),
    "npz": Reader(npz_seeds, read_data),
    "npy": Reader(npy_seeds, lambda path: read_data(path.parent)),
    "pictures": Reader(pictures_seeds, lambda path: read_data(path.parent)),
    "archive": Reader(archive_seeds, read_data),
    "run": Reader(run_seeds, read_run),
    "lesson": Reader(lesson_seeds, run_lesson),
}


def mutate(content: bytes, rng: random.Random) -> bytes:
    """Mostly inside any packing, or checksums would stop nearly every case at the door."""
    if content.startswith(b"\x1f\x8b") and rng.random() < 0.7:
        return gzip.compress(scramble(gzip.decompress(content), rng), mtime=0)
    if content.startswith(b"title") and rng.random() < 0.7:
        return change_values(content, rng)
    if content.startswith(b"PK") and rng.random() < 0.8:
        packed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
            members = old.infolist()
            (victim,) = rng.choices(members, [member.file_size for member in members])
            for member in members:
                if member is not victim:
                    new.writestr(member, old.read(member))
                elif member.filename == "header.npy" and rng.random() < 0.7:
                    text = change_values(np.load(old.open(member)).tobytes(), rng)
                    with new.open(member, "w") as file:
                        np.save(file, np.frombuffer(text, np.uint8))
                elif rng.random() < 0.95:
                    new.writestr(member, scramble(old.read(member), rng, keep_length=True))
        return packed.getvalue()
    return scramble(content, rng)


def change_values(text: bytes, rng: random.Random) -> bytes:
    """So that TOML or JSON mostly still parses, and what it says is put to the test."""
    for _ in range(rng.choice((1, 1, 2, 3))):
        if values := list(re.finditer(rb'[0-9][0-9.]*|true|false|null|"[^"]*"(?!:)', text)):
            start, end = rng.choice(values).span()
            text = text[:start] + rng.choice([*VALUES, rng.choice(values)[0]]) + text[end:]
    return text


def scramble(content: bytes, rng: random.Random, keep_length: bool = False) -> bytes:
    data = bytearray(content)
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        reach = min(len(data), rng.choice((16, 128, len(data), len(data))))  # headers matter most
        start = rng.randint(0, reach)
        copied = rng.randint(0, len(data))
        new = rng.choice(
            (
                rng.choice(TOKENS),
                rng.choice(TOKENS),
                rng.randbytes(1),
                str(rng.randrange(10)).encode(),
                data[copied : copied + rng.choice((1, 4, 64))],
            )
        )
        if keep_length or rng.random() < 0.5:
            data[start : start + len(new)] = new
        else:
            removed = rng.choice((0, 0, 1, 8, 64, len(data)))
            data[start : start + removed] = new * rng.choice((0, 1, 1, 1, 2, 1000))
    return bytes(data)


def too_slow(*_: object) -> None:
    raise AssertionError(f"The case took over {SLOW_SECONDS} s.")


def try_case(reader: Reader, files: Files, folder: Path) -> str:
    for name, content in files.items():
        (folder / name).write_bytes(content)
    signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
    try:
        reader.read(folder / next(iter(files)))
        return "read"
    except cneural.CNeuralError:
        return "refused"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=int, default=0, help="the number of the first case")
    parser.add_argument("--cases", type=int, help="stop after this many")
    options = parser.parse_args()
    reader = READERS[options.reader]
    scratch = Path(tempfile.mkdtemp(prefix="cneural-fuzz-"))
    seeds = reader.seeds(scratch)
    warnings.simplefilter("error")
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    signal.signal(signal.SIGPROF, too_slow)
    deadline = time.monotonic() + 60 * options.minutes
    outcomes: Counter[str] = Counter()
    findings = set()
    for case in itertools.islice(itertools.count(options.start), options.cases):
        if time.monotonic() > deadline:
            break
        rng = random.Random(f"{options.seed}-{case}")
        files = dict(rng.choice(seeds))
        victim = rng.choice([next(iter(files)), rng.choice(list(files))])
        files[victim] = mutate(files[victim], rng)
        folder = scratch / str(case)
        folder.mkdir()
        try:
            outcomes[try_case(reader, files, folder)] += 1
        except Exception as error:
            outcomes["failed"] += 1
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (finding := (type(error), place.filename, place.lineno)) not in findings:
                findings.add(finding)
                print(f"Case {case}, kept in {folder}:\n{traceback.format_exc()}", flush=True)
                continue
        shutil.rmtree(folder)
    print(f"{options.reader}: {outcomes.total():,} cases, {dict(outcomes)}")
    if not findings:
        shutil.rmtree(scratch)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())

"""Time and peak memory of loading MNIST in each form, at its own size and at ten times that.

    python benchmarks/loading.py [FORM ...]

Each load runs in a fresh process, on a background thread as in the window. The main thread
wakes every millisecond meanwhile; its longest wait is the stall. Memory figures need Linux.
"""

import argparse
import json
import re
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from isal import igzip

sys.path.insert(0, str(Path(__file__).parents[1]))

from cneural.datasets import Split, load_data


def write_idx(folder: Path, split: Split, copies: int) -> None:
    for name, array in (("images-idx3", split.images), ("labels-idx1", split.labels)):
        shape = (copies * len(array), *array.shape[1:])
        with igzip.open(folder / f"train-{name}-ubyte.gz", "wb") as file:
            file.write(struct.pack(f">2xBB{array.ndim}I", 8, array.ndim, *shape))
            for _ in range(copies):
                file.write(array.astype(np.uint8).tobytes())


def write_csv(folder: Path, split: Split, copies: int, white: int = 255) -> None:
    spelled = np.array([f"{level * white / 255:.6g}" for level in range(256)], object)
    rows = [
        f"{label},{','.join(spelled[image.ravel()])}\n"
        for label, image in zip(split.labels, split.images, strict=True)
    ]
    with (folder / "train.csv").open("w") as file:
        for _ in range(copies):
            file.writelines(rows)


def write_npz(folder: Path, split: Split, copies: int) -> None:
    images, labels = np.tile(split.images, (copies, 1, 1)), np.tile(split.labels, copies)
    np.savez(folder / "train.npz", images=images, labels=labels)


def write_pictures(folder: Path, split: Split, copies: int) -> None:
    from PIL import Image

    for number in range(copies * len(split)):
        subfolder = folder / str(split.labels[number % len(split)])
        subfolder.mkdir(exist_ok=True)
        Image.fromarray(split.images[number % len(split)]).save(subfolder / f"{number}.png")


# Each form's writer, and how many copies of the 60,000 training images to try.
FORMS = {
    "idx": (write_idx, (1, 10)),
    "npz": (write_npz, (1, 10)),
    "csv": (write_csv, (1, 10)),
    "csv-fractions": (lambda *given: write_csv(*given, white=1), (1,)),
    "pictures": (write_pictures, (1,)),
}


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def measure(source: str) -> dict[str, float]:
    before = peak_bytes()
    start = last_report = time.perf_counter()
    stall = silence = 0.0

    def progress(share: float) -> None:
        nonlocal last_report, silence
        now = time.perf_counter()
        silence, last_report = max(silence, now - last_report), now

    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(load_data, source, progress)
        while not loading.done():
            asleep = time.perf_counter()
            time.sleep(0.001)
            stall = max(stall, time.perf_counter() - asleep)
    seconds = time.perf_counter() - start
    data = loading.result()
    return {
        "images": len(data.train) + len(data.test),
        "seconds": seconds,
        "memory": (peak_bytes() - before) / (data.train.images.nbytes + data.test.images.nbytes),
        "stall": stall,
        "silence": silence,
    }


def report(form: str, source: str, repeats: int) -> None:
    command = [sys.executable, __file__, "--measure", source]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    median = {key: np.median([run[key] for run in runs]) for key in runs[0]}
    print(
        f"| {form} | {median['images']:,.0f} | {median['seconds']:.2f} s | {median['memory']:.2f} "
        f"| {1000 * median['stall']:.0f} ms | {1000 * median['silence']:.0f} ms |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("forms", nargs="*", default=FORMS, help=", ".join(FORMS))
    parser.add_argument("--repeats", type=int, default=3, help="the median is reported")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(options.measure)))
        return
    print("| form | images | time | peak memory / pixel bytes | stall | progress gap |")
    print("|---|---|---|---|---|---|")
    report("mnist", "mnist", options.repeats)
    train = load_data().train
    for form in options.forms:
        write, sizes = FORMS[form]
        for copies in sizes:
            with tempfile.TemporaryDirectory() as folder:
                write(Path(folder), train, copies)
                report(form, folder, options.repeats)


if __name__ == "__main__":
    main()

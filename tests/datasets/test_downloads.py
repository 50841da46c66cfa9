"""Named sets, fetched from a server on loopback that stands in for the real hosts."""

import gzip
import hashlib
import io
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import platformdirs
import pytest

from cneural.datasets import NAMED_SETS, load_data
from cneural.datasets.named import FILE_NAMES
from cneural.errors import Cancelled, CNeuralError

from .writers import TRAIN, assert_refused, idx, write

CONTENTS = [gzip.compress(idx(array)) for array in (TRAIN[0], np.arange(30) % 10)] * 2
FILES = dict(zip(FILE_NAMES, CONTENTS, strict=True))


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.passing.pop() if self.server.passing else self.server.fault
        if fault == "drop":
            return
        body = b"<html>Please sign in</html>" if fault == "page" else FILES[self.path[1:]]
        self.send_response(int(fault) if fault.isdigit() else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if fault in ("cut", "stall") else body)
        if fault == "stall":
            self.server.finished.wait()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    threads_before = set(threading.enumerate())
    server = ThreadingHTTPServer(("127.0.0.1", 0), Host)
    server.requests, server.fault, server.finished = [], "", threading.Event()
    server.passing = []  # faults that happen once each
    monkeypatch.setattr("cneural.datasets.downloads.PAUSES", (0, 0, 0))
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    sums = tuple(hashlib.md5(content).hexdigest() for content in CONTENTS)
    for name in ("fashion-mnist", "kmnist"):
        monkeypatch.setitem(NAMED_SETS, name, replace(NAMED_SETS[name], url=url, md5_sums=sums))
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()
    for thread in set(threading.enumerate()) - threads_before:
        thread.join()


def cifar_archive(records):
    """Laid out as the real one is, with these records in each batch."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name in ("batches.meta.txt", "test_batch", *(f"data_batch_{n}" for n in "41325")):
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}.bin")
            member.size = records.size
            archive.addfile(member, io.BytesIO(records.tobytes()))
    return packed.getvalue()


def test_cifar_is_fetched_as_one_archive_and_read_in_colour(server, monkeypatch):
    records = np.random.default_rng(0).integers(0, 256, (10, 3073), np.uint8)
    records[:, 0] = range(10)
    monkeypatch.setitem(FILES, "cifar-10-binary.tar.gz", archive := cifar_archive(records))
    url, sums = NAMED_SETS["kmnist"].url, (hashlib.md5(archive).hexdigest(),)
    local = replace(NAMED_SETS["cifar-10"], url=url, md5_sums=sums)
    monkeypatch.setitem(NAMED_SETS, "cifar-10", local)
    data = load_data("CIFAR-10")
    assert (data.name, len(data.train), len(data.test)) == ("CIFAR-10", 50, 10)
    assert data.class_names[data.test.labels[3]] == data.with_colour(False).class_names[3] == "cat"
    row_2_column_5 = 1 + 2 * 32 + 5
    assert data.test.images[3, 2, 5].tolist() == records[3, row_2_column_5::1024].tolist()
    assert load_data("cifar-10").info == data.info and len(server.requests) == 1


@pytest.mark.parametrize("fault", ["text", "cut", "records"])
def test_a_damaged_copy_of_cifar_is_refused(tmp_path, fault):
    records = np.random.default_rng(0).integers(0, 10, (10, 3073), np.uint8)
    contents = {
        "text": b"Please sign in",
        "cut": cifar_archive(records)[:9000],
        "records": cifar_archive(records[:, 1:]),
    }
    write(tmp_path / "cifar-10" / "cifar-10-binary.tar.gz", contents[fault])
    assert_refused("cifar-10", "cifar-10-binary.tar.gz is")


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_set_is_fetched_once_into_its_own_folder(server, tmp_path, capfd):
    shares = []
    data = load_data("Fashion-MNIST", shares.append)
    assert (data.name, data.source) == ("Fashion-MNIST", "fashion-mnist")
    assert data.class_names[9] == "Ankle boot"
    np.testing.assert_array_equal(data.train.images, TRAIN[0])
    assert shares == sorted(shares) and shares[-1] == 1
    assert load_data("fashion-mnist", download=False).info == data.info
    assert len(server.requests) == 4
    assert load_data("kmnist").class_names[:2] == ("o", "ki")
    assert len(files_in(tmp_path)) == 8
    assert capfd.readouterr() == ("", "")


def test_nothing_is_fetched_unless_allowed(server, tmp_path):
    assert_refused("kmnist", FILE_NAMES[0], str(tmp_path / "kmnist"))
    assert not server.requests


def test_files_that_the_user_brings_are_not_checksummed(server, tmp_path):
    for name, content in FILES.items():
        write(tmp_path / "kmnist" / name.removesuffix(".gz"), gzip.decompress(content))
    assert len(load_data("kmnist").train) == 30
    assert not server.requests


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cut", "cut short"), ("404", "answered 404"), ("page", "not that file"), ("off", "refused")],
)
def test_a_failed_download_says_where_to_put_the_files(server, tmp_path, fault, cause):
    server.fault = fault
    if fault == "off":
        server.shutdown()
        server.server_close()
    with pytest.raises(CNeuralError, match=cause) as caught:
        load_data("kmnist")
    assert FILE_NAMES[3] in str(caught.value) and str(tmp_path / "kmnist") in str(caught.value)
    assert not files_in(tmp_path)


@pytest.mark.parametrize("fault", ["503", "429", "cut", "drop"])
def test_a_passing_fault_does_not_end_a_download(server, fault):
    server.passing = [fault, fault]
    assert len(load_data("kmnist").train) == 30
    assert len(server.requests) == 4 + 2


@pytest.mark.parametrize(("answer", "tries"), [("503", 3), ("404", 1)])
def test_a_lasting_fault_is_given_up(server, answer, tries):
    server.fault = answer
    with pytest.raises(CNeuralError, match=f"answered {answer}"):
        load_data("kmnist")
    assert len(server.requests) == tries


def test_a_stalled_download_can_be_cancelled_and_tried_again(server, tmp_path):
    def cancel_once_begun(share):
        if share > 0:
            raise Cancelled

    server.fault = "stall"
    with pytest.raises(Cancelled):
        load_data("kmnist", cancel_once_begun)
    assert not files_in(tmp_path)
    server.fault = ""
    assert len(load_data("kmnist").test) == 30

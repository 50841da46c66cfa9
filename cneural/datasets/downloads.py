"""Fetching a named set into the user's cache. pooch checks each file before it gets its name."""

import logging
from concurrent.futures import Future, wait
from functools import partial
from http.client import HTTPException
from pathlib import Path
from threading import Event, Thread
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pooch

from ..errors import CNeuralError
from .named import NamedSet
from .progress import Progress, stages

TIMEOUT_SECONDS = 20
MAX_FILE_BYTES = 200_000_000
RETRIES = 2  # pooch waits a second before the first, and two before the second
BUSY = (408, 429, 500, 502, 503, 504)  # answers that may be different in a moment


class _Passing(ValueError):
    """A failure that is worth another try, which pooch gives to any ValueError."""


def fetch(named: NamedSet, progress: Progress) -> None:
    """Download the files that are missing. Any that the user put there are left unchecked."""
    pooch.get_logger().setLevel(logging.ERROR)
    names = named.file_names
    sums = {name: f"md5:{md5}" for name, md5 in zip(names, named.md5_sums, strict=True)}
    files = pooch.Pooch(named.folder, named.url, sums, retry_if_failed=RETRIES)
    for name, step in zip(names, stages(progress, named.shares), strict=True):
        if named.find(name):
            continue
        try:
            files.fetch(name, downloader=partial(_save, step))
        except (OSError, HTTPException, ValueError) as error:
            raise CNeuralError(
                f"Could not download {named.url}{name}: {_cause(error)}. {named.how_to_supply()}"
            ) from None


def _cause(error: Exception) -> str:
    if isinstance(error, _Passing):
        return str(error)
    if isinstance(error, HTTPError):
        error.close()
        return f"the server answered {error.code}"
    if isinstance(error, ValueError | HTTPException):
        return "what arrived is cut short or is not that file (its checksum differs)"
    return str(getattr(error, "reason", error))


def _save(progress: Progress, url: str, destination: str, _: object) -> None:
    """A thread waits for the network, so that even a stalled download can be cancelled at once."""
    transfer = _Transfer(url)
    Thread(target=transfer.run, name="download", daemon=True).start()
    try:
        while wait([transfer.body], timeout=0.05).not_done:
            progress(transfer.share)
        progress(transfer.share)
    finally:
        transfer.abandoned.set()
    try:
        body = transfer.body.result()
    except (HTTPError, HTTPException, ConnectionResetError) as error:
        if isinstance(error, HTTPError) and error.code not in BUSY:
            raise
        raise _Passing(_cause(error)) from None
    Path(destination).write_bytes(body)


class _Transfer:
    """One download into memory, so that abandoning it leaves nothing on the disk."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.share = 0.0
        self.abandoned = Event()
        self.body: Future[bytearray] = Future()

    def run(self) -> None:
        received = bytearray()
        try:
            request = Request(self.url, headers={"User-Agent": "CNeural"})
            with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
                expected = response.length or MAX_FILE_BYTES
                while len(received) < MAX_FILE_BYTES and not self.abandoned.is_set():
                    if not (piece := response.read1(1 << 16)):
                        break
                    received += piece
                    self.share = len(received) / expected
            self.body.set_result(received)
        except Exception as error:  # raised again on the thread that waits
            self.body.set_exception(error)

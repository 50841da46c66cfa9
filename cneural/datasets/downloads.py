"""Fetching a named set into the user's cache. A file is written only once its checksum is right."""

from hashlib import md5
from http.client import HTTPException
from threading import Event, Thread
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from ..errors import CNeuralError
from ..files import make_folder, write_whole
from .named import NamedSet
from .progress import Progress, stages

TIMEOUT_SECONDS = 20
MAX_FILE_BYTES = 200_000_000
PAUSES = (0, 1, 2)  # seconds before each try
BUSY = (408, 429, 500, 502, 503, 504)  # answers that may be different in a moment
WRONG_FILE = "what arrived is cut short or is not that file (its checksum differs)"


def fetch(named: NamedSet, progress: Progress) -> None:
    """Download the files that are missing. Any that the user put there are left unchecked."""
    steps = stages(progress, named.shares)
    for name, md5_sum, step in zip(named.file_names, named.md5_sums, steps, strict=True):
        if named.find(name):
            continue
        download = _Download(named.url + name, md5_sum)
        download.start()
        try:
            while download.is_alive():
                download.join(0.05)
                step(download.share)
        finally:
            download.abandoned.set()
        if not download.body:
            raise CNeuralError(
                f"Could not download {download.url}: {download.failure}. {named.how_to_supply()}"
            )
        write_whole(make_folder(named.folder) / name, download.body)


class _Download(Thread):
    """A thread waits for the network, so that even a stalled download can be cancelled at once."""

    def __init__(self, url: str, md5_sum: str) -> None:
        super().__init__(name="download", daemon=True)
        self.url, self.md5_sum = url, md5_sum
        self.share, self.body, self.failure = 0.0, b"", WRONG_FILE
        self.abandoned = Event()

    def run(self) -> None:
        for pause in PAUSES:
            if self.body or self.abandoned.wait(pause):
                return
            try:
                self._receive()
            except HTTPError as error:
                error.close()
                self.failure = f"the server answered {error.code}"
                if error.code not in BUSY:
                    return
            except (HTTPException, ConnectionResetError):
                self.failure = WRONG_FILE
            except OSError as error:
                self.failure = str(getattr(error, "reason", error))
                return

    def _receive(self) -> None:
        received, request = bytearray(), Request(self.url, headers={"User-Agent": "CNeural"})
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            expected = min(response.length or MAX_FILE_BYTES, MAX_FILE_BYTES)
            while len(received) < expected and not self.abandoned.is_set():
                if not (piece := response.read1(1 << 16)):
                    break
                received += piece
                self.share = len(received) / expected
        if md5(received, usedforsecurity=False).hexdigest() != self.md5_sum:
            raise HTTPException
        self.body = bytes(received)

"""The child process's side of `process.py`: it does one task, and sends back all that it yields."""

import faulthandler
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from threading import Thread

import psutil

from ..errors import CNeuralError
from .source import Mistake


def main() -> None:
    # The pipes move aside, so that nothing the learner's code reads or writes can touch them.
    orders, answers, last_words = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.dup(2)
    task, arguments, folder, longest = pickle.load(orders)
    for standard in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    faulthandler.enable(last_words)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    if folder:  # as Python would have it, so that a file can import its neighbours
        sys.dont_write_bytecode = True
        os.chdir(folder)
        sys.path.insert(0, str(folder))

    def send(kind: str, value: object) -> None:
        answers.write(pickle.dumps((kind, value), protocol=5))
        answers.flush()
        # Code that holds Python's lock keeps `end_with_parent` from running. This needs no lock.
        faulthandler.dump_traceback_later(longest, exit=True, file=last_words)

    def end_with_parent() -> None:
        """The pipe closes when the parent has had enough, or has died."""
        orders.read()
        faulthandler.dump_traceback(last_words)
        with suppress(psutil.Error):
            for started in psutil.Process().children(recursive=True):
                started.kill()
        os._exit(1)

    listener = Thread(target=end_with_parent)
    listener.start()
    send("began", os.getpid())
    try:
        for result in task(*arguments):
            send("result", result)
        send("ended", None)
    except Mistake as mistake:
        send("error", Mistake(str(mistake)))
    except CNeuralError as error:
        send("error", CNeuralError(str(error)))
    except Exception:
        send("error", RuntimeError(traceback.format_exc()))
    listener.join()  # the parent ends this process, with any that the code has started


if __name__ == "__main__":
    main()

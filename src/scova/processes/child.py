"""What does a worker process do? It answers calls on its standard streams until they close."""

import gc
import importlib
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from scova.processes.messages import NEWS, RAISED, RETURNED, pack_reply, read_call

_ORPHAN_CHECK_SECONDS = 0.25

_replies: IO[bytes]
_stops_itself = threading.Event()


def main() -> None:
    global _replies
    # Only the end of the process closes it, so its parent then finds the true exit status.
    calls, _replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb", closefd=False)
    os.dup2(2, 1)  # Whatever a library prints must not get among the replies.
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    gc.set_threshold(100_000)  # Little here makes cycles, and the default spends a tenth of an import looking for them.
    for module in sys.argv[1:]:
        importlib.import_module(module)
    try:
        while True:
            _replies.write(_answer(*read_call(calls)))
            _replies.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)


def send_news(news: object) -> None:
    """Tell the parent how the running call is getting on, from any thread. It needs a `StreamingWorker`."""
    with suppress(OSError):  # The parent is gone, and this process is about to learn of it.
        _replies.write(pack_reply(NEWS, news))
        _replies.flush()


def stop_request() -> threading.Event:
    """For a process's last call: set when the parent asks it to stop, or dies. The call must then return."""
    requested = threading.Event()

    def wait() -> None:
        os.read(0, 1)  # Not through sys.stdin, whose lock a daemon thread must not hold when the interpreter ends.
        requested.set()

    _stops_itself.set()
    threading.Thread(target=wait, daemon=True).start()
    return requested


def _answer(function: Callable[..., object], arguments: tuple[object, ...]) -> bytes:
    try:
        return pack_reply(RETURNED, function(*arguments))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pack_reply(RAISED, error)


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_ORPHAN_CHECK_SECONDS)
    if not _stops_itself.is_set():
        os._exit(1)

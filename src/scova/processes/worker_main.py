"""What does a worker process do? It answers pickled calls on its standard streams until they close."""

import gc
import importlib
import os
import pickle
import sys
import threading
import time
import traceback

_ORPHAN_CHECK_SECONDS = 0.25


def main() -> None:
    tasks, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not get among the replies.
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    gc.set_threshold(50_000)  # Little here makes cycles, and the default spends a tenth of an import looking for them.
    for module in sys.argv[1:]:
        importlib.import_module(module)
    try:
        while True:
            reply = _answer(*pickle.load(tasks))
            replies.write(len(reply).to_bytes(8) + reply)
            replies.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)


def _answer(function: object, arguments: tuple[object, ...]) -> bytes:
    assert callable(function)
    try:
        return pickle.dumps((True, function(*arguments)), pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return pickle.dumps((False, error))


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_ORPHAN_CHECK_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main()

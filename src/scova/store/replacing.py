"""How is a small file replaced in one step, so that a reader sees the old or the new and can tell which?"""

import os
import time
from pathlib import Path

from scova.store.access import make_file

_TRIES = 40
_PAUSE_SECONDS = 0.05


def file_stamp(path: str) -> tuple[int, ...]:
    """Changes whenever the file is replaced or edited. Empty if there is no file."""
    # Every search asks about files that most indexes lack, and this is cheaper than an exception.
    if not os.access(path, os.F_OK):
        return ()
    try:
        found = os.stat(path)
    except OSError:
        return ()
    return found.st_ino, found.st_mtime_ns, found.st_size


def replace_file(path: Path, content: bytes) -> None:
    """Write a file at the top of an index, durably. Only one process at a time may call it for a path."""
    previous = path.stat().st_mtime_ns if path.exists() else 0
    draft = path.with_name(f"{path.name}.new")
    draft.unlink(missing_ok=True)  # Another account may have left it.
    make_file(draft, path.parent)
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    # A file system's clock ticks slowly, and readers must be able to tell two quick changes apart.
    now = max(time.time_ns(), previous + 1000)
    os.utime(draft, ns=(now, now))
    for tries_left in reversed(range(_TRIES)):
        try:
            os.replace(draft, path)
            break
        except PermissionError:  # Windows refuses for the moment that a reader has the file open.
            if not tries_left:
                raise
            time.sleep(_PAUSE_SECONDS)
    flush_folder(path.parent)


def flush_folder(folder: Path) -> None:
    """Make the names in a folder durable. Windows has no way to, and no need."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

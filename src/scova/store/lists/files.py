"""How is one of the owner's lists kept, so that an edit counts from the next query on?

A list is the file `{"version": 1, "entries": [...]}` in the index folder. An edit replaces it in one step under a
lock of its own, so it never waits for a crawl. A reader pays one `stat` to learn that its copy is still good.
"""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import orjson

from scova.errors import IndexBusyError, StorageError, UsageError
from scova.store.access import file_lock, make_index_folder
from scova.store.catalogs.catalog import DiskFullError
from scova.store.replacing import file_stamp, replace_file

FORMAT = 1
_LOCK_SECONDS = 30
_MAX_FOLDERS = 64

Prepared = TypeVar("Prepared")


def read_entries(folder: Path, name: str, is_sound: Callable[[Any], object]) -> list[Any]:
    """Nothing if there is no such list. `is_sound` checks an entry's shape, as people edit these files too."""
    path = folder / name
    try:
        stored = orjson.loads(path.read_bytes())
        if stored["version"] > FORMAT:
            raise StorageError(
                f"{path} has format {stored['version']}, and this Scova reads up to {FORMAT}; upgrade it"
            )
        if not all(map(is_sound, stored["entries"])):
            raise ValueError("a malformed entry")
        return list(stored["entries"])
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StorageError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise StorageError(f"{path} is damaged; restore it, or delete it to start an empty list") from error


@contextmanager
def editing(folder: Path, name: str, is_sound: Callable[[Any], object]) -> Iterator[list[Any]]:
    """The entries, to change in place. They are saved unless the block raises."""
    from filelock import Timeout

    path = folder / name
    try:
        make_index_folder(folder)
        with file_lock(folder / f"{name}.lock", folder, _LOCK_SECONDS):
            entries = read_entries(folder, name, is_sound)
            yield entries
            replace_file(path, orjson.dumps({"version": FORMAT, "entries": entries}, option=orjson.OPT_INDENT_2))
    except Timeout as error:
        raise IndexBusyError(f"another process is editing {path}; try again") from error
    except OSError as error:
        kind = DiskFullError if error.errno in (errno.ENOSPC, errno.EDQUOT) else StorageError
        raise kind(f"cannot write {path}: {error.strerror}") from error


class Watched(Generic[Prepared]):
    """What `prepare` makes of a folder's list, made again whenever the list has changed."""

    def __init__(self, name: str, prepare: Callable[[Path], Prepared]) -> None:
        self._name = name
        self._prepare = prepare
        self._known: dict[Path, tuple[str, tuple[int, ...], Prepared]] = {}

    def __call__(self, folder: Path) -> Prepared:
        known = self._known.get(folder)
        path = known[0] if known else str(folder / self._name)
        stamp = file_stamp(path)
        if known is None or known[1] != stamp:
            if len(self._known) >= _MAX_FOLDERS:
                self._known.clear()
            known = self._known[folder] = (path, stamp, self._prepare(folder))
        return known[2]


def clean_text(typed: str, what: str, max_characters: int) -> str:
    """Typed text with single spaces, or a UsageError that says why it cannot be stored."""
    text = " ".join(typed.replace("\ufeff", "").replace("\u200b", "").split())
    if not text:
        raise UsageError(f"the {what} is empty")
    if len(text) > max_characters:
        raise UsageError(f"the {what} {text[:30]!r}... is longer than {max_characters} characters")
    if not text.isprintable() and any(c < " " or "\x7f" <= c < "\xa0" or "\ud800" <= c < "\ue000" for c in text):
        raise UsageError(f"the {what} {text!r} holds a control character or bytes that are not text")
    return text

"""How is an index copied while a writer goes on changing it?

Each source is copied as a power cut at one instant would leave it, which every writer is built to go on from.
"""

import json
import os
import re
import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from scova.errors import DamagedFileError, IndexBusyError, StorageError, UsageError
from scova.store.access import adopt, make_file, make_folder
from scova.store.catalogs.catalog import CATALOG_NAME, storage_errors
from scova.store.databases import connect
from scova.store.manifest import DERIVED_SUFFIX, MANIFEST_NAME, SOURCES_NAME, read_manifest, source_folder
from scova.store.privacy.pending import Pending, editing_pending, read_pending
from scova.store.replacing import flush_folder, replace_file
from scova.store.writer import REFUSALS_NAME, TOP_FILES, exclusive

_DRAFT_NAME = "unfinished-backup"
_MAX_TRIES = 100
_LOCK_SECONDS = 30
_DERIVED_NAME = re.compile(rf'"([\w-]+{re.escape(DERIVED_SUFFIX)})"')
_TRANSIENT = (".lock", ".new", "-wal", "-shm", "-journal")


class _SourceState(NamedTuple):
    """`entry` is as the manifest stores it, so that an index can also be copied before it is upgraded."""

    entry: dict[str, Any] | None
    pending: Pending | None


def back_up(index: Path, target: Path) -> int:
    """Make `target`, a new or empty folder, a copy of the index. Gives its size in bytes."""
    read_manifest(index, outdated=True)
    if target.resolve().is_relative_to(index.resolve()):
        raise UsageError(f"{target} is inside the index; choose a folder elsewhere")
    with storage_errors(target):
        _check_empty(target)
    with exclusive(target, "backup", create=True):
        _check_empty(target)
        shutil.rmtree(draft := target / _DRAFT_NAME, ignore_errors=True)
        try:
            make_folder(draft, target)
            _copy_index(index, draft)
            size_bytes = _make_durable(draft, target)
            for path in sorted(draft.iterdir(), key=lambda it: it.name == MANIFEST_NAME):
                path.rename(target / path.name)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        flush_folder(target)
    return size_bytes


def _check_empty(target: Path) -> None:
    """What a killed backup left does not count, nor what a new disk comes with."""
    ignored = (_DRAFT_NAME, "writer.", "lost+found")
    if target.is_file() or (target.exists() and any(not it.name.startswith(ignored) for it in target.iterdir())):
        raise UsageError(f"{target} is not an empty folder, and a backup replaces nothing; choose a new one")


def _copy_index(index: Path, copy: Path) -> None:
    make_folder(copy / SOURCES_NAME, copy)
    copied: dict[str, _SourceState] = {}
    # A source that is added meanwhile, or the remnant of a removed one, may hide part of those already copied.
    while True:
        manifest, states = _read_states(index)
        if not (waiting := [key for key in states if key not in copied]):
            break
        for key in waiting:
            copied[key] = _copy_source(index, copy, key)
    entries = {key: entry for key in states if (entry := copied[key].entry)}
    for key in copied.keys() - entries.keys():
        shutil.rmtree(source_folder(copy, key), ignore_errors=True)
    if changes := {key: change for key in states if (change := copied[key].pending)}:
        with editing_pending(copy) as pending:
            pending.update(changes)
    for path in [*index.glob(f"{REFUSALS_NAME}/*"), *index.iterdir()]:
        is_own = path.parent != index or path.name.startswith(TOP_FILES)
        if is_own and not path.name.startswith((MANIFEST_NAME, "pending.")) and not path.name.endswith(_TRANSIENT):
            make_folder(copy / path.parent.relative_to(index), copy)
            with suppress(FileNotFoundError):  # a draft of the larger model
                _copy_file(path, copy / path.relative_to(index))
    replace_file(copy / MANIFEST_NAME, json.dumps(manifest | {"sources": list(entries.values())}).encode())


def _read_states(index: Path) -> tuple[dict[str, Any], dict[str, _SourceState]]:
    """The stored manifest, and the state of each source by its id."""
    while True:
        pending, manifest = read_pending(index), json.loads((index / MANIFEST_NAME).read_bytes())
        if pending == read_pending(index):
            entries = {entry["id"]: entry for entry in manifest["sources"]}
            return manifest, {key: _SourceState(entries.get(key), pending.get(key)) for key in entries | pending}


def _copy_source(index: Path, copy: Path, key: str) -> _SourceState:
    """Derived files never change, so each try copies only those that were published during the last."""
    folder, copied_folder = source_folder(index, key), source_folder(copy, key)
    for _ in range(_MAX_TRIES):
        if not (state := _state_of(index, key)).entry:
            return state
        make_folder(copied_folder, copy)
        names = set(_DERIVED_NAME.findall(json.dumps(state.entry)))
        with ExitStack() as stack:
            try:
                for name in names:
                    if not (copied_folder / name).exists():
                        _copy_file(folder / name, copied_folder / name)
                catalog = stack.enter_context(closing(_frozen_view(folder / CATALOG_NAME)))
            except FileNotFoundError as missing:
                if state == _state_of(index, key):
                    raise DamagedFileError(missing.filename) from None
                continue
            if state != _state_of(index, key):
                continue
            _copy_database(catalog, copied_folder / CATALOG_NAME)
        for path in copied_folder.glob(f"*{DERIVED_SUFFIX}"):
            if path.name not in names:
                path.unlink()
        for path in folder.glob("*.sqlite"):
            if path.name != CATALOG_NAME:
                with suppress(FileNotFoundError):
                    _copy_file(path, copied_folder / path.name)
        return state
    raise IndexBusyError(f"{folder} changes faster than it can be copied; try again when its crawl has ended")


def _state_of(index: Path, key: str) -> _SourceState:
    return _read_states(index)[1].get(key, _SourceState(None, None))


def _copy_file(path: Path, copy: Path) -> None:
    if path.suffix == ".sqlite":
        with closing(_frozen_view(path)) as db:
            return _copy_database(db, copy)
    # The time of a derived file vouches for its content.
    times = path.stat()
    make_file(copy, copy.parent)
    try:
        shutil.copyfile(path, copy)
    except FileNotFoundError:
        copy.unlink()
        raise
    return os.utime(copy, ns=(times.st_atime_ns, times.st_mtime_ns))


def _frozen_view(path: Path) -> sqlite3.Connection:
    """A connection that goes on seeing the database as it is now. It holds up no writer."""
    path.stat()  # SQLite would make a missing one.
    try:
        db = connect(path, seconds=_LOCK_SECONDS)
        db.execute("BEGIN").execute("SELECT count(*) FROM sqlite_master").fetchone()
    except sqlite3.DatabaseError as error:
        path.stat()
        raise StorageError(f"cannot read {path}: {error}; `scova status --verify` looks for damage") from None
    return db


def _copy_database(db: sqlite3.Connection, copy: Path) -> None:
    make_file(copy, copy.parent)
    with closing(sqlite3.connect(copy)) as copied:
        copied.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        db.backup(copied)


def _make_durable(draft: Path, target: Path) -> int:
    """Gives the size of all its files."""
    paths, size_bytes = list(draft.rglob("*")), 0
    adopt(paths, target)
    for path in paths:
        if path.is_dir():
            flush_folder(path)
        else:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
            size_bytes += path.stat().st_size
    return size_bytes

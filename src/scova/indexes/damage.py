"""Which of an index's files are damaged?"""

import sqlite3
from pathlib import Path

from scova.columns.files import verify_columns
from scova.errors import DamagedFileError, StorageError
from scova.store.catalog import Catalog
from scova.store.manifest import SourceEntry, read_manifest, source_folder

# These say nothing of the file's content, so they are no reason to remove a source.
_OUT_OF_REACH = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PERM)


def find_damage(index: Path, *, thorough: bool) -> list[str]:
    """A message for each. Unless `thorough`, it reads only the files touched since they were written."""
    manifest = read_manifest(index)
    messages = [message for entry in manifest.sources for message in _damage(index, entry, thorough)]
    # A writer may have replaced files meanwhile.
    return find_damage(index, thorough=thorough) if messages and read_manifest(index) != manifest else messages


def _damage(index: Path, entry: SourceEntry, thorough: bool) -> list[str]:
    folder, messages = source_folder(index, entry.id), []
    for name in entry.files:
        try:
            verify_columns(folder / name, thorough=thorough)
        except DamagedFileError as error:
            messages.append(str(error))
    try:
        with Catalog(folder) as catalog:
            verdict = "ok" if catalog.get("source") else "it has no settings"
            if thorough:
                verdict = catalog.db.execute("PRAGMA quick_check(1)").fetchone()[0]
    except (sqlite3.DatabaseError, StorageError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUT_OF_REACH:
            return [*messages, f"the catalog of {entry.location} cannot be read ({error}); check its permissions"]
        verdict = str(error)
    if verdict != "ok":
        messages.append(
            f"the catalog of {entry.location} is damaged ({verdict}); run `scova remove {entry.id}` and crawl it again"
        )
    return messages

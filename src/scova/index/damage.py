"""Which of an index's files and stored pages are damaged?"""

import hashlib
import sqlite3
from pathlib import Path

from scova.columns.files import verify_columns
from scova.errors import DamagedFileError, StorageError
from scova.store.catalogs.catalog import Catalog, storage_errors
from scova.store.catalogs.checksums import damaged_urls, damaged_withheld_urls
from scova.store.databases import check_sqlite, error_code, table_names
from scova.store.manifest import SourceEntry, source_folder
from scova.store.privacy.pending import stored_sources

# These say nothing of the file's content, so they are no reason to remove a source.
_OUT_OF_REACH = (
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
)


def find_damage(index: Path, *, thorough: bool) -> list[str]:
    """A message for each. Unless `thorough`, it reads only the files touched since they were written."""
    check_sqlite()
    sources = stored_sources(index)
    with storage_errors(index):
        messages = [message for entry in sources for message in _damage(index, entry, thorough)]
    # A writer may have replaced files meanwhile.
    return find_damage(index, thorough=thorough) if messages and stored_sources(index) != sources else messages


def catalog_damage(index: Path, entry: SourceEntry, *, thorough: bool) -> str | None:
    """What is wrong with a source's catalog as a whole. Raises SQLite's error if it is only out of reach."""
    try:
        with Catalog(source_folder(index, entry.id)) as catalog:
            verdict = "ok" if catalog.get("source") else "it has no settings"
            if thorough and verdict == "ok":
                verdict = catalog.db.execute("PRAGMA integrity_check(1)").fetchone()[0]
            if thorough and verdict == "ok" and not _are_file_entries_sound(catalog):
                return f"the stored file names of {entry.location} are damaged; crawl it again"
    except (sqlite3.DatabaseError, StorageError, ValueError) as error:
        if error_code(error) in _OUT_OF_REACH:
            raise
        verdict = str(error)
    if verdict == "ok":
        return None
    return f"the catalog of {entry.location} is damaged ({verdict}); run `scova remove {entry.id}` and crawl it again"


def page_damage(index: Path, entry: SourceEntry) -> list[str]:
    """A message for each stored page of a source that fails its checksum."""
    with Catalog(source_folder(index, entry.id)) as catalog:
        urls = [*damaged_urls(catalog.db), *damaged_withheld_urls(catalog.db)]
    return [f"the stored copy of {url} is damaged; `scova crawl` gets it again" for url in urls]


def _damage(index: Path, entry: SourceEntry, thorough: bool) -> list[str]:
    folder, messages = source_folder(index, entry.id), []
    for name in entry.files:
        try:
            verify_columns(folder / name, thorough=thorough)
        except DamagedFileError as error:
            messages.append(str(error))
    try:
        if damage := catalog_damage(index, entry, thorough=thorough):
            messages.append(damage)
        elif thorough:
            messages += page_damage(index, entry)
    except sqlite3.DatabaseError as error:
        messages.append(f"the catalog of {entry.location} cannot be read ({error}); check its permissions")
    return messages


def _are_file_entries_sound(catalog: Catalog) -> bool:
    if "entry_chunks" not in table_names(catalog.db):
        return True
    chunks = catalog.db.execute("SELECT digest, CAST(data AS BLOB) FROM entry_chunks")
    return all(hashlib.sha256(data).hexdigest() == digest for digest, data in chunks)

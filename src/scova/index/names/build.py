"""Which name tables does a source's catalog call for?

Tables are built one at a time from a bounded run of chunks, so memory does not grow with the source. A table's file
is named after what went into it, so one that is still right is never built again.
"""

import hashlib
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path

from scova.columns.files import verify_columns, write_columns
from scova.errors import DamagedFileError
from scova.index.names.table import build_table
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.entries import Chunk, EntryState, current_chunks, read_chunk
from scova.store.catalogs.entry_columns import Entries, EntryKind

TABLE_ENTRIES = 2_200_000
_TABLE_TEXT_BYTES = 96 << 20


def update_names(catalog: Catalog, folder: Path, current: Sequence[str], rebuild: bool = False) -> list[str]:
    """The files, in `folder`, of the source's name tables. Those in `current` are reused unless `rebuild` is set."""
    state, chunks = current_chunks(catalog)
    files: list[str] = []
    for run in _runs(chunks):
        ingredients = " ".join([state.base_url, state.codec, *(chunk.digest for chunk in run)])
        stem = f"names-{hashlib.sha256(ingredients.encode()).hexdigest()[:20]}-"
        built = [name for name in current if name.startswith(stem)]
        if rebuild or not built or not all(_is_sound(folder / name) for name in built):
            built = _write_tables(Entries.join([read_chunk(catalog, it) for it in run]), state, folder, stem)
        files += built
    return files


def _is_sound(path: Path) -> bool:
    try:
        verify_columns(path)
    except DamagedFileError:
        return False
    return True


def _runs(chunks: Sequence[Chunk]) -> Iterator[list[Chunk]]:
    run: list[Chunk] = []
    for chunk in chunks:
        entries, text_bytes = sum(it.count for it in run), sum(it.text_bytes for it in run)
        if run and (entries + chunk.count > TABLE_ENTRIES or text_bytes + chunk.text_bytes > _TABLE_TEXT_BYTES):
            yield run
            run = []
        run.append(chunk)
    if run:
        yield run


def _write_tables(entries: Entries, state: EntryState, folder: Path, stem: str) -> list[str]:
    """Few queries can match a page by its file name, so pages go where the others need not look."""
    is_page = entries.kind == EntryKind.PAGE
    files = []
    for wanted in (~is_page, is_page):
        if wanted.any():
            # A new name each time, since a search may have the old file open.
            files.append(f"{stem}{secrets.token_hex(4)}.columns")
            write_columns(folder / files[-1], build_table(entries.where(wanted), state.base_url, state.codec))
    return files

"""Which files of an index still hold some text, as it is or compressed?"""

import re
import sqlite3
from contextlib import closing, suppress

import zstandard

from scova.store.databases import table_names


def holders(index, word):
    """The names of the files that hold the word. `word` is in lower case, and its own stem."""
    files = (path for path in index.folder.rglob("*") if path.is_file())
    return sorted(path.name for path in files if any(word.encode() in it.lower() for it in _decoded(path)))


def _decoded(path):
    pieces = [path.read_bytes()]
    if path.suffix == ".sqlite":  # A long value is cut up among the file's pages.
        with closing(sqlite3.connect(path)) as db:
            rows = (row for table in table_names(db) for row in db.execute(f"SELECT * FROM {table}"))
            pieces += [value for row in rows for value in row if isinstance(value, bytes)]
    for piece in pieces:
        yield piece
        for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), piece):
            with suppress(zstandard.ZstdError):
                yield zstandard.ZstdDecompressor().decompressobj().decompress(memoryview(piece)[frame.start() :])

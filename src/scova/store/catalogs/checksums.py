"""Is a stored page still as it was written? Its checksum covers its body and every fact that never changes."""

import sqlite3
import zlib
from collections.abc import Iterator

from scova.store.databases import table_names

# A change to this needs a migration.
_FACTS = ("url", "url_key", "title", "media_type", "charset", "kind", "type", "size", "modified", "nosnippet")


def facts_sql(prefix: str = "") -> str:
    """The facts as one blob, which can be read even if they are no longer text. A prefix of `:` names parameters."""
    return "CAST({} AS BLOB)".format(" || char(10) || ".join(f"coalesce({prefix}{fact}, '')" for fact in _FACTS))


# The id, checksum, facts and compressed body.
CHECKED_ROWS = f"""SELECT id, checksum, {facts_sql()}, CAST(coalesce(zstd, '') AS BLOB)
                   FROM pages LEFT JOIN bodies USING (id)"""


def checksum_of(facts: bytes, zstd: bytes) -> int:
    return zlib.crc32(zstd, zlib.crc32(facts))


def damaged_urls(db: sqlite3.Connection) -> Iterator[str]:
    """Reads every stored page."""
    for page_id, checksum, facts, zstd in db.execute(CHECKED_ROWS):
        if checksum != checksum_of(facts, zstd):
            (url,) = db.execute("SELECT CAST(url AS BLOB) FROM pages WHERE id = ?", (page_id,)).fetchone()
            yield url.decode(errors="replace")


def damaged_withheld_urls(db: sqlite3.Connection) -> list[str]:
    if "withheld" not in table_names(db):
        return []
    rows = db.execute("SELECT url, checksum, CAST(facts AS BLOB), CAST(zstd AS BLOB) FROM withheld")
    return [url for url, checksum, facts, zstd in rows if checksum != checksum_of(facts, zstd)]

"""Is a stored page still as it was written? One checksum covers every fact that never changes, and one its body."""

import sqlite3
import zlib
from collections.abc import Iterator

from scova.store.catalogs.packs import Bodies
from scova.store.databases import table_names

# A change to this needs a migration.
_FACTS = ("url", "url_key", "title", "media_type", "charset", "kind", "type", "size", "modified", "nosnippet")


def facts_sql(prefix: str = "") -> str:
    """The facts as one blob, which can be read even if they are no longer text. A prefix of `:` names parameters."""
    return "CAST({} AS BLOB)".format(" || char(10) || ".join(f"coalesce({prefix}{fact}, '')" for fact in _FACTS))


def checksum_of(facts: bytes, zstd: bytes = b"") -> int:
    return zlib.crc32(zstd, zlib.crc32(facts))


def damaged_urls(db: sqlite3.Connection) -> Iterator[str]:
    """Reads every stored page."""
    in_damaged_packs = set(Bodies(db).damaged())
    query = f"SELECT id, pages.checksum, {facts_sql()}, bodies.id FROM pages LEFT JOIN bodies USING (id)"
    for page_id, checksum, facts, body_id in db.execute(query):
        if checksum != checksum_of(facts) or body_id is None or page_id in in_damaged_packs:
            (url,) = db.execute("SELECT CAST(url AS BLOB) FROM pages WHERE id = ?", (page_id,)).fetchone()
            yield url.decode(errors="replace")


def damaged_withheld_urls(db: sqlite3.Connection) -> list[str]:
    if "withheld" not in table_names(db):
        return []
    rows = db.execute("SELECT url, checksum, CAST(facts AS BLOB), CAST(zstd AS BLOB) FROM withheld")
    return [url for url, checksum, facts, zstd in rows if checksum != checksum_of(facts, zstd)]

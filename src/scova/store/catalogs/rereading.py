"""How is a stored page made to be fetched or read again by the next crawl, though it has not changed at its source?"""

import sqlite3
from collections.abc import Sequence

from scova.store.catalogs.checksums import damaged_urls, damaged_withheld_urls
from scova.store.databases import table_names
from scova.store.web.known_urls import Todo, UrlRole

# By the table in which a kind of source remembers what it has read.
_FORGETTING = [
    ("ledger", "UPDATE ledger SET stamp = '' WHERE key = text_key(?)"),
    ("web_urls", f"UPDATE web_urls SET todo = {Todo.REFETCH:d} WHERE url = ? AND role = {UrlRole.PAGE:d}"),
    (
        "web_urls",
        f"UPDATE web_urls SET todo = {Todo.DESCRIBE:d}, digest = NULL WHERE url = ? AND role = {UrlRole.FILE:d}",
    ),
]


def mark_to_reread(db: sqlite3.Connection, urls: Sequence[str]) -> None:
    """The pages stay until then, so nothing is lost if their source is down."""
    tables = table_names(db)
    for table, statement in _FORGETTING:
        if table in tables:
            db.executemany(statement, ((url,) for url in urls))


def mark_unread_files(db: sqlite3.Connection) -> None:
    """Those whose text is not stored, and those withheld, for when more or less may be read than before."""
    tables = table_names(db)
    if "ledger" in tables:
        db.execute("UPDATE ledger SET stamp = '' WHERE state IN ('name-only', 'unreadable')")
    if "web_urls" in tables:
        roles = f"{UrlRole.FILE:d}, {UrlRole.WITHHELD:d}"
        db.execute(f"UPDATE web_urls SET todo = {Todo.REFETCH:d} WHERE role IN ({roles})")


def reread_damaged(db: sqlite3.Connection) -> list[str]:
    """Mark the pages that fail their checksums. Gives a warning if there are any."""
    for url in damaged_withheld_urls(db):  # It is read from its source when that opens it again.
        db.execute("DELETE FROM withheld WHERE url = ?", (url,))
    if not (urls := list(damaged_urls(db))):
        return []
    mark_to_reread(db, urls)
    others = f" and of {len(urls) - 1:,} more" if len(urls) > 1 else ""
    return [f"the stored copy of {urls[0]}{others} was damaged, so it was asked for again"]

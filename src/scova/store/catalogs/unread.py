"""Which parts of the stored documents were not read, and what has OCR found in their scans?

OCR's text is kept by the digest of the scanned file, so a file that is moved, copied or touched is not read again.
"""

import sqlite3
import time
from collections.abc import Sequence

from scova.pages.documents.choice import OCR_HINT
from scova.pages.documents.findings import SCAN, UNREADABLE, Scan, UnreadPart
from scova.store.databases import table_names

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS unread_parts (url, part, reason, detail, PRIMARY KEY (url, part)) WITHOUT ROWID",
    """CREATE TABLE IF NOT EXISTS scans (
        url, part, digest, page, file, is_read, PRIMARY KEY (url, part, page)) WITHOUT ROWID""",
    "CREATE TABLE IF NOT EXISTS scan_texts (digest, page, languages, text, error, PRIMARY KEY (digest, page))",
)
_LOG = "INSERT OR IGNORE INTO log SELECT url || CASE part WHEN '' THEN '' ELSE '#' || part END"
_HOLDER = "CASE part WHEN '' THEN NULL ELSE url END"  # It is logged as the referrer of its parts.
# A page's URL has a fragment too, where a script makes that a page of its own.
_IS_OF_A_PART = """instr(url, referrer || '#') = 1
    AND NOT EXISTS (SELECT 1 FROM pages WHERE url = log.referrer AND kind = 'page')"""
_IS_SHOWN = "url IN (SELECT url FROM pages)"


class UnreadParts:
    """Lives in a source's catalog, beside its pages."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for statement in _SCHEMA:
            db.execute(statement)

    def put(self, url: str, unread: Sequence[UnreadPart], scans: Sequence[Scan]) -> None:
        """In place of what was known of this document."""
        self._db.execute("DELETE FROM unread_parts WHERE url = ?", (url,))
        self._db.execute("DELETE FROM scans WHERE url = ?", (url,))
        if unread or scans:
            self._db.executemany("REPLACE INTO unread_parts VALUES (?, ?, ?, ?)", [(url, *it) for it in unread])
            self._db.executemany("REPLACE INTO scans VALUES (?, ?, ?, ?, ?, ?)", [(url, *it) for it in scans])

    def urls_with_scans(self) -> list[str]:
        return [url for (url,) in self._db.execute("SELECT DISTINCT url FROM scans")]

    def waiting_scans(self) -> dict[str, list[Scan]]:
        """By the URL of each searchable document that has some."""
        waiting: dict[str, list[Scan]] = {}
        query = f"SELECT url, part, digest, page, file FROM scans WHERE NOT is_read AND {_IS_SHOWN}"
        for url, *scan in self._db.execute(query):
            waiting.setdefault(url, []).append(Scan(*scan))
        return waiting

    def restate(self, url: str, scans: Sequence[Scan]) -> None:
        self._db.executemany("REPLACE INTO scans VALUES (?, ?, ?, ?, ?, ?)", [(url, *it) for it in scans])

    def text_of(self, scan: Scan, languages: str) -> str | None:
        """None if OCR has not been tried on it in these languages."""
        query = "SELECT text FROM scan_texts WHERE digest = ? AND page = ? AND languages = ?"
        row = self._db.execute(query, (scan.digest, scan.page, languages)).fetchone()
        return row[0] if row else None

    def put_text(self, scan: Scan, languages: str, text: str, error: str = "") -> None:
        row = (scan.digest, scan.page, languages, text, error)
        self._db.execute("REPLACE INTO scan_texts VALUES (?, ?, ?, ?, ?)", row)

    def forget_failures(self) -> list[str]:
        """Of OCR. Gives the URLs of their documents."""
        query = "SELECT DISTINCT url FROM scans JOIN scan_texts USING (digest, page) WHERE error != ''"
        urls = [url for (url,) in self._db.execute(query)]
        self._db.execute("DELETE FROM scan_texts WHERE error != ''")
        return urls

    def write_log(self, *, has_ocr: bool) -> None:
        """Bring the log up to date, and forget what belonged to documents that are gone."""
        db, now = self._db, time.time()
        is_gone = "NOT EXISTS (SELECT 1 FROM pages WHERE url = own.url AND kind != 'page')"
        if "withheld" in table_names(db):
            is_gone += " AND NOT EXISTS (SELECT 1 FROM withheld WHERE url = own.url)"
        db.execute(f"DELETE FROM unread_parts AS own WHERE {is_gone}")
        db.execute(f"DELETE FROM scans AS own WHERE {is_gone}")
        db.execute("DELETE FROM scan_texts WHERE digest NOT IN (SELECT digest FROM scans)")
        db.execute(f"DELETE FROM log WHERE reason = ? OR ({_IS_OF_A_PART})", (SCAN,))
        db.execute(f"{_LOG}, reason, detail, {_HOLDER}, ? FROM unread_parts WHERE {_IS_SHOWN}", (now,))
        failed = f"scans JOIN scan_texts USING (digest, page) WHERE is_read AND error != '' AND {_IS_SHOWN}"
        db.execute(f"{_LOG}, ?, error, {_HOLDER}, ? FROM {failed}", (UNREADABLE, now))
        pages = "CASE count(*) WHEN 1 THEN 'a page of it is a scan; ' ELSE count(*) || ' of its pages are scans; ' END"
        db.execute(
            f"{_LOG}, ?, {pages} || ?, {_HOLDER}, ? FROM scans WHERE NOT is_read AND {_IS_SHOWN} GROUP BY url, part",
            (SCAN, "it waits for OCR, which the next crawl goes on with" if has_ocr else OCR_HINT, now),
        )

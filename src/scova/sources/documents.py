"""Which stored documents must be read again though they have not changed, and how do scans get their text?"""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scova.indexing.fetched import Fetched
from scova.pages.documents import kinds
from scova.pages.documents.choice import ReadingChoice
from scova.pages.documents.findings import SCAN_PLACEHOLDER, Scan
from scova.pages.documents.writer import paragraphs_html
from scova.store.catalogs.catalog import Catalog
from scova.store.catalogs.rereading import mark_to_reread, mark_unread_files
from scova.store.catalogs.unread import UnreadParts

# Add one when a reader learns to get more from files, or a new format is read.
READERS_VERSION = 1

# Every version of the readers gets the same text from these.
_PLAIN = {kinds.PLAIN_TEXT, kinds.MARKDOWN}
# No setting changes the text of these, but for their scans.
_SELF_CONTAINED = _PLAIN | {kinds.PDF, kinds.DOCX, kinds.XLSX, kinds.PPTX, kinds.ODT, kinds.ODS, kinds.ODP, kinds.ODG}
_SELF_CONTAINED |= {kinds.DOC, kinds.XLS, kinds.PPT, kinds.RTF, kinds.EPUB, kinds.CSV, kinds.NOTEBOOK}


def scan_folder(catalog: Catalog) -> Path:
    """Where copies of scans that are not on a disk wait for OCR."""
    return catalog.path.with_name("scans")


def plan_rereading(catalog: Catalog, choice: ReadingChoice, *, force: bool, reads_here: bool = True) -> None:
    """Call this before a whole source is collected. Raises SourceError if OCR is to run here and is not installed."""
    if choice.ocr and reads_here:
        from scova.pages.documents.ocr import check_tesseract

        check_tesseract(choice.ocr)
    parts, now = UnreadParts(catalog.db), [READERS_VERSION, sorted(choice.also_read), choice.ocr]
    if (before := catalog.get("readers", [0, [], None])) != now:
        same = _SELF_CONTAINED if before[0] == READERS_VERSION else _PLAIN
        rows = catalog.db.execute("SELECT url, kind, media_type FROM pages WHERE kind != 'page'").fetchall()
        mark_to_reread(catalog.db, [url for url, kind, media_type in rows if kind == "file" or media_type not in same])
        mark_unread_files(catalog.db)
        if choice.ocr not in (None, before[2]):
            mark_to_reread(catalog.db, parts.urls_with_scans())
        catalog.set("readers", now)
    if not choice.ocr:
        return shutil.rmtree(scan_folder(catalog), ignore_errors=True)
    lost = [url for url, scans in parts.waiting_scans().items() if not all(os.path.exists(it.file) for it in scans)]
    return mark_to_reread(catalog.db, lost + (parts.forget_failures() if force else []))


def with_scan_texts(document: Fetched, scans: Sequence[Scan], parts: UnreadParts, languages: str) -> Fetched:
    """The converted document, with the text of each of these scans that OCR has already read."""
    texts = {scan.placeholder.encode(): parts.text_of(scan, languages) for scan in scans}
    body = SCAN_PLACEHOLDER.sub(
        lambda found: found[0] if (text := texts.get(found[0])) is None else paragraphs_html(text).encode(),
        document.read(),
    )
    marked = (scan._replace(is_read=texts[scan.placeholder.encode()] is not None) for scan in scans)
    return replace(document, body=body, scans=tuple(marked))

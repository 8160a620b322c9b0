"""What is learned from reading a document, beside its text? Which parts were not read, and which pages are scans."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scova.pages.documents.choice import ReadingChoice

# Reasons, as `scova log` shows them.
NAME_ONLY, TOO_LARGE, UNREADABLE, PASSWORD, SCAN = "name-only", "too-large", "unreadable", "password", "scan"

SCAN_PLACEHOLDER = re.compile(rb"<!--scan \w+ \d+-->")

_MIN_FREE_BYTES = 1 << 30


class UnreadPart(NamedTuple):
    """`part` is a member's path, and empty for the document itself."""

    part: str
    reason: str
    detail: str


class Scan(NamedTuple):
    """A page of the PDF or image that has this digest. `file` is where that waits for OCR; empty if nowhere."""

    part: str
    digest: str
    page: int
    file: str = ""
    is_read: bool = False

    @property
    def placeholder(self) -> str:
        return f"<!--scan {self.digest} {self.page}-->"


def scan_digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]


@dataclass
class Findings:
    """One document and all the files inside it share this, and so share its limits.

    `own_file` is the document's path, if it is on a disk. Other scans go to `keep_scan`, which works as `copy_scan`.
    """

    choice: ReadingChoice = field(default_factory=ReadingChoice)
    keep_scan: Callable[[bytes, str], str] | None = None
    own_file: str = ""
    unread: list[UnreadPart] = field(default_factory=list)
    scans: list[Scan] = field(default_factory=list)
    members: int = 0
    inflated_bytes: int = 0
    started: float = field(default_factory=time.monotonic)
    _last_scanned: bytes | None = None

    def note_unread(self, part: str, reason: str, detail: str) -> None:
        self.unread.append(UnreadPart(_storable(part), reason, _storable(detail)))

    def add_scan(self, part: str, body: bytes, page: int) -> Scan:
        if body is self._last_scanned:
            scan = self.scans[-1]._replace(part=_storable(part), page=page)
        else:
            digest = scan_digest(body)
            scan = Scan(_storable(part), digest, page, (not part and self.own_file) or self._copy(body, digest))
        self._last_scanned = body
        self.scans.append(scan)
        return scan

    def _copy(self, body: bytes, digest: str) -> str:
        return self.keep_scan(body, digest) if self.keep_scan else ""


def copy_scan(folder: Path, body: bytes, digest: str) -> str:
    """Gives the copy's path. Where the disk is short of room there is none, and the scan is left for a later crawl."""
    if shutil.disk_usage(folder).free < _MIN_FREE_BYTES + len(body):
        return ""
    path, draft = folder / digest, folder / f"{digest}.{os.urandom(4).hex()}"
    with suppress(OSError):
        if not path.exists():
            draft.write_bytes(body)
            draft.replace(path)
        return str(path)
    return ""


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()

"""How is the HTML of stored pages compressed?

Pages that were read together share a pack: one zstd frame of their HTML, end to end. Pages of one site have much in
common, so that is smaller and quicker than a frame for each, even with a trained dictionary. And unlike a dictionary,
a pack holds nothing of a page once it has been made again without it.
"""

import math
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import zstandard

# Of HTML. Reading one page decodes its whole pack, in about a millisecond.
PACK_BYTES = 2 << 20
_LEVEL = 3
_KEPT_PACKS = 4

# A body's checksum covers its row and all of its pack. An id is never used twice, so a reader may keep a pack.
PACK_SCHEMA = (
    "CREATE TABLE packs (id INTEGER PRIMARY KEY AUTOINCREMENT, size INTEGER NOT NULL, zstd BLOB NOT NULL)",
    "CREATE TABLE bodies (id INTEGER PRIMARY KEY, pack INTEGER, start INTEGER, length INTEGER, checksum INTEGER)",
    "CREATE INDEX bodies_by_pack ON bodies (pack, length)",
)


class Pack:
    def __init__(self, zstd: bytes) -> None:
        self.zstd = zstd

    def __reduce__(self) -> tuple[Any, ...]:
        return Pack, (self.zstd,)

    @cached_property
    def html(self) -> bytes:
        return zstandard.decompress(self.zstd)

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(self.zstd)


class Packed(NamedTuple):
    """One page's HTML."""

    pack: Pack
    start: int
    length: int

    def read(self) -> bytes:
        return self.pack.html[self.start : self.start + self.length]

    def checksum(self, page_id: int) -> int:
        return zlib.crc32(repr((page_id, self.start, self.length)).encode(), self.pack.checksum)


def pack_bodies(bodies: Sequence[bytes], pack_bytes: int = PACK_BYTES) -> list[Packed]:
    """In as few packs of about equal size as will hold them."""
    total = sum(map(len, bodies))
    packed: list[Packed] = []
    for run in _runs(bodies, total / (math.ceil(total / pack_bytes) or 1)):
        pack, start = Pack(zstandard.compress(b"".join(run), _LEVEL)), 0
        for body in run:
            packed.append(Packed(pack, start, len(body)))
            start += len(body)
    return packed


def _runs(bodies: Sequence[bytes], bytes_each: float) -> Iterator[Sequence[bytes]]:
    first = filled = 0
    for end, body in enumerate(bodies, 1):
        filled += len(body)
        if filled >= bytes_each or end == len(bodies):
            yield bodies[first:end]
            first, filled = end, 0


class Bodies:
    """The packs of one catalog, and each page's place in them."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._recent: dict[int, Pack] = {}  # by id, those last read or stored

    def put(self, page_id: int, body: Packed) -> None:
        """Give the pages of a pack one after another, so that it is stored once."""
        pack = body.pack
        pack_id = next((key for key, known in self._recent.items() if known is pack), None)
        if pack_id is None:
            row = zstandard.frame_content_size(pack.zstd), pack.zstd
            pack_id = self._db.execute("INSERT INTO packs VALUES (NULL, ?, ?)", row).lastrowid or 0
        self._remember(pack_id, pack)
        place = page_id, pack_id, body.start, body.length, body.checksum(page_id)
        self._db.execute("REPLACE INTO bodies VALUES (?, ?, ?, ?, ?)", place)

    def get(self, page_id: int) -> Packed | None:
        """None if it is damaged."""
        # One statement, since another process may move the page to a new pack at any moment.
        query = f"""SELECT pack, start, length, checksum, CASE WHEN pack NOT IN ({", ".join("?" * len(self._recent))})
                    THEN (SELECT CAST(zstd AS BLOB) FROM packs WHERE packs.id = pack) END FROM bodies WHERE id = ?"""
        if not (row := self._db.execute(query, (*self._recent, page_id)).fetchone()):
            return None
        pack_id, start, length, checksum, zstd = row
        if pack_id not in self._recent:
            self._remember(pack_id, Pack(zstd or b""))
        body = Packed(self._recent[pack_id], start, length)
        return body if body.checksum(page_id) == checksum else None

    def damaged(self) -> Iterator[int]:
        """The ids of the pages that `get` would not give. It reads every pack, but decodes none."""
        query = "SELECT id, pack, start, length, checksum FROM bodies ORDER BY pack"
        for pack_id, rows in groupby(self._db.execute(query), itemgetter(1)):
            found = self._db.execute("SELECT CAST(zstd AS BLOB) FROM packs WHERE id = ?", (pack_id,)).fetchone()
            pack = Pack((found and found[0]) or b"")
            for page_id, _, start, length, checksum in rows:
                if Packed(pack, start, length).checksum(page_id) != checksum:
                    yield page_id

    def delete_packs(self, pack_ids: Sequence[int]) -> None:
        """A page that is still in one of them counts as damaged."""
        self._db.executemany("DELETE FROM packs WHERE id = ?", ((it,) for it in pack_ids))
        self._recent = {}

    def _remember(self, pack_id: int, pack: Pack) -> None:
        self._recent.pop(pack_id, None)
        self._recent[pack_id] = pack
        if len(self._recent) > _KEPT_PACKS:
            del self._recent[next(iter(self._recent))]

"""What does this response's body inflate to, and did all of it arrive within the bounds?"""

import zlib

from scova.crawl.web.outcomes import Reason, Skipped

GZIP_MAGIC = b"\x1f\x8b"

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class BadBody(Exception):
    def __init__(self, reason: Reason, detail: str) -> None:
        self.skipped = Skipped(reason, detail)


class Body:
    """Takes a body piece by piece, and never holds more than `max_bytes` of it. Raises BadBody.

    With `may_cut`, a longer body is cut at the limit instead of refused.
    """

    __slots__ = ("_coding", "_inflater", "_max_bytes", "_may_cut", "_pieces", "_size")

    def __init__(self, content_encoding: str, max_bytes: int, *, may_cut: bool = False) -> None:
        self._coding = content_encoding.strip().lower()
        if self._coding in ("br", "zstd", "compress") or "," in self._coding:
            raise BadBody(Reason.UNREADABLE, f"sent with Content-Encoding {self._coding!r}, which was not asked for")
        if self._coding not in ("gzip", "x-gzip", "deflate"):
            self._coding = ""  # like browsers, pass over slips such as "utf-8" and "none"
        self._max_bytes, self._may_cut = max_bytes, may_cut
        self._inflater: zlib._Decompress | None = None
        self._pieces: list[bytes] = []
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size > self._max_bytes

    def add(self, data: bytes) -> None:
        if not self._coding:
            self._keep(data)
        while self._coding and data and not self.is_full:
            if self._inflater and self._inflater.eof and not GZIP_MAGIC.startswith(data[:2]):
                return  # padding after the last gzip member
            if self._inflater is None or self._inflater.eof:
                is_bare = self._coding == "deflate" and data[0] & 0x0F != 8
                self._inflater = zlib.decompressobj(-zlib.MAX_WBITS if is_bare else _GZIP_OR_ZLIB)
            try:
                self._keep(self._inflater.decompress(data, self._max_bytes + 1 - self._size))
            except zlib.error:
                raise BadBody(Reason.CUT_SHORT, f"its {self._coding} data is damaged") from None
            data = self._inflater.unused_data

    def whole(self) -> bytes:
        if self._inflater and not self._inflater.eof and not self.is_full:
            raise BadBody(Reason.CUT_SHORT, f"its {self._coding} data stops before the end")
        return b"".join(self._pieces)[: self._max_bytes]

    def _keep(self, data: bytes) -> None:
        self._size += len(data)
        if self.is_full and not self._may_cut:
            raise too_large(self._max_bytes)
        self._pieces.append(data)


def too_large(max_bytes: int) -> BadBody:
    return BadBody(Reason.TOO_LARGE, f"over {max_bytes:,} bytes")

"""What does this response's body inflate to, and did all of it arrive within the bounds?"""

import tempfile
import zlib
from contextlib import suppress
from typing import IO, Self

from scova.sources.outcomes import Reason, Skipped

GZIP_MAGIC = b"\x1f\x8b"

MAX_BYTES_IN_MEMORY = 2 << 20

_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


class BadBody(Exception):
    def __init__(self, reason: Reason, detail: str) -> None:
        self.skipped = Skipped(reason, detail)


class ResponseBody:
    """Takes a body piece by piece, and never holds more than `max_bytes` of it. Raises BadBody.

    With `may_cut`, a longer body is cut at the limit instead of refused. A large one waits in a temporary file until
    `whole` is called, since every connection may be bringing one; use it as a context manager.
    """

    __slots__ = ("_coding", "_file", "_inflater", "_may_cut", "_pieces", "_size", "max_bytes")

    def __init__(self, content_encoding: str, max_bytes: int, *, may_cut: bool = False) -> None:
        self._coding = content_encoding.strip().lower()
        if self._coding in ("br", "zstd", "compress") or "," in self._coding:
            raise BadBody(Reason.UNREADABLE, f"sent with Content-Encoding {self._coding!r}, which was not asked for")
        if self._coding not in ("gzip", "x-gzip", "deflate"):
            self._coding = ""  # like browsers, pass over slips such as "utf-8" and "none"
        self.max_bytes, self._may_cut = max_bytes, may_cut
        self._inflater: zlib._Decompress | None = None
        self._pieces: list[bytes] = []
        self._file: IO[bytes] | None = None
        self._size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._pieces.clear()
        if self._file:
            with suppress(OSError):  # what a full disk refused is tried once more
                self._file.close()

    @property
    def is_on_disk(self) -> bool:
        return self._file is not None

    @property
    def is_full(self) -> bool:
        return self._size > self.max_bytes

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
                self._keep(self._inflater.decompress(data, self.max_bytes + 1 - self._size))
            except zlib.error:
                raise BadBody(Reason.CUT_SHORT, f"its {self._coding} data is damaged") from None
            data = self._inflater.unused_data

    def whole(self) -> bytes:
        if self._inflater and not self._inflater.eof and not self.is_full:
            raise BadBody(Reason.CUT_SHORT, f"its {self._coding} data stops before the end")
        if not self._file:
            return b"".join(self._pieces)[: self.max_bytes]
        self._file.seek(0)
        return self._file.read(min(self._size, self.max_bytes))

    def _keep(self, data: bytes) -> None:
        self._size += len(data)
        if self.is_full and not self._may_cut:
            raise too_large(self.max_bytes)
        self._pieces.append(data)
        if self._size > MAX_BYTES_IN_MEMORY:
            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                self._file.writelines(self._pieces)
                self._file.flush()
            except OSError as error:
                raise BadBody(Reason.UNREADABLE, f"the temporary folder cannot hold it: {error.strerror}") from None
            self._pieces.clear()


def too_large(max_bytes: int) -> BadBody:
    return BadBody(Reason.TOO_LARGE, f"over {max_bytes:,} bytes; raise --max-body-bytes to read it")

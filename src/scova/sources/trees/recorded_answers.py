"""What HTTP answer does this record of an archive hold?"""

import http.client
import io
import re
import zlib
from typing import Any, BinaryIO, cast

from fastwarc.warc import WarcRecord, WarcRecordType

from scova.sources.outcomes import Reason
from scova.sources.web.http.body import BadBody, ResponseBody

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,15})[ \t]*(?:;[^\r\n]*)?\r?\n")
_PLAIN_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[!?A-Za-z]|%PDF-|PK\x03\x04)")
_PIECE_BYTES = 1 << 20


class _Recording:
    """Stands in for the socket that an HTTPResponse reads from."""

    def __init__(self, data: bytes) -> None:
        self.file = io.BytesIO(data)

    def makefile(self, mode: str) -> BinaryIO:
        return self.file


def recorded_answer(record: WarcRecord, data: bytes) -> http.client.HTTPResponse:
    """`data` is the record's content, or its start. Raises HTTPException."""
    if record.record_type == WarcRecordType.resource:
        data = f"HTTP/1.1 200 OK\r\nContent-Type: {record.headers.get('Content-Type') or ''}\r\n\r\n".encode() + data
    elif data.startswith((b"HTTP/2", b"HTTP/3")):  # Browser-based archivers name the protocol that was really used.
        data = b"HTTP/1.1 " + data.partition(b" ")[2]
    recording = _Recording(data)
    response = http.client.HTTPResponse(cast(Any, recording))
    response.begin()
    # Many archivers store the body decoded, under the headers that it was sent with.
    start = recording.file.tell()
    if response.chunked and start < len(data):
        if (payload := _first_chunk(data, start)) is None:
            response.chunked, response.length = False, None
        start = payload or start
    if _is_decoded(response.getheader("Content-Encoding", ""), data[start : start + 256]):
        del response.headers["Content-Encoding"]
        if response.length is not None and response.length < len(data) - start:
            response.length = None
        elif response.length and len(data) >= record.content_length:  # compression makes a short body longer
            response.length = len(data) - start
    return response


def _first_chunk(data: bytes, start: int) -> int | None:
    """Where its bytes begin, or None if no chunk is at `start`."""
    if not (size := _CHUNK_SIZE.match(data, start)):
        return None
    end = size.end() + int(size[1], 16)
    is_closed = data[end : end + 1] in (b"\r", b"\n") or (end >= len(data) and size[0].endswith(b"\r\n"))
    return size.end() if is_closed else None


def _is_decoded(content_encoding: str, start: bytes) -> bool:
    coding = content_encoding.strip().lower()
    if coding not in ("gzip", "x-gzip"):
        return coding in ("deflate", "br", "zstd") and bool(_PLAIN_START.match(start))
    try:
        zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(start[:2])
    except zlib.error:
        return True
    return False


def is_cut_short(record: WarcRecord, start: bytes, response: http.client.HTTPResponse) -> bool:
    """The answer to a HEAD request looks the same."""
    head = _END_OF_HEAD.search(start)
    least_body_bytes = 1 if response.chunked else response.length or 0
    return "WARC-Truncated" in record.headers or record.content_length - (head.end() if head else 0) < least_body_bytes


def header_text(response: http.client.HTTPResponse, name: str) -> str:
    """As UTF-8, which is how a crawl reads it too. The library gives Latin-1."""
    return response.getheader(name, "").encode("latin-1", "replace").decode(errors="surrogateescape")


def body_of(response: http.client.HTTPResponse, max_bytes: int) -> bytes:
    """Raises BadBody."""
    with ResponseBody(response.getheader("Content-Encoding", ""), max_bytes) as body:
        try:
            while piece := response.read(_PIECE_BYTES):
                body.add(piece)
        except http.client.HTTPException:
            raise BadBody(Reason.CUT_SHORT, "its chunks are damaged or incomplete") from None
        return body.whole()

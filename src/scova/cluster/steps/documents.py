"""How are documents turned into HTML on a cluster? Their scans come back, and wait for OCR on the caller."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scova.cluster.worker.outpost import Bench
from scova.indexing.converting import Conversion
from scova.indexing.fetched import Fetched, Unreadable
from scova.pages.documents.findings import scan_digest
from scova.pages.documents.writer import Share

if TYPE_CHECKING:
    from scova.cluster.steps.sender import Sender

Converted = list[Fetched | Unreadable]


async def with_bodies(batch: Sequence[Fetched]) -> Sequence[Fetched]:
    """A path means nothing on another machine. Raises OSError, as a reader would."""
    if all(isinstance(it.body, bytes) for it in batch):
        return batch
    return await asyncio.to_thread(lambda: [replace(it, body=it.read()) for it in batch])


async def send_group(sender: "Sender", conversion: Conversion, documents: Sequence[Fetched]) -> Converted:
    return await _send(sender, conversion, documents, None)


async def send_share(sender: "Sender", conversion: Conversion, document: Fetched, share: Share) -> Any:
    return (await _send(sender, conversion, [document], share))[0]


async def _send(
    sender: "Sender", conversion: Conversion, documents: Sequence[Fetched], share: Share | None
) -> Converted:
    async with sender.turn("documents"):
        loaded = await with_bodies(documents)
        converted, inner = await sender.perform(_convert, conversion, loaded, share)
    return [
        await asyncio.to_thread(_with_scan_files, it, document, own.read(), inner, conversion.keep_scan)
        if isinstance(it, Fetched) and it.scans
        else it
        for it, document, own in zip(converted, documents, loaded, strict=True)
    ]


def _convert(
    bench: Bench, conversion: Conversion, documents: Sequence[Fetched], share: Share | None
) -> tuple[Converted, dict[str, bytes]]:
    """The second has the scanned files that lay inside the documents, by digest."""
    inner: dict[str, bytes] = {}

    def keep_scan(body: bytes, digest: str) -> str:
        if all(body != it.body for it in documents):
            inner[digest] = body
        return ""

    own = replace(conversion, keep_scan=conversion.keep_scan and keep_scan)
    return [own.of_share(documents[0], share)] if share else own.of_group(documents), inner


def _with_scan_files(
    converted: Fetched,
    document: Fetched,
    body: bytes,
    inner: dict[str, bytes],
    keep: Callable[[bytes, str], str] | None,
) -> Fetched:
    own_digest, files = scan_digest(body), dict[str, str]()
    if not isinstance(document.body, bytes):
        files[own_digest] = document.body
    for digest in {scan.digest for scan in converted.scans} - files.keys():
        scanned = body if digest == own_digest else inner.get(digest)
        files[digest] = keep(scanned, digest) if keep and scanned else ""
    return replace(converted, scans=tuple(scan._replace(file=files[scan.digest]) for scan in converted.scans))

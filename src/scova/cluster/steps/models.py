"""How are scans read, and the larger model's vectors made, on a cluster?"""

import asyncio
from pathlib import Path

from scova.cluster.steps.sender import Lacking, Sender
from scova.cluster.worker.entry import PIECE_BYTES
from scova.cluster.worker.outpost import Bench
from scova.columns.types import Ints
from scova.indexing.model_vectors import encode
from scova.pages.documents.ocr import recognise_in


async def send_scan(sender: Sender, file: str, digest: str, page: int, languages: str) -> str | None:
    """A small file travels with each of its pages."""

    def read() -> bytes:
        try:
            return Path(file).read_bytes()
        except OSError:
            return b""

    if await asyncio.to_thread(_size, file) <= PIECE_BYTES:
        return await sender.perform(_recognise, await asyncio.to_thread(read), digest, page, languages)
    return await sender.perform_with_file(digest, read, _recognise, None, digest, page, languages, is_lasting=False)


def _size(file: str) -> int:
    try:
        return Path(file).stat().st_size
    except OSError:
        return 0


def _recognise(bench: Bench, body: bytes | None, digest: str, page: int, languages: str) -> str | Lacking | None:
    body = bench.taken.get(digest, body)
    return Lacking(bench.machine) if body is None else recognise_in(body, digest, page, languages)


async def send_texts(sender: Sender, model: Path, texts: list[str]) -> Ints:
    """A worker keeps the model, whose name holds its digest, for later crawls."""
    return await sender.perform_with_file(model.name, model.read_bytes, _encode, model.name, texts, is_lasting=True)


def _encode(bench: Bench, name: str, texts: list[str]) -> Ints | Lacking:
    return encode(model, texts, threads=1) if (model := bench.folder / name).exists() else Lacking(bench.machine)

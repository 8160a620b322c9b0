"""How does a segment get the larger model's vectors? A worker reads only the texts that the cache has not met."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scova.columns.checked import Checked
from scova.columns.types import Ints
from scova.cores import usable_cores
from scova.index.meaning.vectors import Vectors, page_sums
from scova.index.segment import Segment
from scova.indexing.chunk_texts import ChunkTexts
from scova.processes.tasks import all_of
from scova.processes.workers import Workers
from scova.store.catalogs.vector_cache import VectorCache
from scova.store.databases import text_key
from scova.text.word_vectors import packed

# Under a second's work, which is all that a kill can lose.
_TEXTS_PER_CORE, _TEXTS_PER_CLUSTER_TASK = 16, 32
# A run of known texts must not keep the loop from showing progress, or from stopping.
_CHUNKS_PER_TURN = 2000


class _Chunk(NamedTuple):
    number: int
    page: int
    key: int
    text: str


def page_keys(segment: Segment) -> Ints:
    """What the cache calls each page."""
    return segment.facts.url_key.view(np.int64)


def encode(model: Path, texts: list[str], threads: int | None = None) -> Ints:
    """On all cores, unless told. Threads share the model, which would cost a process for each core up to 400 MB."""
    from scova.meaning.encoder import encoder_of

    with ThreadPoolExecutor(threads or usable_cores()) as pool:
        return packed(np.array([*pool.map(encoder_of(model).passage, texts)]))


async def build_vectors(
    segment: Segment,
    model: Path,
    dimensions: int,
    cache: VectorCache,
    workers: Workers,
    advance: Callable[[int, int], None],
) -> Vectors:
    """A dead page gets zeros. `advance` is told how many more chunks are done, and how many of those were read.

    It may raise to end the work, and what was read by then stays in the cache.
    """
    texts = ChunkTexts(segment)
    rows = np.zeros((len(texts), dimensions), np.int8)
    chunks = _live_chunks(segment, texts, cache)
    task_size = _TEXTS_PER_CLUSTER_TASK if workers.is_cluster else _TEXTS_PER_CORE * usable_cores()

    async def work() -> None:
        while True:
            met, unread = 0, list[_Chunk]()
            for met, chunk in enumerate(islice(chunks, _CHUNKS_PER_TURN), 1):  # noqa: B007
                if known := cache.take(chunk.page, chunk.key):
                    rows[chunk.number] = np.frombuffer(known, np.int8)
                    continue
                unread.append(chunk)
                if len(unread) == task_size:
                    break
            if not met:
                return
            if unread:
                read = await workers.run(encode, model, [chunk.text for chunk in unread])
                for chunk, row in zip(unread, read, strict=True):
                    rows[chunk.number] = row
                    cache.add(chunk.page, chunk.key, row.tobytes())
            cache.commit()
            advance(met, len(unread))
            await asyncio.sleep(0)

    await all_of(work() for _ in range(2 * workers.count))  # One finds texts while a worker reads another's.
    cache.commit()
    return Vectors(Checked(rows), Checked(packed(page_sums(rows.astype(np.float16), texts.page_chunks))))


def live_chunk_count(segment: Segment) -> int:
    counts = np.diff(segment.meaning.page_chunks)
    return int(counts.sum() if segment.live is None else counts[segment.live].sum())


def _live_chunks(segment: Segment, texts: ChunkTexts, cache: VectorCache) -> Iterator[_Chunk]:
    """On the way, the cache forgets what these pages no longer say."""
    keys = page_keys(segment).tolist()
    for page, (start, end) in enumerate(pairwise(texts.page_chunks.tolist())):
        if segment.live is None or segment.live[page]:
            own = [_Chunk(at, keys[page], text_key(text := texts.get(page, at)), text) for at in range(start, end)]
            cache.keep_texts(keys[page], {chunk.key for chunk in own})
            yield from own

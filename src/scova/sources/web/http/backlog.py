"""How many bytes have been fetched and not yet read, and is there room for more?"""

import asyncio
import os

from scova.processes.workers import MAX_WORKERS

MAX_BACKLOG_BYTES = 32 << 20
# Enough that a run of large pages does not leave the connections idle.
_MAX_BATCHES = min(os.cpu_count() or 1, MAX_WORKERS) + 10


class Backlog:
    """Whoever keeps a body across an await counts it here. One more body, of any size, is let in while it has room."""

    def __init__(self, max_bytes: int | None = None, max_batches: int = _MAX_BATCHES) -> None:
        self._max_bytes, self.max_batches = max_bytes or MAX_BACKLOG_BYTES, max_batches
        self._size_bytes = 0
        self._shrunk = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return self._size_bytes > self._max_bytes

    def add(self, size_bytes: int) -> None:
        self._size_bytes += size_bytes

    def remove(self, size_bytes: int) -> None:
        self._size_bytes -= size_bytes
        self._shrunk.set()

    async def until_it_shrinks(self) -> None:
        self._shrunk.clear()
        await self._shrunk.wait()

"""How many bytes have been fetched and not yet read, and is there room for more?"""

import asyncio

MAX_BACKLOG_BYTES = 32 << 20


class Backlog:
    """Whoever keeps a body across an await counts it here. One more body, of any size, is let in while it has room."""

    def __init__(self) -> None:
        self._size_bytes = 0
        self._shrunk = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return self._size_bytes > MAX_BACKLOG_BYTES

    def add(self, size_bytes: int) -> None:
        self._size_bytes += size_bytes

    def remove(self, size_bytes: int) -> None:
        self._size_bytes -= size_bytes
        self._shrunk.set()

    async def until_it_shrinks(self) -> None:
        self._shrunk.clear()
        await self._shrunk.wait()

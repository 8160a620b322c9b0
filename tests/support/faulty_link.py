"""What would a loopback server be like over a connection that goes silent, or is cut?"""

import asyncio
import threading

from .relay import join


class FaultyLink:
    """Use it in a `with` block. `fault` is asked about each piece that a client sends, and may give STALL or CUT."""

    STALL, CUT = "stall", "cut"

    def __init__(self, server_port: int) -> None:
        self._server_port, self.connections = server_port, 0
        self.fault = lambda data: None

    def __enter__(self) -> "FaultyLink":
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *error: object) -> None:
        self._loop.call_soon_threadsafe(self._done.set)
        self._thread.join()

    async def _serve(self, ready: threading.Event) -> None:
        self._loop, self._done = asyncio.get_running_loop(), asyncio.Event()
        listener = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        self.port = listener.sockets[0].getsockname()[1]
        ready.set()
        await self._done.wait()
        listener.close()

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        fault = None

        async def upward(data: bytes) -> bytes:
            nonlocal fault
            fault = fault or self.fault(data)
            if fault == self.CUT:
                writer.transport.abort()
            return b"" if fault else data

        self.connections += 1
        await join(reader, writer, self._server_port, 0, upward)

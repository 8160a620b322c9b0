"""What would an FTP server on loopback be like across a network that is slow or unreliable?

Passive replies are rewritten, so that data connections are delayed too.
"""

import asyncio
import re
import threading

from .relay import join

_PASSIVE = re.compile(rb"(?m)^(?:229 .*\(\|\|\|(\d+)\|\)|227 .*\(\d+,\d+,\d+,\d+,(\d+),(\d+)\))")


class FtpRelay:
    """Use it in a `with` block. `drop_after` cuts each control connection once the server has sent that many bytes."""

    def __init__(self, server_port: int, round_trip_seconds: float = 0, drop_after: int | None = None) -> None:
        self._server_port, self._round_trip, self._drop_after = server_port, round_trip_seconds, drop_after
        self.commands: list[bytes] = []
        self.connections = self.most_at_once = self._open = 0

    @property
    def url(self) -> str:
        return f"ftp://127.0.0.1:{self.port}/"

    def __enter__(self) -> "FtpRelay":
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
        listener = await asyncio.start_server(self._control, "127.0.0.1", 0)
        self.port = listener.sockets[0].getsockname()[1]
        ready.set()
        await self._done.wait()
        listener.close()

    async def _control(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        left = self._drop_after

        async def note(data: bytes) -> bytes:
            self.commands += data.splitlines()
            return data

        async def rewrite(data: bytes) -> bytes:
            nonlocal left
            if left is not None:
                data, left = data[: max(left, 0)], left - len(data)
                if left < 0:
                    self._loop.call_later(self._round_trip + 0.01, writer.close)
            if not (passive := _PASSIVE.search(data)):
                return data
            port = await self._relay_data(int(passive[1] or int(passive[2]) * 256 + int(passive[3])))
            reply = (
                b"229 Passive (|||%d|)" % port if passive[1] else b"227 Passive (127,0,0,1,%d,%d)" % divmod(port, 256)
            )
            return data[: passive.start()] + reply + data[passive.end() :]

        self.connections += 1
        self._open += 1
        self.most_at_once = max(self.most_at_once, self._open)
        await join(reader, writer, self._server_port, self._round_trip, note, rewrite)
        self._open -= 1

    async def _relay_data(self, server_port: int) -> int:
        async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            listener.close()
            await join(reader, writer, server_port, self._round_trip)

        listener = await asyncio.start_server(connect, "127.0.0.1", 0)
        return listener.sockets[0].getsockname()[1]

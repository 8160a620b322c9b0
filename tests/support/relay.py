"""What would this loopback server be like across a network? Usage: relay.py FRONT_PORT BACK_PORT ROUND_TRIP_SECONDS

Bytes arrive half a round trip late each way, and a new connection costs a whole one. Bandwidth is not limited.
"""

import asyncio
import selectors
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

Edit = Callable[[bytes], Awaitable[bytes]]


async def join(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    port: int,
    round_trip_seconds: float,
    upward: Edit | None = None,
    downward: Edit | None = None,
) -> None:
    """Connect a client to the server on this port, until both are done. What each sends may be edited on the way."""
    connected, delay = asyncio.get_running_loop().time() + round_trip_seconds, round_trip_seconds / 2
    with suppress(OSError, asyncio.CancelledError):
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 20)
        try:
            await asyncio.gather(
                _carry(reader, server_writer, delay, connected, upward),
                _carry(server_reader, writer, delay, connected, downward),
            )
        finally:
            server_writer.close()
    writer.close()


async def _carry(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, delay: float, not_before: float, edit: Edit | None
) -> None:
    """Copy one direction until it ends, keeping the order."""
    clock = asyncio.get_running_loop().time
    under_way: asyncio.Queue[tuple[float, bytes | None]] = asyncio.Queue()

    async def deliver() -> None:
        with suppress(OSError, RuntimeError):
            while True:
                due, data = await under_way.get()
                if due > clock():
                    await asyncio.sleep(due - clock())
                if data is None:
                    writer.write_eof()
                    return
                writer.write(data)
                await writer.drain()

    delivery = asyncio.create_task(deliver())
    with suppress(OSError):
        while data := await reader.read(1 << 20):
            under_way.put_nowait((max(clock(), not_before) + delay, await edit(data) if edit else data))
    under_way.put_nowait((max(clock(), not_before) + delay, None))
    await delivery


async def _serve(front_port: int, back_port: int, round_trip_seconds: float) -> None:
    connect = partial(join, port=back_port, round_trip_seconds=round_trip_seconds)
    server = await asyncio.start_server(connect, "127.0.0.1", front_port, backlog=1024)
    await server.serve_forever()


if __name__ == "__main__":
    # epoll rounds each wait up to a millisecond; select does not.
    with asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selectors.SelectSelector())) as runner:
        runner.run(_serve(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])))
